// The recorded run, cut into episodes and put into words.
//
// An episode is a part of the run that can be stepped through. It is either a collection, whose
// steps are the collector's own (read this root, copy that object), or an incident: a
// deoptimization, a patch, a throw or a stale pointer. An incident is told as a row of cards, one
// for each step.
/** @import {Collection, CollectionStep, Culprit, Frame, Incident, Root, Run, Site} from './data.js' */
import { absent, counted, functionWithId, hex, spot, wordSize } from './data.js';
import { classes, html } from './dom.js';
import { prose } from './follow.js';
import { placeOf, sceneOf } from './scene.js';

/**
 * @typedef {object} Episode
 * @property {string} name  For the page's URL.
 * @property {string} title
 * @property {string} summary
 * @property {number} time  Episodes are listed in this order,
 * @property {number} interest  and the one with most of this is shown first.
 * @property {number} length  In steps.
 * @property {(step: number) => Moment} at
 *
 * @typedef {object} Moment  What is shown at one step.
 * @property {string} caption
 * @property {Element} scene
 * @property {Site} [site]  Its source line is marked.
 * @property {number} [owner]  The function whose values the caption names; by default the site's.
 *
 * @typedef {{title: string, facts: string[][], caption: string, site?: Site,
 *            scene?: () => Element}} Card
 * @typedef {{title: string, cards: Card[]}} Telling
 */

// A collection.

/** @param {Collection} collection @param {number} address */
function objectAt(collection, address) {
  const object = collection.objects.find((object) => object.address === address);
  return object ? `object #${object.serial}` : 'an object that is not drawn';
}

/** @param {Frame} frame @param {Site | undefined} site */
function tellFrame(frame, site) {
  if (!site) {
    return `The stack is done. That leaves ${counted(frame.root_count, 'root')} outside it.`;
  }
  const lookup = `The walk reaches ${site.name}, whose call will return to \`${hex(site.address)}\`.`;
  if (site.record === absent) {
    return `${lookup} The stack map has no record for that address, so the frame is taken to hold no roots.`;
  }
  const roots = frame.root_count === 0 ? 'no roots' : counted(frame.root_count, 'root');
  return `${lookup} Looking that address up in the stack map finds record ${site.record}, which lists ${roots}.`;
}

/** @param {Root} root @param {Site | undefined} site */
function namesOf(root, site) {
  return [root.base_location, root.derived_location].map((location) => {
    const { name, place } = placeOf(root, site, location);
    return `${name} in \`${place}\``;
  });
}

/** @param {Root} root */
const distanceOf = ({ base, derived }) =>
  `${derived < base ? '−' : '+'} ${Math.abs(derived - base)}`;

/** @param {Collection} collection @param {Root} root @param {Site | undefined} site */
function tellRead(collection, root, site) {
  const [base, derived] = namesOf(root, site);
  if (root.base === 0) return `Read ${base}. It is null, so there is nothing to move.`;
  const object = objectAt(collection, root.base);
  if (root.base_slot === root.derived_slot) {
    return `Read ${base}. It is a base: it points at the start of ${object}.`;
  }
  return `Read a pair: ${derived} is derived from ${base}, which points at ${object}. The collector notes the distance: base ${distanceOf(root)}.`;
}

/** @param {Root} root @param {Site | undefined} site */
function tellRewrite(root, site) {
  const [base, derived] = namesOf(root, site);
  if (root.base_slot === root.derived_slot) {
    return `Rewrite ${base} with the address of the copy, \`${hex(root.new_base)}\`.`;
  }
  return `Rewrite the pair: ${derived} becomes the new base ${distanceOf(root)}, which is \`${hex(root.new_derived)}\`. It points at the same place in the copy.`;
}

/** @param {Collection} collection @param {CollectionStep} step @param {Site | undefined} site */
function tellStep(collection, { kind, owner, part }, site) {
  const frame = collection.frames[owner];
  const object = collection.objects[owner];
  switch (kind) {
    case 'frame':
      return tellFrame(frame, site);
    case 'read':
      return tellRead(collection, frame.roots[part], site);
    case 'rewrite':
      return tellRewrite(frame.roots[part], site);
    case 'copy':
      return `Copy object #${object.serial} to \`${hex(object.copy)}\`. The old one keeps that address, so that any other pointer to it will find the same copy.`;
    case 'scan':
      return `Scan the copy of #${object.serial}. Its field at +${wordSize * part} still points at the old ${objectAt(collection, object.fields[part])}; rewrite it to \`${hex(object.new_fields[part])}\`.`;
  }
}

/** @param {Collection} collection */
function tellEnd({ is_finished: isFinished, copy_count: copies, object_count: objects }) {
  if (!isFinished) return 'The collection could not go on: the runtime stopped the program here.';
  return `Done: ${counted(copies, 'object')} moved, and ${objects - copies} left behind as garbage. The old space is given up, and the program resumes with the new addresses.`;
}

/**
 * The steps of the recording, between a first that begins it and a last that ends it.
 * @param {Run} run @param {Collection} collection @returns {Episode}
 */
