// The two views that are stepped through, an algorithm and the recorded run, and the player that
// they share. A view gives the player a number of steps and a function that draws any one of them,
// so going back is no different from going on.
/** @import {Func, Label, Walkthrough} from './data.js' */
/** @import {Run, Site} from './recording.js' */
/** @import {Episode, Moment} from './episodes.js' */
import {
  absent,
  best,
  clamp,
  command,
  counted,
  functionWithId,
  numberIn,
  page,
  recordCommand,
} from './data.js';
import { classes, fill, html, iconButton, menu, reveal, switcher } from './dom.js';
import { episodesOf } from './episodes.js';
import { about, note, prose } from './follow.js';
import { sourceViews } from './listing.js';
import { currentFunction, glide, go, state } from './state.js';

/** @param {number} length */
const currentStep = (length) => clamp(numberIn(state.step), 0, length - 1);

/** @param {number} step */
const goToStep = (step) => go({ step: `${step}` });

/**
 * The buttons and the slider. They are updated and not redrawn, which would end a drag.
 * @param {number} length
 */
function player(length) {
  const slider = html('input', {
    id: 'step-slider',
    type: 'range',
    max: length - 1,
    'aria-label': 'Step',
  });
  slider.oninput = () => glide({ step: slider.value });
  slider.onchange = () => goToStep(slider.valueAsNumber);
  const back = iconButton('step-back', '‹ Back', 'The step before (←)', () =>
    goToStep(currentStep(length) - 1),
  );
  const next = iconButton('step-on', 'Next ›', 'The next step (→)', () =>
    goToStep(currentStep(length) + 1),
  );
  const count = html('span', { id: 'step-count', class: 'quiet' });
  const element = html('div', { class: 'player' }, back, next, slider, count);
  const update = () => {
    const step = currentStep(length);
    slider.valueAsNumber = step;
    back.disabled = step === 0;
    next.disabled = step === length - 1;
    count.textContent = `${step + 1} of ${length}`;
  };
  return { element, update };
}

/** @type {(() => void) | undefined} */
let showCurrentStep;

/**
 * The parts of a pane that plays some steps. `draw` gives a step's caption and its picture, in
 * which whatever has the class `now` or `written` is kept in sight.
 * @param {number} length @param {(step: number) => {caption: Node[], scene: Element}} draw
 */
function playerParts(length, draw) {
  const controls = player(length);
  const caption = html('div', { id: 'caption', class: 'caption', 'aria-live': 'polite' });
  const viewport = html('div', { class: 'viewport stage' });
  let shown = -1;
  showCurrentStep = () => {
    if (shown === currentStep(length)) return;
    shown = currentStep(length);
    const drawn = draw(shown);
    controls.update();
    caption.replaceChildren(...drawn.caption);
    viewport.replaceChildren(drawn.scene);
    reveal(viewport.querySelector('.now'));
    reveal(viewport.querySelector('.written'));
  };
  return [controls.element, caption, viewport];
}

const showStep = () => showCurrentStep?.();

// An algorithm: a table that fills up step by step, with the reason for each entry.

/** @param {Label} label @param {string} kind */
const labelView = ({ text, value, look }, kind) =>
  html('span', { class: classes(kind, look), 'data-v': about(value) }, text);

/** @param {Walkthrough} walkthrough @param {number} step */
function tableView({ rows, columns, steps, moves_along_rows: moves }, step) {
  const cells = rows.map(() => columns.map(() => html('td')));
  steps.slice(0, step + 1).forEach(({ entries }, number) => {
    for (const { row, column, label } of entries) {
      if (moves) for (const cell of cells[row]) cell.replaceChildren();
      cells[row][column].replaceChildren(
        labelView(label, number === step ? 'chip now' : 'chip past'),
      );
    }
  });
  /** @param {Label} label @param {string} scope */
  const heading = (label, scope) => html('th', { scope }, labelView(label, 'name'));
  return html(
    'table',
    { class: 'walkthrough' },
    html('tr', {}, html('td'), ...columns.map((label) => heading(label, 'col'))),
    ...rows.map((label, row) => html('tr', {}, heading(label, 'row'), ...cells[row])),
  );
}

/** @param {Walkthrough} walkthrough @param {Func} func */
function walkthroughParts(walkthrough, func) {
  const { steps, stage, left_out: leftOut } = walkthrough;
  if (steps.length === 0) return [html('p', { class: 'empty' }, walkthrough.excuse)];
  const rest = `Left out: ${counted(leftOut, 'more fact')}. ${command('show', { stage }, func)} lists them all.`;
  return [
    leftOut > 0 && html('div', { class: 'notes' }, note(rest)),
    ...playerParts(steps.length, (step) => {
      const reasons = steps[step].entries.filter(({ reason }) => reason);
      const items = reasons.map(({ reason }) => html('li', {}, ...prose(reason, func)));
      return {
        caption: [html('h3', {}, steps[step].title), html('ul', {}, ...items)],
        scene: tableView(walkthrough, step),
      };
    }),
  ];
}

