// A stage as text, and the difference between two such texts.
/** @import {Func, Line, Listing} from './types.js' */
import { command, counted } from './data.js';
import { classes, html } from './dom.js';
import { note, withNames } from './values.js';

/** @param {Line} line @param {Func} func @param {string} margin @param {string} [change] */
function lineView([text, ...values], func, margin, change) {
  const [, code, comment] = /^((?:"[^"]*"|[^;])*?)((?:^|\s);.*)?$/.exec(text) ?? ['', text];
  return html(
    'div',
    { class: classes('line', change), 'data-v': values.join(' ') || undefined },
    html('span', { class: 'margin' }, margin),
    html(
      'span',
      { class: 'code' },
      ...withNames(code, func),
      comment && html('span', { class: 'comment' }, ...withNames(comment, func)),
    ),
  );
}

/** @param {Element[]} lines @param {Listing} listing @param {Func} func @param {string} stage */
function linesView(lines, listing, func, stage) {
  const missing = listing.line_count - listing.lines.length;
  const rest = listing.first_line ? 'The file' : command('show', func, { stage });
  return html(
    'div',
    { class: classes('viewport follows listing', stage === 'source' && 'numbered'), tabindex: 0 },
    html('div', { class: 'lines' }, ...lines),
    missing > 0 && note(`Left out: ${counted(missing, 'more line')}. ${rest} has them all.`),
  );
}

/** @param {Func} func @param {string} stage */
export function listingView(func, stage) {
  const listing = func.listings[stage] ?? func.source;
  const { first_line: first } = listing;
  const lines = listing.lines.map((line, index) =>
    lineView(line, func, first ? `${first + index}` : ''),
  );
  return linesView(lines, listing, func, stage);
}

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
