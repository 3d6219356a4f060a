// What is being looked at, and the ways to change it.
//
// All of it is in the page's URL, its *address*: `#right=slots&value=7` shows the slots and follows
// value 7. So any view can be linked to, and the browser's Back button undoes a change. A control
// only calls `go`, and main.js then redraws the page from the new state.
/** @import {Func} from './data.js' */
import { functionNamed } from './data.js';

/** @typedef {'left' | 'right'} Side */

/** What an empty address shows. Those that depend on the program are set by main.js. */
export const defaults = {
  view: 'stages',
  function: '',
  value: '',
  variable: '', // Of the user's source. It is followed in place of a value.
  left: 'source',
  leftForm: 'picture',
  leftPage: '1',
  leftZoom: '', // A scale, or 'all'; by default, what suits the pane.
  right: '',
  rightForm: 'picture',
  rightPage: '1',
  rightZoom: '',
  layout: '', // 'beside' or 'stacked'; at first, what suits the window.
  split: '', // The first pane's share, in percent, once the divider has been dragged.
  alone: '', // The side that fills the window.
  panel: '', // 'open' or 'closed'; by default, open unless the panes need the room.
  theme: '', // 'light' or 'dark'; by default, the system's.
  algorithm: 'liveness',
  episode: '',
  step: '0', // The algorithm's while that is shown, and else the run's.
  otherStep: '0', // The other of those two.
};

/** @typedef {typeof defaults} State */

export const state = { ...defaults };
const stateKeys = /** @type {(keyof State)[]} */ (Object.keys(defaults));

/** Code and most pictures are too wide for half of a laptop's screen. */
export const isWindowWide = () => innerWidth >= 1700;

/** The timer of a `glide` whose state is not in the address yet. */
let unwritten = 0;

export function readAddress() {
  clearTimeout(unwritten);
  const given = new URLSearchParams(location.hash.slice(1));
  for (const key of stateKeys) state[key] = given.get(key) ?? defaults[key];
  if (state.layout !== 'beside' && state.layout !== 'stacked') {
    state.layout = isWindowWide() ? 'beside' : 'stacked';
  }
}

/** @param {'pushState' | 'replaceState'} how */
export function writeAddress(how) {
  clearTimeout(unwritten);
  const changed = stateKeys.filter((key) => state[key] !== defaults[key]);
  // The playground keeps its program in the address too.
  const others = [...new URLSearchParams(location.hash.slice(1))].filter(
    ([key]) => !(key in state),
  );
  const address = `#${new URLSearchParams([...changed.map((key) => [key, state[key]]), ...others])}`;
  if (address !== location.hash) history[how](history.state, '', address);
}

/** @param {Partial<State>} changes */
function change(changes) {
  if (changes.view && (changes.view === 'algorithms') !== (state.view === 'algorithms')) {
    [state.step, state.otherStep] = [state.otherStep, state.step];
  }
  Object.assign(state, changes);
  dispatchEvent(new Event('statechange'));
}

/** @param {Partial<State>} changes */
export function go(changes) {
  change(changes);
  // Back skips over small adjustments.
  const isSmall = /^(step|split|theme|\w+Zoom)$/.test(Object.keys(changes).join());
  writeAddress(isSmall ? 'replaceState' : 'pushState');
}

/**
 * The same for a drag or a wheel. Browsers limit how often an address may change, so it catches up
 * at the next pause.
 * @param {Partial<State>} changes
 */
export function glide(changes) {
  change(changes);
  clearTimeout(unwritten);
  unwritten = setTimeout(writeAddress, 100, 'replaceState');
}

export const currentFunction = () => functionNamed(state.function);

export const currentVariable = () => currentFunction().variables[parseInt(state.variable)];

/** The values that are being followed: one, those of a variable, or none. */
export function followedValues() {
  const value = state.value === '' ? -1 : Number(state.value);
  return currentVariable()?.values ?? (currentFunction().values[value] ? [value] : []);
}

/**
 * The numbers of the picture's pages that have any of the values.
 * @param {Func} func @param {string} stage @param {number[]} values
 */
export const pagesWith = (func, stage, values) =>
  (func.albums[stage]?.sheets ?? []).flatMap(({ svg, graph }, index) =>
    values.some((value) => svg.includes(`data-v='${value}'`) || graph.includes(`href="#v${value}"`))
      ? [`${index + 1}`]
      : [],
  );

/**
 * One of those pages: the one shown, if that will do.
 * @param {Func} func @param {string} stage @param {number[]} values @param {string} shown
 */
function pageWith(func, stage, values, shown = '1') {
  const pages = pagesWith(func, stage, values);
  return pages.length === 0 || pages.includes(shown) ? shown : pages[0];
}

/** @param {Func} func @param {number[]} values @param {Partial<State>} changes */
function goWith(func, values, changes) {
  const isSame = func === currentFunction();
  const algorithmStep = state.view === 'algorithms' ? 'step' : 'otherStep';
  go({
    function: func.name,
    value: '',
    variable: '',
    leftPage: pageWith(func, state.left, values, isSame ? state.leftPage : '1'),
    rightPage: pageWith(func, state.right, values, isSame ? state.rightPage : '1'),
    ...(!isSame && { [algorithmStep]: '0' }),
    ...changes,
  });
}

/** @param {Func} func @param {number} value */
export const follow = (func, value) => goWith(func, [value], { value: `${value}` });

/** @param {Func} func @param {number} variable */
export const followVariable = (func, variable) =>
  goWith(func, func.variables[variable].values, { variable: `${variable}` });

/** @param {Func} func */
export const openFunction = (func) =>
  goWith(func, [], state.view === 'run' ? { view: 'stages' } : {});

/**
 * The form `instead` is the text, where it stands in for a picture. It lasts for one stage.
 * @param {Side} side @param {string} stage
 */
export function openStage(side, stage, values = followedValues(), form = '') {
  const kept = state[`${side}Form`] === 'instead' ? 'picture' : state[`${side}Form`];
  go({
    view: 'stages',
    alone: state.alone && side,
    [side]: stage,
    [`${side}Form`]: form || kept,
    [`${side}Page`]: pageWith(currentFunction(), stage, values),
  });
}
