// A function as text: a stage's listing, the difference between two, or the user's own source.
/** @import {Excerpt, Func, Line, Listing} from './data.js' */
/** @import {Child} from './dom.js' */
import { command, counted } from './data.js';
import { classes, html } from './dom.js';
import { note, withNames } from './follow.js';

// A semicolon within quotes starts no comment.
const codeAndComment = /^((?:"[^"]*"|[^;])*?)((?:^|\s);.*)?$/;

/** @param {string} text @param {Func} func */
function codeWithNames(text, func) {
  const [, code, comment] = codeAndComment.exec(text) ?? ['', text];
  return [
    ...withNames(code, func),
    comment && html('span', { class: 'comment' }, ...withNames(comment, func)),
  ];
}

/** @param {Line} line @param {(Node | string)[]} code @param {string} margin @param {string} [change] */
const lineView = ([, ...values], code, margin, change) =>
  html(
    'div',
    { class: classes('line', change), 'data-v': values.join(' ') || undefined },
    html('span', { class: 'margin' }, margin),
    html('span', { class: 'code' }, ...code),
  );

/** @param {Element[]} lines @param {Listing} listing @param {string} rest  Where the rest are. */
function linesView(lines, listing, rest) {
  const missing = listing.line_count - listing.lines.length;
  return [
    html('div', { class: classes('lines', 'first_line' in listing && 'numbered') }, ...lines),
    missing > 0 && note(`Left out: ${counted(missing, 'more line')}. ${rest} has them all.`),
  ];
}

/** @param {Child[]} parts */
const textView = (parts) =>
  html('div', { class: 'viewport follows listing', tabindex: 0 }, ...parts);

// The user's own source.

// A string, a comment, or a word with what makes it a member or a tag. Only a bare word can be a
// variable. Splitting a text at these puts them at the odd places of the result.
const sourceToken =
  /("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|\/\/.*|\/\*.*?(?:\*\/|$)|(?:(?<!\.)\.|->|\bstruct +)?[\p{L}\d_$]+)/u;

/** @param {string} text @param {Func} func @param {number} file @param {number} line */
function codeWithVariables(text, func, file, line) {
  const inScope = [...func.variables.entries()].filter(
    ([, each]) => each.file === file && each.first_line <= line && line <= each.last_line,
  );
  // A variable hides those of its name that were declared before it.
  const byName = new Map(inScope.map(([number, { name, look }]) => [name, { number, look }]));
  return text.split(sourceToken).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith('/')) return html('span', { class: 'comment' }, part);
    const known = byName.get(part);
    return known
      ? html('span', { class: `name ${known.look}`, 'data-variable': known.number }, part)
      : part;
  });
}

/** @param {Excerpt} excerpt @param {Func} func */
function excerptView(excerpt, func) {
  if (excerpt.excuse) return [html('p', { class: 'note' }, excerpt.excuse)];
  const lines = excerpt.lines.map((line, index) => {
    const number = excerpt.first_line + index;
    const view = lineView(
      line,
      codeWithVariables(line[0], func, excerpt.file, number),
      `${number}`,
    );
    view.dataset.at = `${excerpt.file}:${number}`;
    return view;
  });
  const isFirst = excerpt === func.excerpts[0];
  return [
    !isFirst && html('p', { class: 'note' }, `Also from ${excerpt.file_name}:`),
    ...linesView(lines, excerpt, 'The file'),
  ];
}

/** @param {Func} func */
const hasProgramText = (func) => func.excerpts.some(({ excuse }) => !excuse);

/** Where there is none to show, says why and shows the IR. @param {Func} func */
const programParts = (func) => [
  func.excerpts.length === 0 && note('This function has no debug information.'),
  ...func.excerpts.flatMap((excerpt) => excerptView(excerpt, func)),
  ...(hasProgramText(func)
    ? []
    : [note('Here is its IR instead.'), ...listingParts(func, 'source')]),
];

// A stage's listing, or the IR as it was written.

/** @param {Func} func @param {string} stage */
function listingParts(func, stage) {
  const listing = func.listings[stage] ?? func.source;
  const { first_line: first } = listing;
  const lines = listing.lines.map((line, index) => {
    const view = lineView(line, codeWithNames(line[0], func), first ? `${first + index}` : '');
    if (first) view.dataset.at = `ir:${first + index}`;
    return view;
  });
  const rest = first ? command('opt', { 'as-read': true }) : command('show', { stage }, func);
  return linesView(lines, listing, rest);
}

/** @param {Func} func @param {string} stage */
export const listingView = (func, stage) =>
  textView(stage === 'program' ? programParts(func) : listingParts(func, stage));

/** The user's source, if there is any, and the IR. @param {Func} func */
export const sourceViews = (func) => [
  func.excerpts.length > 0 && listingView(func, 'program'),
  (func.excerpts.length === 0 || hasProgramText(func)) && listingView(func, 'source'),
];

// The difference between two stages' texts.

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
    lineView(line, codeWithNames(line[0], func), signs[change], change),
  );
  return textView(linesView(lines, func.listings[stage], command('show', { stage }, func)));
}
