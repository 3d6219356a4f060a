// Turns the names of values into links, in text and in pictures. Whatever stands for value 12 gets
// `data-v="12"`; within a `data-f`, it is a value of that function.
/** @import {Func} from './types.js' */
import { absent, page } from './data.js';
import { html, svg } from './dom.js';

// A quoted name; a plain one, without the full stop that may follow it; or a safepoint's mark.
// Splitting a text at these puts them at the odd places of the result.
const nameOrMark = /(%"[^"]*"|%[\w$-]+(?:\.+[\w$-]+)*|♦\d*)/;

/** @type {Map<Func, Map<string, {value: number, look: string}>>} */
const knownNames = new Map();

/** Those of the input, and those that the passes made. @param {Func} func */
export function namesIn(func) {
  let known = knownNames.get(func);
  if (known) return known;
  known = new Map();
  for (const [name, value, look] of func.aliases) known.set(name, { value, look });
  for (const [value, { name, look }] of func.values.entries()) {
    if (name) known.set(name, { value, look });
  }
  knownNames.set(func, known);
  return known;
}

/** For a `data-v`. @param {number} value */
export const about = (value) => (value === absent ? undefined : value);

/** @param {string} name @param {string} look */
export const marked = (name, look) => `${page.marks[look]} ${name}`.trim();

/**
 * The text, with each name of one of the function's values made into a link.
 * @param {string} text @param {Func | undefined} func
 */
export function withNames(text, func) {
  return text.split(nameOrMark).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith('♦')) return html('span', { class: 'name safepoint' }, part);
    const known = func && namesIn(func).get(part);
    return known
      ? html('span', { class: `name ${known.look}`, 'data-v': known.value }, part)
      : part;
  });
}

/**
 * A cell of a picture links to one value, but may name others: operands, or those that share a slot.
 * @param {SVGSVGElement} picture @param {Func} func
 */
export function linkNames(picture, func) {
  for (const text of picture.querySelectorAll('text')) {
    const withoutMark = (text.textContent ?? '').replace(/^[^\w%]*/, '');
    const known = namesIn(func).get(withoutMark.trim());
    if (!known || text.closest(`[data-v="${known.value}"]`)) continue;
    const link = svg('g', { 'data-v': known.value });
    text.replaceWith(link);
    link.append(text);
  }
}

/** Text with names, in which backquotes mark code. @param {string} text @param {Func} [func] */
export const prose = (text, func) =>
  text
    .split(/`([^`]*)`/)
    .flatMap((part, index) => (index % 2 ? [html('code', {}, part)] : withNames(part, func)));

/** @param {string} text */
export const note = (text) => html('p', { class: 'note' }, ...prose(text));
