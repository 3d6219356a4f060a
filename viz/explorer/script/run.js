// The view of the recorded run: its episodes, and the one that is being stepped through.
/** @import {Episode, Moment, Run} from './types.js' */
import { collectionEpisode } from './collection.js';
import { absent, best, counted, functionWithId, page } from './data.js';
import { classes, fill, html, menu } from './dom.js';
import { incidentEpisodes } from './incidents.js';
import { playerParts, showStep } from './player.js';
import { go, state } from './state.js';
import { note, prose, withNames } from './values.js';

/** @param {Run} run */
const episodesOf = (run) =>
  [
    ...run.collections.map((collection) => collectionEpisode(run, collection)),
    ...incidentEpisodes(run),
  ].sort((a, b) => a.time - b.time);

/** @param {Episode[]} episodes */
const currentEpisode = (episodes) =>
  episodes.find(({ name }) => name === state.episode) ?? best(episodes, ({ interest }) => interest);

/** @param {string} episode */
const openEpisode = (episode) => go({ episode, step: '0' });

/** @param {Moment} moment */
function captionOf({ caption, site, owner = site?.function ?? absent }) {
  const parts = [html('p', { 'data-f': owner }, ...prose(caption, functionWithId(owner)))];
  if (!site?.line) return parts;
  const code = withNames(site.text.trim(), functionWithId(site.function));
  const where = html('span', { class: 'quiet' }, `${site.name}, line ${site.line}  `);
  return [...parts, html('p', { class: 'quote', 'data-f': site.function }, where, ...code)];
}

/** @param {HTMLElement} pane */
export function showRun(pane) {
  const { run } = page;
  const episodes = run ? episodesOf(run) : [];
  pane.className = 'pane';
  if (episodes.length === 0) {
    const excuse =
      run?.ending ?? 'No run was recorded. Make the page again with `--run` to step through one.';
    fill(pane, ['run'], () => [html('p', { class: 'empty' }, ...prose(excuse))]);
    return;
  }
  const episode = currentEpisode(episodes);
  fill(pane, ['run', episode.name], () => {
    const [controls, ...rest] = playerParts(episode.length, (step) => {
      const moment = episode.at(step);
      return { caption: captionOf(moment), scene: moment.scene };
    });
    const choice = menu('episode', 'The part of the run', episodes, episode.name, openEpisode);
    return [html('div', { class: 'bar' }, choice, controls), ...rest];
  });
  showStep();
}

/** @param {Run} run */
export function runPanel(run) {
  const episodes = episodesOf(run);
  const buttons = episodes.map((episode) => {
    const { name, title, summary } = episode;
    const traits = {
      id: `episode-${name}`,
      class: classes('episode', name.startsWith('stale') && 'fault'),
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
          `Left out: ${counted(collections, 'collection')}. \`--collection=N\` records from the Nth on.`,
        ),
      incidents > 0 &&
        note(
          `Left out: ${counted(incidents, 'other event')}. \`rootwalk run --gc-log\` lists them all.`,
        ),
      html('div', { class: 'episodes' }, ...buttons),
      stream('It printed', run.output),
      stream('Its errors', run.errors),
    ),
  ];
}