/** @param {HTMLElement} left @param {HTMLElement} right */
export function showAlgorithm(left, right) {
  const func = currentFunction();
  const all = func.walkthroughs;
  const walkthrough = all.find(({ name }) => name === state.algorithm) ?? all[0];
  left.className = 'pane narrow';
  fill(left, ['algorithms', func.id], () => [
    html('div', { class: 'bar' }, html('h2', {}, 'Source')),
    ...sourceViews(func),
  ]);
  right.className = 'pane tall-caption';
  fill(right, ['algorithms', func.id, walkthrough.name], () => [
    html(
      'div',
      { class: 'bar' },
      switcher('algorithm', all, walkthrough.name, (algorithm) => go({ algorithm, step: '0' })),
    ),
    html('p', { class: 'idea' }, walkthrough.idea),
    ...walkthroughParts(walkthrough, func),
  ]);
  showStep();
}

// The run: the episode that is being stepped through, and a panel that lists them all.

/** @param {Episode[]} episodes */
const currentEpisode = (episodes) =>
  episodes.find(({ name }) => name === state.episode) ?? best(episodes, ({ interest }) => interest);

/** @param {string} episode */
const openEpisode = (episode) => go({ episode, step: '0' });

/** @param {Moment} moment */
const captionOf = ({ caption, site }) =>
  html(
    'p',
    { 'data-f': site?.function ?? absent },
    ...prose(caption, functionWithId(site?.function ?? absent)),
  );

/**
 * Shows the site's function, and marks its lines. Without a site, the last function stays.
 * @param {HTMLElement} element @param {Site | undefined} site
 */
function showSite(element, site) {
  for (const line of element.querySelectorAll('.here')) line.classList.remove('here');
  const func = site && functionWithId(site.function);
  if (!func) return;
  element.dataset.f = `${func.id}`;
  fill(element, [func.id], () => sourceViews(func));
  for (const at of [`ir:${site.line}`, `${site.source_file}:${site.source_line}`]) {
    const line = element.querySelector(`[data-at="${at}"]`);
    line?.classList.add('here');
    queueMicrotask(() => reveal(line)); // Once the scene above it has taken its room.
  }
}

/** @param {HTMLElement} pane */
export function showRun(pane) {
  const { run } = page;
  const episodes = run ? episodesOf(run) : [];
  pane.className = 'pane run';
  if (episodes.length === 0) {
    const excuse =
      run?.ending ??
      `No run was recorded. ${command('viz', { run: true, output: 'run.html' })} makes a page with one.`;
    fill(pane, ['run'], () => [html('p', { class: 'empty' }, ...prose(excuse))]);
    return;
  }
  const episode = currentEpisode(episodes);
  fill(pane, ['run', episode.name], () => {
    const source = html('div', { class: 'source' });
    const [controls, ...rest] = playerParts(episode.length, (step) => {
      const moment = episode.at(step);
      showSite(source, moment.site);
      return { caption: [captionOf(moment)], scene: moment.scene };
    });
    const choice = menu('episode', 'The part of the run', episodes, episode.name, openEpisode);
    return [html('div', { class: 'bar' }, choice, controls), ...rest, source];
  });
  showStep();
}

/** The first collection after those that were recorded in a row, if there is one. @param {Run} run */
function firstLeftOut({ collections, collection_count: count }) {
  let number = collections[0]?.number ?? 1;
  while (collections.some((collection) => collection.number === number)) ++number;
  return number <= count ? number : 1;
}

/** @param {Run} run */
export function runPanel(run) {
  const episodes = episodesOf(run);
  const buttons = episodes.map((episode) => {
    const { name, title, summary } = episode;
    const traits = {
      id: `episode-${name}`,
      class: classes('episode', name.replace(/-.*/, '')),
      'aria-pressed': String(episode === currentEpisode(episodes)),
      onclick: () => openEpisode(name),
    };
    return html('button', traits, title, html('span', { class: 'quiet' }, summary));
  });
  const collections = run.collection_count - run.collections.length;
  const incidents = run.incident_count - run.incidents.length;
  /** @param {string} title @param {string} text */
  const stream = (title, text) =>
    text && html('section', {}, html('h3', {}, title), html('pre', {}, text));
  return [
    html('div', { class: 'bar' }, html('h2', {}, 'The recorded run')),
    html(
      'div',
      { class: 'viewport panel' },
      html('p', { id: 'ending', class: classes(run.has_failed && 'failure') }, run.ending),
      collections > 0 &&
        note(
          `Left out: ${counted(collections, run.collections[0]?.is_foreign ? 'walk' : 'collection')}. ${recordCommand(firstLeftOut(run))} records from that number on.`,
        ),
      incidents > 0 &&
        note(
          `Left out: ${counted(incidents, 'other event')}. ${command('run', { 'gc-log': true })} lists them all.`,
        ),
      html('div', { class: 'episodes' }, ...buttons),
      stream('It printed', run.output),
      stream('Its errors', run.errors),
      run.is_output_cut && note(`The rest is left out. ${command('run')} prints it all.`),
    ),
  ];
}