function collectionEpisode(run, collection) {
  const { number, steps, frames } = collection;
  /** The frame that the walk is in. @param {number} count  Of the recorded steps that are done. */
  const siteAfter = (count) => {
    const visits = steps.slice(0, count).filter(({ kind }) => kind === 'frame').length;
    // In the end, the program resumes where it stopped.
    if (count > steps.length || visits === 0) return run.sites[frames[0]?.site];
    const isScanning = steps.slice(0, count).some(({ kind }) => kind === 'scan');
    return isScanning ? undefined : run.sites[frames[visits - 1].site];
  };
  const beginning = `Collection ${number} begins, because ${collection.cause}. The old space holds ${counted(collection.object_count, 'object')}. The collector will copy those that the program can still reach.`;
  const first = run.sites[frames[0]?.site];
  return {
    name: `collection-${number}`,
    title: `Collection ${number}`,
    summary: `${first?.name ?? ''}, ${collection.copy_count} of ${collection.object_count} moved`,
    time: number,
    interest: collection.interest,
    length: steps.length + 2,
    at(count) {
      const site = siteAfter(count);
      const step = steps[count - 1];
      let caption = beginning;
      if (count > 0) caption = step ? tellStep(collection, step, site) : tellEnd(collection);
      return { caption, site, scene: sceneOf(run, collection, count) };
    },
  };
}

// A deoptimization, a patch and a throw.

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

// A run that was stopped on a stale pointer: which value it was, where it was held, and which
// collection left it behind.

/** @param {Culprit} culprit */
const nameOf = (culprit) => culprit.name || 'a pointer';

/** @param {Incident} stale */
const whichCollection = ({ collection }) =>
  collection ? `collection ${collection}` : 'an early collection';

/** @param {Run} run @param {Incident} stale */
const collectionOf = (run, stale) =>
  run.collections.find(({ number }) => number === stale.collection);

/** The root that the collector found it in, if any. @param {Run} run @param {Incident} stale */
const rootOf = (run, stale) => run.sites[stale.site]?.locations[stale.location];

/** @param {Run} run @param {Incident} stale @param {Culprit} culprit @returns {Card} */
function whichValue(run, stale, culprit) {
  const use = run.sites[stale.site];
  const root = rootOf(run, stale);
  const finding = stale.is_use
    ? 'the program used a pointer'
    : `the collector found, in ${root ? `\`${root.place}\`` : 'memory'}, a pointer`;
  const verdict = culprit.is_inferred
    ? `It most likely came from ${nameOf(culprit)}, the one reference that was live then and not listed.`
    : culprit.name && `That is ${culprit.name}.`;
  return {
    title: 'Which value',
    site: use,
    facts: [
      ['value', culprit.name || 'unknown'],
      ['address', `\`${hex(stale.pointer)}\``],
      ['found in', use ? spot(use) : 'the heap'],
    ],
    caption: `The run was stopped: ${finding} into a space that had been given up. ${verdict}`,
  };
}

/** @param {Run} run @param {Incident} stale @param {Culprit} culprit @returns {Card} */
function whereHeld(run, stale, culprit) {
  const title = 'Where it was held';
  const name = nameOf(culprit);
  const holder = run.sites[culprit.site];
  if (!holder) {
    const root = rootOf(run, stale);
    const caption = root
      ? `${name} was no root of that collection, and went stale before it was stored in \`${root.place}\`.`
      : `No root led to ${name} when its object moved. It may have been in memory, or hidden in an integer.`;
    return { title, site: run.sites[stale.site], facts: [['in', 'no root']], caption };
  }
  const omission =
    holder.record === absent
      ? 'That call has no stack map record'
      : `Record ${holder.record} does not list that place`;
  return {
    title,
    site: holder,
    facts: [
      ['in', `\`${culprit.place}\``],
      ['across', spot(holder)],
    ],
    caption: `Before ${whichCollection(stale)}, ${name} was good, and waited in \`${culprit.place}\`. ${omission}, so the collector could not know.`,
  };
}

/** @param {Run} run @param {Incident} stale @param {Culprit} culprit @returns {Card} */
function whatLeftIt(run, stale, culprit) {
  const number = stale.collection;
  const collection = collectionOf(run, stale);
  const elsewhere = number && !collection ? ` \`--collection=${number}\` records it.` : '';
  return {
    title: 'What left it behind',
    site: run.sites[culprit.site] ?? run.sites[stale.site],
    facts: [
      ['collection', number ? `${number}` : 'forgotten'],
      ...(collection ? [['because', collection.cause]] : []),
    ],
    caption: `Then ${whichCollection(stale)} gave up the old space, and rewrote every root that it was told of. But ${nameOf(culprit)} kept the old address.${elsewhere}`,
  };
}

/** @param {Run} run @param {Incident} stale @returns {Telling} */
function stalePointer(run, stale) {
  const culprit = /** @type {Culprit} */ (run.culprit);
  const collection = collectionOf(run, stale);
  /** @param {number} count  Of the collection's steps that are done. */
  const scene = (count) =>
    collection && (() => sceneOf(run, collection, count, { culprit, pointer: stale.pointer }));
  return {
    title: 'Stale pointer',
    cards: [
      { ...whichValue(run, stale, culprit), scene: scene(Infinity) },
      { ...whereHeld(run, stale, culprit), scene: scene(0) },
      { ...whatLeftIt(run, stale, culprit), scene: scene(Infinity) },
    ],
  };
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
function incidentEpisodes(run) {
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

/** In the order in which they happened. @param {Run} run */
export const episodesOf = (run) =>
  [
    ...run.collections.map((collection) => collectionEpisode(run, collection)),
    ...incidentEpisodes(run),
  ].sort((a, b) => a.time - b.time);
