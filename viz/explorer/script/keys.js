// The keyboard. Each key presses a control that is on the screen, so the two can't disagree. Only
// panning has no control.
import { playground } from './data.js';
import { arrowDirections, html } from './dom.js';
import { state } from './state.js';

/** The controls of each key; the first that exists is pressed. `*` is the side in use. */
const bindings = [
  {
    keys: ['1', '2', '3'],
    ids: [['view-stages'], ['view-algorithms'], ['view-run']],
    help: 'Stages, algorithms, run',
  },
  {
    keys: ['ArrowLeft', 'ArrowRight'],
    ids: [
      ['step-back', '*-earlier'],
      ['step-on', '*-later'],
    ],
    help: 'The step or stage before, and after',
  },
  {
    keys: ['ArrowUp', 'ArrowDown'],
    ids: [],
    help: 'Pan a picture. So do ← and →, with Shift or once it has the focus',
  },
  { keys: ['[', ']'], ids: [['*-back'], ['*-on']], help: "A picture's pages" },
  {
    keys: ['p', 't', 'd'],
    ids: [['*-form-picture'], ['*-form-text'], ['*-form-diff']],
    help: 'Picture, text, diff',
  },
  {
    keys: ['+', '-', '0'],
    ids: [['*-in'], ['*-out'], ['*-all']],
    help: 'Zoom in, out, and to fit; or Ctrl and the wheel',
  },
  { keys: ['w'], ids: [['*-alone']], help: 'Show one stage alone' },
  { keys: ['s'], ids: [['sidebar']], help: 'Close or open the side panel' },
  {
    keys: ['/'],
    ids: [['search']],
    help: 'Find a variable, value, call, block, function or stage',
  },
  { keys: ['Escape'], ids: [['forget']], help: 'Stop following the value' },
  { keys: ['?'], ids: [['help']], help: 'This list' },
];

const panDistance = 60; // In pixels.

/** Gives whether the key was for that. @param {KeyboardEvent} event @param {string} side */
function pan(event, side) {
  const direction = arrowDirections[event.key];
  const focused = /** @type {Element} */ (event.target).closest('.viewport');
  const picture = focused ?? document.getElementById(`${side}-picture`);
  if (!direction || !picture?.matches('.picture')) return false;
  if (direction[0] !== 0 && !focused && !event.shiftKey) return false;
  picture.scrollBy(direction[0] * panDistance, direction[1] * panDistance);
  return true;
}

/** @param {KeyboardEvent} event */
export function pressKey(event) {
  const target = /** @type {Element} */ (event.target);
  const isTaken = target.matches('select, [type=search]') || document.querySelector('dialog[open]');
  if (isTaken || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const side = state.alone || (target.closest('#left') ? 'left' : 'right');
  if (pan(event, side)) return event.preventDefault();
  const binding = bindings.find(({ keys }) => keys.includes(event.key));
  const ids = binding?.ids[binding.keys.indexOf(event.key)] ?? [];
  const control = ids.map((id) => document.getElementById(id.replace('*', side))).find(Boolean);
  if (!control) return;
  event.preventDefault();
  if (control.matches('input')) control.focus();
  control.click();
}

export function helpDialog() {
  /** @type {Record<string, string>} */
  const signs = { ArrowLeft: '←', ArrowRight: '→', ArrowUp: '↑', ArrowDown: '↓', Escape: 'Esc' };
  const rows = bindings.flatMap(({ keys, help }) => [
    html('dt', {}, ...keys.map((key) => html('kbd', {}, signs[key] ?? key))),
    html('dd', {}, help),
  ]);
  return html(
    'dialog',
    {},
    html('h2', {}, 'Keys'),
    html('dl', {}, ...rows),
    html(
      'p',
      { class: 'quiet' },
      'Keys act on the second stage, unless the focus is in the first. Drag a picture to pan it, and the divider to resize the panes. The address always links to what you see.',
      playground.layOut
        ? ' In the editor, keys type text, and Tab leaves it.'
        : ' Paste a command in the folder where the page was made.',
    ),
    html('form', { method: 'dialog' }, html('button', { class: 'icon' }, 'Close')),
  );
}
