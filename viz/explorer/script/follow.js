// Following a value: it lights up in every view, and is brought into sight.
/** @import {Func} from './types.js' */
import { functionWithId } from './data.js';
import { reveal } from './dom.js';
import { addHalos } from './halos.js';
import { currentFunction, currentValue, go, state } from './state.js';

/**
 * A page of the stage's picture that has the value on it: the one shown, if that will do.
 * @param {Func} func @param {string} stage @param {number} value @param {string} shown
 */
export function pageWith(func, stage, value, shown = '1') {
  const sheets = func.albums[stage]?.sheets ?? [];
  const holds = sheets.map((sheet) => sheet.svg.includes(`data-v='${value}'`));
  if (holds[Number(shown) - 1] || !holds.includes(true)) return shown;
  return `${holds.indexOf(true) + 1}`;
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
  const hasSelectedText = getSelection()?.isCollapsed === false;
  if (!func || hasSelectedText) return;
  // A line of a listing may have several values. It is mainly about the first.
  follow(func, parseInt(element.getAttribute('data-v') ?? ''));
}

/** @param {number} value @param {string} kind */
function lightUp(value, kind) {
  for (const element of document.querySelectorAll(`[data-v~="${value}"]`)) {
    if (functionOf(element) === currentFunction()) element.classList.add(kind);
  }
  for (const picture of document.querySelectorAll('svg')) addHalos(picture, kind);
}

/** Scrolls to the first lit thing, unless one is in sight. @param {Element} viewport */
function revealLit(viewport) {
  const frame = viewport.getBoundingClientRect();
  const lit = [...viewport.querySelectorAll('.lit')];
  const isInSight = lit.some((element) => {
    const { top, bottom, left, right } = element.getBoundingClientRect();
    return top >= frame.top && bottom <= frame.bottom && right > frame.left && left < frame.right;
  });
  if (!isInSight) reveal(lit[0]);
}

/** Lights up the value wherever it is shown, and more faintly its base. */
export function showFollowed() {
  for (const halo of document.querySelectorAll('.halo')) halo.remove();
  for (const element of document.querySelectorAll('.lit, .kin')) {
    element.classList.remove('lit', 'kin');
  }
  const value = currentValue();
  if (value < 0) return;
  lightUp(currentFunction().values[value].base, 'kin');
  lightUp(value, 'lit');
  // In the view of the run, the step decides what is in sight.
  for (const viewport of document.querySelectorAll('.follows:not(.run *)')) {
    revealLit(viewport);
  }
}
