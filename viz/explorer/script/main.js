// The explorer: a header, two panes and a panel, redrawn from the state whenever it changes.
//
// A page that stands alone holds its data. The playground instead calls `startExplorer` with its
// first data, and later `showPage` after an edit or `openPage` for another program.
/** @import {Page} from './data.js' */
import {
  absent,
  best,
  clamp,
  functionNamed,
  functionWithId,
  page,
  playground,
  stages,
  usePage,
} from './data.js';
import {
  arrowDirections,
  fill,
  html,
  iconButton,
  keepingFocus,
  menu,
  reveal,
  startEdition,
  switcher,
} from './dom.js';
import { episodesOf } from './episodes.js';
import { followClicked, showFollowed } from './follow.js';
import { helpDialog, pressKey } from './keys.js';
import { storyPanel, variablePanel, welcomePanel } from './panel.js';
import { searchBox } from './search.js';
import { showStage, widthNeeded } from './stages.js';
import {
  currentFunction,
  currentVariable,
  defaults,
  followedValues,
  glide,
  go,
  isWindowWide,
  openFunction,
  readAddress,
  state,
  writeAddress,
} from './state.js';
import { runPanel, showAlgorithm, showRun } from './steps.js';

const navigation = html('nav');
const leftPane = html('section', { id: 'left', tabindex: -1 });
const divider = html('div', {
  id: 'divider',
  role: 'separator',
  tabindex: 0,
  'aria-label': 'Divider',
});
const rightPane = html('section', { id: 'right', tabindex: -1 });
const panes = html('div', {}, leftPane, divider, rightPane);
const panel = html('aside', { id: 'panel', class: 'pane', tabindex: -1 });

// The header.

const views = () => [
  { name: 'stages', title: 'Stages' },
  { name: 'algorithms', title: 'Algorithms' },
  { name: 'run', title: page.run?.has_failed ? 'Run ⚠' : 'Run' },
];

const layouts = [
  { name: 'stacked', title: 'Stacked' },
  { name: 'beside', title: 'Side by side' },
];

function showNavigation() {
  const { name } = currentFunction();
  const functions = page.functions.map(({ name }) => ({ name, title: name }));
  fill(navigation, [state.view, name, state.layout, state.alone], () => [
    switcher('view', views(), state.view, (view) => go({ view })),
    state.view !== 'run' &&
      menu('function', 'Function', functions, name, (name) => openFunction(functionNamed(name))),
    state.view === 'stages' &&
      !(playground.layOut && state.alone) &&
      switcher('layout', layouts, state.layout, (layout) => go({ layout, split: '' })),
  ]);
}

/** An input that came from no file can be saved as one, for the commands to name. */
function inputName() {
  const file = page.path.slice(page.path.lastIndexOf('/') + 1);
  document.title = `${file} · rootwalk`;
  if (page.input_text === null) return html('span', { class: 'quiet', title: page.path }, file);
  const href = URL.createObjectURL(new Blob([page.input_text]));
  return html('a', { id: 'save', class: 'link', href, download: file }, `Save ${file}`);
}

const darkness = matchMedia('(prefers-color-scheme: dark)');
const isDark = () => (state.theme ? state.theme === 'dark' : darkness.matches);

// The panes, and the divider between them.

const isStacked = () => state.view === 'stages' && state.layout === 'stacked';

/** @param {number} percent */
const splitAt = (percent) => ({ split: `${Math.round(clamp(percent, 15, 85))}` });

/** The first pane's share, if the divider were at this point. @param {number} x @param {number} y */
function shareAt(x, y) {
  const { left, top, width, height } = panes.getBoundingClientRect();
  return 100 * (isStacked() ? (y - top) / height : (x - left) / width);
}

function currentShare() {
  const { x, y, width, height } = divider.getBoundingClientRect();
  return shareAt(x + width / 2, y + height / 2);
}

function makeDividerMovable() {
  divider.onpointerdown = ({ pointerId }) => divider.setPointerCapture(pointerId);
  divider.onpointermove = ({ pointerId, clientX, clientY }) => {
    if (divider.hasPointerCapture(pointerId)) glide(splitAt(shareAt(clientX, clientY)));
  };
  divider.ondblclick = () => go({ split: '' });
  divider.onkeydown = (event) => {
    const [x, y] = arrowDirections[event.key] ?? [];
    if (x === undefined || event.altKey) return;
    event.preventDefault();
    go(splitAt(currentShare() + 5 * (x + y)));
  };
}

/** Until the divider is moved, a picture gets the width that it needs, and text makes way. */
function sizePanes() {
  const split = Number(state.split) && Number(splitAt(Number(state.split)).split);
  const sides = /** @type {const} */ ([
    ['left', leftPane, split],
    ['right', rightPane, 100 - split],
  ]);
  for (const [side, pane, share] of sides) {
    const needed = state.view === 'stages' && !isStacked() ? widthNeeded(side) : 0;
    const fitted = needed ? `1 1 calc(${needed}px + 2rem)` : '';
    pane.style.setProperty('--flex', split ? `${share} 1 0` : fitted);
  }
  divider.ariaOrientation = isStacked() ? 'horizontal' : 'vertical';
  divider.ariaValueNow = `${Math.round(currentShare())}`;
}

