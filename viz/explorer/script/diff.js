// The difference between two stages' texts.
/** @import {Func, Line} from './types.js' */
import { linesView, lineView } from './listing.js';

/**
 * Pairs off the lines of a longest common subsequence; comments don't count.
 * @param {Line[]} before @param {Line[]} after @returns {[Line, 'kept' | 'removed' | 'inserted'][]}
 */
function compare(before, after) {
  const [a, b] = [before, after].map((lines) => lines.map(([text]) => text.replace(/\s+; .*/, '')));
  // common[i][j] is the length of the longest one in a[i...] and b[j...].
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; --i) {
    for (let j = b.length - 1; j >= 0; --j) {
      common[i][j] =
        a[i] === b[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  /** @type {ReturnType<typeof compare>} */
  const changes = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    if (a[i] === b[j]) {
      changes.push([after[j++], 'kept']);
      ++i;
    } else if (i < a.length && common[i][j] === common[i + 1][j]) {
      changes.push([before[i++], 'removed']);
    } else {
      changes.push([after[j++], 'inserted']);
    }
  }
  return changes;
}

/** @param {Func} func @param {string} earlier @param {string} stage */
export function diffView(func, earlier, stage) {
  const signs = { kept: '', removed: '−', inserted: '+' };
  /** @param {string} name */
  const code = (name) => func.listings[name].lines.filter(([text]) => !/^\s*;/.test(text));
  const lines = compare(code(earlier), code(stage)).map(([line, change]) =>
    lineView(line, func, signs[change], change),
  );
  return linesView(lines, func.listings[stage], func, stage);
}
