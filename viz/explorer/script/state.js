// What is being looked at. All of it is in the address, so any view can be linked to, and the
// browser's Back button undoes a change.
import { page } from './data.js';
import { best } from './numbers.js';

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
