// The episodes that are not collections: a deoptimization, a patch, a throw, and a stale pointer.
// Each is a row of cards, one for each step.
/** @import {Card, Episode, Incident, Run, Telling} from './types.js' */
import { absent, functionWithId } from './data.js';
import { classes, html } from './dom.js';
import { prose } from './names.js';
import { counted, hex, spot } from './spelling.js';
import { stalePointer } from './stale.js';

/** @param {Run} run @param {Incident} incident @returns {Telling} */
function deoptimization(run, { site, other, values }) {
  const [dropped, resume] = [run.sites[site], run.sites[other]];
  const places = dropped.locations.filter((place) => place.is_deopt);
  const read = places.map(({ name, place }, index) => [
    name.startsWith('%') ? `${name} in \`${place}\`` : 'a constant',
    `\`${values[index]}\``,
  ]);
  return {
    title: 'Deoptimization',
    cards: [
      {
        title: `The frame of ${dropped.name}`,
        site: dropped,
        facts: [['returns to', `\`${hex(dropped.address)}\``], ...read],
        caption: `${dropped.name} gives up. The runtime looks up the call's return address, and reads ${counted(values.length, 'deopt value')} from where record ${dropped.record} says they are.`,
      },
      {
        title: `The frame of ${resume.name}`,
        facts: [
          ['starts at', `\`${hex(resume.address)}\``],
          ...values.map((value, index) => [`argument ${index + 1}`, `\`${value}\``]),
        ],
        caption: `The frame is dropped, and ${resume.name} runs in its place with those values. It will return to the caller of ${dropped.name}.`,
      },
    ],
  };
}

/** @param {Run} run @param {Incident} incident @returns {Telling} */
function patch(run, { site, other, values }) {
  const [sled, target] = [run.sites[site], run.sites[other]];
  const [before, after] = values.map((bytes) => [
    ['bytes', `\`${bytes}\``],
    ['ends at', `\`${hex(sled.address)}\``],
  ]);
  return {
    title: 'Patched sled',
    cards: [
      {
        title: 'The sled',
        site: sled,
        facts: before,
        caption: `The compiler left a sled of ${counted(values[0].split(' ').length, 'byte')} in ${sled.name} in place of a call. The runtime finds it by the id of record ${sled.record}.`,
      },
      {
        title: `A call of ${target.name}`,
        site: sled,
        facts: [...after, ['target', `\`${hex(target.address)}\``]],
        caption: `It writes a call of ${target.name} over the sled. The call returns to its end, so the same record still describes the frame.`,
      },
    ],
  };
}

/** @param {Run} run @param {Incident} incident @returns {Telling} */
function exception(run, incident) {
  /** @param {Incident} end @param {string} title @param {string} caption @returns {Card} */
  const card = ({ site, pointer }, title, caption) => ({
    title,
    caption,
    site: run.sites[site],
    facts: [
      ['in', spot(run.sites[site])],
      ['payload', `\`${hex(pointer)}\``],
    ],
  });
  const cards = [
    card(
      incident,
      'Thrown',
      'The program throws a reference. The unwinder drops frames until one has a landing pad. Meanwhile the payload is a root, so it survives any collection.',
    ),
  ];
  const next = run.incidents
    .slice(run.incidents.indexOf(incident) + 1)
    .find(({ kind }) => kind === 'catch' || kind === 'throw');
  if (next?.kind === 'catch') {
    const fate =
      next.pointer === incident.pointer ? 'where it was' : 'moved by a collection on the way';
    cards.push(
      card(
        next,
        'Caught',
        `A landing pad catches it, and finds the payload ${fate}. The pad has relocations of its own, since the call that threw may have moved its references.`,
      ),
    );
  }
  return { title: 'Throw', cards };
}

/** @param {Card} card @param {boolean} isNow @param {number} owner  The function whose values it names. */
function cardView({ title, facts }, isNow, owner) {
  const rows = facts.flatMap(([term, fact]) => [
    html('dt', {}, ...prose(term, functionWithId(owner))),
    html('dd', {}, ...prose(fact, functionWithId(owner))),
  ]);
  return html(
    'div',
    { class: classes('card', isNow && 'now'), 'data-f': owner },
    html('h3', {}, title),
    html('dl', {}, ...rows),
  );
}

/** @param {Run} run @returns {Episode[]} */
export function incidentEpisodes(run) {
  const tellers = { deoptimize: deoptimization, patch, throw: exception, stale: stalePointer };
  return run.incidents.flatMap((incident, index) => {
    if (incident.kind === 'catch') return []; // It is told with its throw.
    const { title, cards } = tellers[incident.kind](run, incident);
    const site = run.sites[incident.site];
    const isStale = incident.kind === 'stale';
    const owner = (isStale ? run.culprit?.function : site?.function) ?? absent;
    /** @param {number} step */
    const at = (step) => {
      const row = html(
        'div',
        { class: 'cards' },
        ...cards.map((card, place) => cardView(card, place === step, owner)),
      );
      const { caption, site, scene } = cards[step];
      return { caption, site, owner, scene: html('div', {}, row, scene?.()) };
    };
    return {
      name: `${incident.kind}-${index + 1}`,
      title,
      summary: site ? spot(site) : '',
      time: incident.collections_before + 0.5, // Between two collections.
      interest: isStale ? Infinity : -1,
      length: cards.length,
      at,
    };
  });
}