function showPanes() {
  leftPane.ariaBusy = rightPane.ariaBusy = null;
  panes.className = `panes ${isStacked() ? 'stacked' : 'beside'} of-${state.view}`;
  leftPane.hidden = state.view === 'run' || (state.view === 'stages' && state.alone === 'right');
  rightPane.hidden = state.view === 'stages' && state.alone === 'left';
  divider.hidden = leftPane.hidden || rightPane.hidden;
  sizePanes();
  if (state.view === 'run') {
    showRun(rightPane);
  } else if (state.view === 'algorithms') {
    showAlgorithm(leftPane, rightPane);
  } else {
    showStage(leftPane, 'left');
    showStage(rightPane, 'right');
  }
}

// The panel.

function showPanel() {
  const func = currentFunction();
  const variable = currentVariable();
  const [value] = followedValues();
  const isFollowing = Boolean(variable) || value !== undefined;
  const needsRoom = playground.layOut
    ? state.view !== 'stages' || !state.alone
    : state.view === 'stages' && !isStacked() && !state.alone;
  const isCrowded = needsRoom && !isWindowWide();
  panel.hidden = state.panel ? state.panel === 'closed' : isCrowded && !isFollowing;
  panel.classList.toggle('following', isFollowing);
  const { run } = page;
  if (variable)
    fill(panel, [func.id, 'variable', state.variable], () => variablePanel(func, variable));
  else if (isFollowing) fill(panel, [func.id, value], () => storyPanel(func, value));
  else if (state.view === 'run' && run) fill(panel, ['run', state.episode], () => runPanel(run));
  else fill(panel, [func.id], () => welcomePanel(func));
  reveal(panel.querySelector('[aria-pressed=true]'));
  document.getElementById('sidebar')?.setAttribute('aria-pressed', String(!panel.hidden));
}

// The page.

function show() {
  document.documentElement.classList.toggle('dark', isDark());
  keepingFocus(() => {
    showNavigation();
    showPanel();
    showPanes();
  });
  queueMicrotask(showFollowed); // After any new picture has taken its size.
}

export function showAddress() {
  readAddress();
  show();
}

const interestOfFault = 1000; // See episodes.js.

/** What the program is about: its fault, if the run found one, or else its richest function. */
function chooseOpening() {
  const run = playground.layOut ? null : page.run; // There the run comes after the page is open.
  const fault = run && episodesOf(run).find(({ interest }) => interest >= interestOfFault);
  if (fault) defaults.view = 'run';
  const moment = fault?.at(0);
  const func =
    functionWithId(moment?.site?.function ?? absent) ??
    best(page.functions, ({ interest }) => interest);
  defaults.function = func.name;
  defaults.left = stages[0].name;
  defaults.right = page.first_stage;
  const isEmpty = defaults.right === 'stackmap' && !func.has_records;
  if (isEmpty && func.albums.ir.sheets.length > 0) defaults.right = 'ir';
}

/** Shows another program, as the address says. @param {Page} data */
export function openPage(data) {
  usePage(data);
  startEdition();
  chooseOpening();
  showAddress();
}

/** Shows the same program after an edit. That renumbers values, so names count. @param {Page} data */
export function showPage(data) {
  const name = currentFunction().values[parseInt(state.value)]?.name;
  usePage(data);
  startEdition();
  const value = name ? currentFunction().values.findIndex((each) => each.name === name) : -1;
  if (name !== undefined) state.value = name === '' ? state.value : value < 0 ? '' : `${value}`;
  // Whoever opens the address will get this edition's defaults.
  chooseOpening();
  writeAddress('replaceState');
  show();
}

/** @param {HTMLElement} home @param {Page} data */
export function startExplorer(home, data) {
  usePage(data);
  const help = helpDialog();
  const header = html(
    'header',
    {},
    !playground.layOut && html('h1', {}, 'rootwalk ', inputName()),
    navigation,
    searchBox(),
    iconButton('sidebar', '◨', 'Close or open the side panel (s)', () =>
      go({ panel: panel.hidden ? 'open' : 'closed' }),
    ),
    iconButton('theme', '◐', 'Light or dark', () => go({ theme: isDark() ? 'light' : 'dark' })),
    iconButton('help', '?', 'Keys (?)', () => help.showModal()),
  );
  home.append(header, html('main', { onclick: followClicked }, panes, panel), help);
  makeDividerMovable();
  darkness.onchange = show;
  addEventListener('keydown', pressKey);
  addEventListener('statechange', show);
  openPage(data);
}

const ownData = document.getElementById('data')?.textContent;
if (ownData) {
  addEventListener('hashchange', showAddress);
  startExplorer(document.body, JSON.parse(ownData));
}
