// A stage as text.
/** @import {Func, Line, Listing} from './types.js' */
import { classes, html } from './dom.js';
import { note, withNames } from './names.js';
import { command, counted } from './spelling.js';

// A semicolon within quotes starts no comment.
const codeAndComment = /^((?:"[^"]*"|[^;])*?)((?:^|\s);.*)?$/;

/** @param {Line} line @param {Func} func @param {string} margin @param {string} [change] */
export function lineView([text, ...values], func, margin, change) {
  const [, code, comment] = codeAndComment.exec(text) ?? ['', text];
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
export function linesView(lines, listing, func, stage) {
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
