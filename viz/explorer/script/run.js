// The view of the recorded run: its episodes, and the one that is being stepped through.
/** @import {Episode, Moment, Run, Site} from './types.js' */
import { collectionEpisode } from './collection.js';
import { absent, functionWithId, page } from './data.js';
import { classes, fill, html, menu, reveal } from './dom.js';
import { incidentEpisodes } from './incidents.js';
import { listingView } from './listing.js';
import { note, prose } from './names.js';
import { best } from './numbers.js';
import { playerParts, showStep } from './player.js';
import { counted } from './spelling.js';
import { go, state } from './state.js';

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
const captionOf = ({ caption, site, owner = site?.function ?? absent }) =>
  html('p', { 'data-f': owner }, ...prose(caption, functionWithId(owner)));

/**
 * Shows the site's function, and marks its line. Without a site, the last function stays.
 * @param {HTMLElement} element @param {Site | undefined} site
 */
function showSite(element, site) {
  element.querySelector('.here')?.classList.remove('here');
  const func = site && functionWithId(site.function);
  if (!func) return;
  element.dataset.f = `${func.id}`;
  fill(element, [func.id], () => [listingView(func, 'source')]);
  const line = element.querySelectorAll('.line')[site.line - (func.source.first_line ?? 0)];
  line?.classList.add('here');
  queueMicrotask(() => reveal(line)); // Once the scene above it has taken its room.
}

/** @param {HTMLElement} pane */
export function showRun(pane) {
  const { run } = page;
  const episodes = run ? episodesOf(run) : [];
  pane.className = 'pane run';
  if (episodes.length === 0) {
    const excuse =
      run?.ending ?? 'No run was recorded. Make the page again with `--run` to step through one.';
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
