// What is being looked at, and the ways to change it.
//
// All of it is in the page's URL, its *address*: `#right=slots&value=7` shows the slots and follows
// value 7. So any view can be linked to, and the browser's Back button undoes a change. A control
// only calls `go`, and main.js then redraws the page from the new address.
/** @import {Func} from './data.js' */
import { best, page } from './data.js';

/** @typedef {'left' | 'right'} Side */

const defaults = {
  view: 'stages',
  function: best(page.functions, (func) => func.root_count).name,
  value: '',
  left: 'source',
  leftForm: 'picture',
  leftPage: '1',
  right: page.first_stage,
  rightForm: 'picture',
  rightPage: '1',
  layout: '', // 'beside' or 'stacked'; by default, what suits the window.
  alone: '', // The side that fills the window.
  algorithm: 'liveness',
  episode: '',
  step: '0',
};

/** @typedef {typeof defaults} State */

export const state = { ...defaults };
const stateKeys = /** @type {(keyof State)[]} */ (Object.keys(defaults));

export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of stateKeys) state[key] = given.get(key) ?? defaults[key];
}

/** @param {Partial<State>} changes */
export function go(changes) {
  const next = { ...state, ...changes };
  const changed = stateKeys.filter((key) => next[key] !== defaults[key]);
  const address = `#${new URLSearchParams(changed.map((key) => [key, next[key]]))}`;
  // Back skips over single steps.
  if (Object.keys(changes).join() === 'step') location.replace(address);
  else location.assign(address);
  dispatchEvent(new Event('hashchange')); // The browser's own comes only later.
}

export const currentFunction = () =>
  page.functions.find((func) => func.name === state.function) ?? page.functions[0];

/** The number of the value that is being followed, or -1. */
export function currentValue() {
  const value = state.value === '' ? -1 : Number(state.value);
  return currentFunction().values[value] ? value : -1;
}

/**
 * A page of the stage's picture that has the value on it: the one shown, if that will do.
 * @param {Func} func @param {string} stage @param {number} value @param {string} shown
 */
function pageWith(func, stage, value, shown = '1') {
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

/** @param {Side} side @param {string} stage */
export function openStage(side, stage) {
  const number = pageWith(currentFunction(), stage, currentValue());
  go({ view: 'stages', alone: state.alone && side, [side]: stage, [`${side}Page`]: number });
}

/** @param {string} name */
export const openFunction = (name) =>
  go({ function: name, value: '', leftPage: '1', rightPage: '1' });
