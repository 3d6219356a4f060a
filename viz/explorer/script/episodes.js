// The recorded run, cut into episodes and put into words.
//
// An episode is a part of the run that can be stepped through. It is either a collection, whose
// steps are the collector's own (read this root, copy that object), or an incident, which
// incidents.js tells.
/** @import {Collection, Frame, Root, Run, Site} from './recording.js' */
import { absent, counted, hex, wordSize } from './data.js';
import { incidentEpisodes } from './incidents.js';
import {
  framesLeftOut,
  isBadBase,
  isDerived,
  objectName,
  whereBasePoints,
  wordName,
} from './recording.js';
import { sceneOf } from './scene.js';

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
 * @property {Site} [site]  Its source line is marked, and the caption names its function's values.
 */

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

/** @param {Root} root */
const distanceOf = ({ base, derived }) =>
  `${derived.before < base.before ? '−' : '+'} ${Math.abs(derived.before - base.before)}`;

/** @param {Collection} collection @param {Root} root */
function tellRead(collection, root) {
  const base = wordName(root.base);
  if (root.base.before === 0) return `Read ${base}. It is null, so there is nothing to move.`;
  const target = whereBasePoints(collection, root);
  // A stack cell that two frames list is up to date the second time.
  if (isBadBase(root) && root.base.after === root.base.before)
    return `Read ${base}. It points into the new space already.`;
  if (isBadBase(root))
    return `Read ${base}. The collector takes it for a base, but it points ${target}.`;
  if (!isDerived(root)) return `Read ${base}. It is a base: it points ${target}.`;
  return `Read a pair: ${wordName(root.derived)} is derived from ${base}, which points ${target}. The collector notes the distance: base ${distanceOf(root)}.`;
}

/** @param {Root} root */
function tellRewrite(root) {
  const [name, address] = [wordName(root.derived), hex(root.derived.after)];
  if (!isDerived(root)) return `Rewrite ${name} with the address of the copy, \`${address}\`.`;
  return `Rewrite the pair: ${name} becomes the new base ${distanceOf(root)}, which is \`${address}\`. It points at the same place in the copy.`;
}

/** @param {Collection} collection @param {number} index @param {Site | undefined} site */
function tellStep(collection, index, site) {
  const { kind, owner, part } = collection.steps[index];
  const frame = collection.frames[owner];
  const object = collection.objects[owner];
  const field = `field at +${wordSize * part}`;
  switch (kind) {
    case 'frame':
      return tellFrame(frame, site);
    case 'read':
      return tellRead(collection, frame.roots[part]);
    case 'rewrite':
      return tellRewrite(frame.roots[part]);
    case 'skip':
      return `The walk goes on in the same way through ${counted(framesLeftOut(collection), 'more frame')}, left out here. The roots there have ${counted(part, 'more object')} copied.`;
    case 'copy':
      return `Copy object #${object.serial} to \`${hex(object.copy)}\`. The old one keeps that address, a forwarding pointer, so that any other pointer to it will find the same copy.`;
    case 'scan':
      return `Scan the copy of #${object.serial}. Its ${field} still points at the old ${objectName(collection, object.fields[part].serial)}.`;
    case 'update':
      return `Rewrite #${object.serial}'s ${field} with the address of the copy of #${object.fields[part].serial}, \`${hex(object.fields[part].after)}\`.`;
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
    return isScanning || steps[count - 1].kind === 'skip'
      ? undefined
      : run.sites[frames[visits - 1].site];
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
      if (count > 0) caption = step ? tellStep(collection, count - 1, site) : tellEnd(collection);
      return { caption, site, scene: sceneOf(run, collection, count) };
    },
  };
}

/** In the order in which they happened. @param {Run} run */
export const episodesOf = (run) =>
  [
    ...run.collections.map((collection) => collectionEpisode(run, collection)),
    ...incidentEpisodes(run),
  ].sort((a, b) => a.time - b.time);
