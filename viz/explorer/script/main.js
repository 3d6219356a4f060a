// The explorer: a header, two panes and a panel, redrawn from the state whenever it changes.
import { showAlgorithm } from './algorithms.js';
import { page } from './data.js';
import { fill, html, iconButton, menu, reveal, switcher } from './dom.js';
import { followClicked, showFollowed } from './follow.js';
import { helpDialog, pressKey } from './keys.js';
import { runPanel, showRun } from './run.js';
import { openFunction, searchBox } from './search.js';
import { showStage } from './stages.js';
import { currentFunction, currentValue, go, readAddress, state } from './state.js';
import { storyPanel } from './story.js';
import { welcomePanel } from './welcome.js';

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
