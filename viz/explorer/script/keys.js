// The keyboard. Each key presses a control that is on the screen, so the two can't disagree.
import { html } from './dom.js';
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
  { keys: ['/'], ids: [['search']], help: 'Find a value, function or stage' },
  { keys: ['Escape'], ids: [['forget']], help: 'Stop following the value' },
  { keys: ['?'], ids: [['help']], help: 'This list' },
];

/** @param {KeyboardEvent} event */
export function pressKey(event) {
  const target = /** @type {Element} */ (event.target);
  const isTaken = target.matches('select, [type=search]') || document.querySelector('dialog[open]');
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  const side = state.alone || (target.closest('#left') ? 'left' : 'right');
  const binding = bindings.find(({ keys }) => keys.includes(event.key));
  const ids = binding?.ids[binding.keys.indexOf(event.key)] ?? [];
  const control = ids.map((id) => document.getElementById(id.replace('*', side))).find(Boolean);
  if (!control) return;
  event.preventDefault();
  control.focus();
  control.click();
}

export function helpDialog() {
  /** @type {Record<string, string>} */
  const signs = { ArrowLeft: '←', ArrowRight: '→', Escape: 'Esc' };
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
      'Keys act on the second stage, unless the focus is in the first. Drag a picture to pan it. The address always links to what you see.',
    ),
    html('form', { method: 'dialog' }, html('button', { class: 'icon' }, 'Close')),
  );
}
