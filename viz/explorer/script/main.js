// The explorer: a header, two panes and a panel, redrawn from the state whenever it changes. The
// search box and the keys are here too, since they serve every view.
import { page, stages } from './data.js';
import { fill, html, iconButton, menu, reveal, switcher } from './dom.js';
import { followClicked, namesIn, showFollowed, storyPanel, welcomePanel } from './follow.js';
import { showStage } from './stages.js';
import {
  currentFunction,
  currentValue,
  follow,
  go,
  openFunction,
  openStage,
  readAddress,
  state,
} from './state.js';
import { runPanel, showAlgorithm, showRun } from './steps.js';

// The search box: finds values, functions and stages by name.

const mostResults = 12;

/** @typedef {{name: string, detail: string, look: string, open: () => void}} Result */

/** The current function's values come first. @returns {Result[]} */
function everythingNamed() {
  const others = page.functions.filter((func) => func !== currentFunction());
  const values = [currentFunction(), ...others].flatMap((func) =>
    [...namesIn(func)].map(([name, { value, look }]) => {
      const detail = `${func.name}, line ${func.values[value].line}`;
      return { name, detail, look, open: () => follow(func, value) };
    }),
  );
  return [
    ...values,
    ...page.functions.map(({ name }) => ({
      name,
      detail: 'function',
      look: 'plain',
      open: () => openFunction(name),
    })),
    ...stages.map(({ name, title }) => ({
      name: title,
      detail: 'stage',
      look: 'plain',
      open: () => openStage('right', name),
    })),
  ];
}

/** The shortest names are the nearest matches. @param {string} query */
function resultsFor(query) {
  const wanted = query.trim().toLowerCase();
  const found = wanted
    ? everythingNamed().filter(({ name }) => name.toLowerCase().includes(wanted))
    : [];
  return found.sort((a, b) => a.name.length - b.name.length).slice(0, mostResults);
}

function searchBox() {
  const input = html('input', {
    id: 'search',
    type: 'search',
    placeholder: 'Find a value  /',
    'aria-label': 'Search',
    autocomplete: 'off',
  });
  const list = html('div', { class: 'results', role: 'listbox' });
  /** @type {Result[]} */
  let results = [];
  let chosen = 0;

  /** @param {Result | undefined} result */
  const finish = (result) => {
    input.blur();
    result?.open();
  };
  const draw = () => {
    const options = results.map((result, index) =>
      html(
        'div',
        {
          role: 'option',
          'aria-selected': String(index === chosen),
          onmousedown: () => finish(result),
        },
        html('span', { class: `name ${result.look}` }, result.name),
        html('span', { class: 'quiet' }, result.detail),
      ),
    );
    const isFruitless = input.value && options.length === 0;
    list.replaceChildren(
      ...(isFruitless ? [html('div', { class: 'quiet' }, 'Nothing has that name.')] : options),
    );
  };
  const search = () => {
    [results, chosen] = [resultsFor(input.value), 0];
    draw();
  };
  input.oninput = search;
  input.onblur = () => {
    input.value = '';
    search();
  };
  input.onkeydown = ({ key }) => {
    if (key === 'Enter') finish(results[chosen]);
    if (key === 'Escape') finish(undefined);
    if (key === 'ArrowDown' && chosen + 1 < results.length) ++chosen;
    if (key === 'ArrowUp' && chosen > 0) --chosen;
    draw();
  };
  return html('div', { class: 'search' }, input, list);
}

// The keyboard. Each key presses a control that is on the screen, so the two can't disagree.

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
function pressKey(event) {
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

function helpDialog() {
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

// The page.

const views = [
  { name: 'stages', title: 'Stages' },
  { name: 'algorithms', title: 'Algorithms' },
  { name: 'run', title: page.run?.has_failed ? 'Run ⚠' : 'Run' },
];

const navigation = html('nav');
const leftPane = html('section', { id: 'left' });
const rightPane = html('section', { id: 'right' });
const panes = html('div', {}, leftPane, rightPane);
const panel = html('aside', { id: 'panel', class: 'pane' });

const layouts = [
  { name: 'stacked', title: 'Stacked' },
  { name: 'beside', title: 'Side by side' },
];

/** Code and most pictures are too wide for half of a laptop's screen. */
const leastWidthBeside = 1700;
const currentLayout = () => state.layout || (innerWidth < leastWidthBeside ? 'stacked' : 'beside');

function showNavigation() {
  const { name } = currentFunction();
  const functions = page.functions.map(({ name }) => ({ name, title: name }));
  fill(navigation, [state.view, name, currentLayout()], () => [
    switcher('view', views, state.view, (view) => go({ view, step: '0' })),
    state.view !== 'run' && menu('function', 'Function', functions, name, openFunction),
    state.view === 'stages' &&
      switcher('layout', layouts, currentLayout(), (layout) => go({ layout })),
  ]);
}

function showPanes() {
  panes.className = `panes ${state.view === 'stages' ? currentLayout() : 'beside'}`;
  leftPane.hidden = state.view === 'run' || (state.view === 'stages' && state.alone === 'right');
  rightPane.hidden = state.view === 'stages' && state.alone === 'left';
  if (state.view === 'run') {
    showRun(rightPane);
  } else if (state.view === 'algorithms') {
    showAlgorithm(leftPane, rightPane);
  } else {
    showStage(leftPane, 'left');
    showStage(rightPane, 'right');
  }
}

function showPanel() {
  const func = currentFunction();
  const value = currentValue();
  const { run } = page;
  if (value >= 0) fill(panel, [func.id, value], () => storyPanel(func, func.values[value]));
  else if (state.view === 'run' && run) fill(panel, ['run', state.episode], () => runPanel(run));
  else fill(panel, [func.id], () => welcomePanel(func));
  reveal(panel.querySelector('[aria-pressed=true]'));
}

function show() {
  const focused = document.activeElement?.id;
  readAddress();
  showNavigation();
  showPanes();
  showPanel();
  queueMicrotask(showFollowed); // After any new picture has taken its size.
  if (focused) document.getElementById(focused)?.focus();
}

/** @param {boolean} isDark */
const setTheme = (isDark) => document.documentElement.classList.toggle('dark', isDark);

function start() {
  const help = helpDialog();
  const darkness = matchMedia('(prefers-color-scheme: dark)');
  setTheme(darkness.matches);
  darkness.onchange = () => setTheme(darkness.matches);
  const file = page.path.slice(page.path.lastIndexOf('/') + 1);
  document.title = `${file} · rootwalk`;
  const header = html(
    'header',
    {},
    html('h1', {}, 'rootwalk ', html('span', { class: 'quiet', title: page.path }, file)),
    navigation,
    searchBox(),
    iconButton('theme', '◐', 'Light or dark', () =>
      setTheme(!document.documentElement.matches('.dark')),
    ),
    iconButton('help', '?', 'Keys (?)', () => help.showModal()),
  );
  document.body.append(header, html('main', { onclick: followClicked }, panes, panel), help);
  addEventListener('keydown', pressKey);
  addEventListener('hashchange', show);
  show();
}

start();
