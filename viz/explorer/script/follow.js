// Following a value: click its name anywhere, and it lights up in every view while the panel at the
// side tells its story.
//
// Whatever stands for value 12, in text or in a picture, has the attribute `data-v="12"`. That is a
// value of the current function, unless an enclosing element's `data-f` names another. So one
// listener serves every click, and one query finds all that must light up. A variable of the user's
// source has `data-variable` instead, and to follow it is to follow all of its values.
/** @import {Func} from './data.js' */
import { absent, functionWithId, page } from './data.js';
import { html, reveal, svg } from './dom.js';
import { currentFunction, follow, followVariable, followedValues, state } from './state.js';

// Names as links.

// A quoted name; a plain one, without the full stop that may follow it; or a safepoint's mark.
// Splitting a text at these puts them at the odd places of the result.
const nameOrMark = /(%"[^"]*"|%[\w$-]+(?:\.+[\w$-]+)*|♦\d*)/;

/** @type {WeakMap<Func, Map<string, {value: number, look: string}>>} */
const knownNames = new WeakMap();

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

/** What to put in `data-v`: nothing for an absent value. @param {number} value */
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

/** @param {Element} element */
function functionOf(element) {
  const id = element.closest('[data-f]')?.getAttribute('data-f');
  return id ? functionWithId(Number(id)) : currentFunction();
}

/** @param {MouseEvent} event */
export function followClicked(event) {
  const element = /** @type {Element} */ (event.target).closest('[data-v], [data-variable]');
  const func = element && functionOf(element);
  const hasSelectedText = getSelection()?.isCollapsed === false;
  if (!func || hasSelectedText) return;
  const variable = element.getAttribute('data-variable');
  if (variable) return followVariable(func, Number(variable));
  // A line of a listing may have several values. It is mainly about the first.
  follow(func, parseInt(element.getAttribute('data-v') ?? ''));
}

// Lighting up. A picture's cells are lit one by one, but a row or a bar of them reads better as one
// thing, so it gets one outline: a halo.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/** @param {Box} a @param {Box} b */
function areInLine(a, b) {
  /** @param {number} x @param {number} y */
  const near = (x, y, distance = 4) => Math.abs(x - y) <= distance;
  const inRow = near(a.top, b.top) && near(a.bottom, b.bottom) && near(a.right, b.left, 24);
  return inRow || (near(a.left, b.left) && near(a.right, b.right) && near(a.bottom, b.top));
}

/** @param {SVGSVGElement} picture @param {string} kind  The class of the cells. */
function addHalos(picture, kind) {
  const cells = /** @type {SVGGElement[]} */ ([
    ...picture.querySelectorAll(`g.${kind}:not(:has(path))`),
  ]);
  /** @type {Box[]} */
  const boxes = [];
  for (const cell of cells) {
    const { x, y, width, height } = cell.getBBox();
    const box = { left: x, top: y, right: x + width, bottom: y + height };
    const before = boxes.find((other) => areInLine(other, box));
    if (before) Object.assign(before, { right: box.right, bottom: box.bottom });
    else if (width > 0) boxes.push(box);
  }
  for (const { left, top, right, bottom } of boxes) {
    const size = { x: left - 1, y: top - 1, width: right - left + 2, height: bottom - top + 2 };
    (picture.querySelector('.graph') ?? picture).append(
      svg('rect', { class: `halo around-${kind}`, rx: 3, ...size }),
    );
  }
}

/** @param {number[]} values @param {string} kind */
function lightUp(values, kind) {
  const wanted = new Set(values.map(String));
  for (const element of document.querySelectorAll('[data-v]')) {
    const isWanted = element
      .getAttribute('data-v')
      ?.split(' ')
      .some((value) => wanted.has(value));
    if (isWanted && functionOf(element) === currentFunction()) element.classList.add(kind);
  }
  for (const picture of document.querySelectorAll('svg')) addHalos(picture, kind);
}

/** Scrolls to the first lit thing, unless one is in sight. @param {Element} viewport */
function revealLit(viewport) {
  const frame = viewport.getBoundingClientRect();
  // Once is enough: the reader may since have panned or zoomed away.
  const followed = [state.value, state.variable, frame.width].join();
  if (viewport.getAttribute('data-revealed') === followed) return;
  viewport.setAttribute('data-revealed', followed);
  const lit = [...viewport.querySelectorAll('.lit')];
  const isInSight = lit.some((element) => {
    const { top, bottom, left, right } = element.getBoundingClientRect();
    return top >= frame.top && bottom <= frame.bottom && right > frame.left && left < frame.right;
  });
  if (!isInSight) reveal(lit[0]);
}

/** Lights up the values wherever they are shown, and more faintly their bases. */
export function showFollowed() {
  for (const halo of document.querySelectorAll('.halo')) halo.remove();
  for (const element of document.querySelectorAll('.lit, .kin')) {
    element.classList.remove('lit', 'kin');
  }
  const func = currentFunction();
  const values = followedValues();
  const bases = values.map((value) => func.values[value].base);
  lightUp(
    bases.filter((base) => base !== absent && !values.includes(base)),
    'kin',
  );
  lightUp(values, 'lit');
  for (const name of document.querySelectorAll(`[data-variable="${parseInt(state.variable)}"]`)) {
    if (functionOf(name) === func) name.classList.add('lit');
  }
  // In the view of the run, the step decides what is in sight.
  for (const viewport of document.querySelectorAll('.follows:not(.run *)')) {
    revealLit(viewport);
  }
}
