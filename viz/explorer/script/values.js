// Following a value. Whatever stands for value 12 has `data-v="12"`, in a picture, a listing or a
// sentence alike; within a `data-f`, it is a value of that function.
/** @import {Func} from './types.js' */
import { absent, functionWithId, page } from './data.js';
import { html, reveal, svg } from './dom.js';
import { addHalos } from './halos.js';
import { currentFunction, currentValue, go, state } from './state.js';

/** @type {Map<Func, Map<string, {value: number, look: string}>>} */
const knownNames = new Map();

/** @param {Func} func */
export function namesIn(func) {
  const known = knownNames.get(func) ?? new Map();
  if (!knownNames.has(func)) {
    for (const [name, value, look] of func.aliases) known.set(name, { value, look });
    func.values.forEach(({ name, look }, value) => name && known.set(name, { value, look }));
    knownNames.set(func, known);
  }
  return known;
}

/** @param {number} value */
export const about = (value) => (value === absent ? undefined : value);

/** @param {string} name @param {string} look */
export const marked = (name, look) => `${page.marks[look]} ${name}`.trim();

/**
 * The text, with each name of one of the function's values made into a link.
 * @param {string} text @param {Func | undefined} func
 */
export function withNames(text, func) {
  return text.split(/(%"[^"]*"|%[\w$-]+(?:\.+[\w$-]+)*|♦\d*)/).map((part, index) => {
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
    const known = namesIn(func).get((text.textContent ?? '').replace(/^[^\w%]*/, '').trim());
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

/**
 * A page of the stage's picture that has the value on it: the one shown, if that will do.
 * @param {Func} func @param {string} stage @param {number} value @param {string} shown
 */
export function pageWith(func, stage, value, shown = '1') {
  const sheets = func.albums[stage]?.sheets ?? [];
  const holds = sheets.map((sheet) => sheet.svg.includes(`data-v='${value}'`));
  return holds[Number(shown) - 1] || !holds.includes(true) ? shown : `${holds.indexOf(true) + 1}`;
}

/** @param {Func} func @param {number} value */
export function follow(func, value) {
  const isSame = func === currentFunction();
  go({
    function: func.name,
    value: `${value}`,
    leftPage: pageWith(func, state.left, value, isSame ? state.leftPage : '1'),
    rightPage: pageWith(func, state.right, value, isSame ? state.rightPage : '1'),
  });
}

/** @param {Element} element */
function functionOf(element) {
  const id = element.closest('[data-f]')?.getAttribute('data-f');
  return id ? functionWithId(Number(id)) : currentFunction();
}

/** @param {MouseEvent} event */
export function followClicked(event) {
  const element = /** @type {Element} */ (event.target).closest('[data-v]');
  const func = element && functionOf(element);
  if (!func || getSelection()?.isCollapsed === false) return;
  follow(func, parseInt(element.getAttribute('data-v') ?? ''));
}

/** @param {number} value @param {string} kind */
function lightUp(value, kind) {
  for (const element of document.querySelectorAll(`[data-v~="${value}"]`)) {
    if (functionOf(element) === currentFunction()) element.classList.add(kind);
  }
  for (const picture of document.querySelectorAll('svg')) addHalos(picture, kind);
}

/** Lights up the value wherever it is shown, and more faintly its base. */
export function showFollowed() {
  for (const halo of document.querySelectorAll('.halo')) halo.remove();
  for (const element of document.querySelectorAll('.lit, .kin'))
    element.classList.remove('lit', 'kin');
  const value = currentValue();
  if (value < 0) return;
  lightUp(currentFunction().values[value].base, 'kin');
  lightUp(value, 'lit');
  for (const viewport of document.querySelectorAll('.follows:not(.run *)')) {
    const frame = viewport.getBoundingClientRect();
    const lit = [...viewport.querySelectorAll('.lit')];
    const isInSight = lit.some((element) => {
      const { top, bottom, left, right } = element.getBoundingClientRect();
      return top >= frame.top && bottom <= frame.bottom && right > frame.left && left < frame.right;
    });
    if (!isInSight) reveal(lit[0]);
  }
}
