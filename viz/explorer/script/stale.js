// The telling of a run that was stopped on a stale pointer: which value it was, where it was held,
// and which collection left it behind.
/** @import {Card, Culprit, Incident, Run, Telling} from './types.js' */
import { absent } from './data.js';
import { sceneOf } from './scene.js';
import { hex, spot } from './spelling.js';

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
export function stalePointer(run, stale) {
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
