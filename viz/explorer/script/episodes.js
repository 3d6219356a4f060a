// The recorded run, cut into episodes and put into words.
//
// An episode is a part of the run that can be stepped through. It is either a collection, whose
// steps are the collector's own (read this root, copy that object), or an incident, which
// incidents.js tells.
/** @import {Collection, Frame, HeapObject, Root, Run, Site} from './recording.js' */
import { absent, counted, hex, wordSize } from './data.js';
import { incidentEpisodes } from './incidents.js';
import {
  framesLeftOut,
  isBadBase,
  isDerived,
  objectName,
  whereBasePoints,
  withTag,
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
  const roots = frame.root_count === 0 ? 'no roots' : counted(frame.root_count, 'root');
  if (!site && frame.roots[0].base.place) {
    return `The walk is done. That leaves ${roots} in the rest of the shadow stack, or outside the stack.`;
  }
  if (!site) return `The stack is done. That leaves ${roots} outside it.`;
  const lookup = `The walk reaches ${site.name}, whose call will return to \`${hex(site.address)}\`.`;
  if (frame.has_shadow_entry) {
    const record = site.record === absent ? 'needs no record' : `has record ${site.record}`;
    return `${lookup} The call ${record}, and the list at \`llvm_gc_root_chain\`, the shadow stack, has an entry in this frame. That makes ${roots}.`;
  }
  if (site.record === absent) {
    return `${lookup} The stack map has no record for that address, so the frame is taken to hold no roots.`;
  }
  const map = site.is_elsewhere ? 'the stack map of its own input' : 'the stack map';
  return `${lookup} Looking that address up in ${map} finds record ${site.record}, which lists ${roots}.`;
}

/** @param {Root} root */
const distanceOf = ({ base, distance }) =>
  `base${base.tag ? ' (without its tag)' : ''} ${distance}`;

/** @param {Collection} collection @param {Root} root */
function tellRead(collection, root) {
  const base = wordName(root.base);
  if (root.inert) {
    const derived = isDerived(root)
      ? `, and so is ${wordName(root.derived)}, which is derived from it`
      : '';
    return `Read ${base}. It holds \`${root.base.before_text}\`, which is ${root.inert}. It is left alone${derived}.`;
  }
  if (root.base.before === 0) return `Read ${base}. It is null, so there is nothing to move.`;
  if (collection.is_foreign) {
    const word = `\`${root.base.before_text}\`${withTag(root.base)}`;
    if (!isDerived(root)) return `Read ${base}. It is a base, and holds ${word}.`;
    return `Read a pair: ${wordName(root.derived)} is derived from ${base}, which holds ${word}. The walk notes the distance: ${distanceOf(root)}${withTag(root.derived)}.`;
  }
  const target = whereBasePoints(collection, root) + withTag(root.base);
  // A stack cell that two frames list is up to date the second time.
  if (isBadBase(root) && root.base.after === root.base.before)
    return `Read ${base}. It points into the new space already.`;
  if (isBadBase(root))
    return `Read ${base}. The collector takes it for a base, but it points ${target}.`;
  if (!isDerived(root)) return `Read ${base}. It is a base: it points ${target}.`;
  return `Read a pair: ${wordName(root.derived)} is derived from ${base}, which points ${target}. The collector notes the distance: ${distanceOf(root)}${withTag(root.derived)}.`;
}

/** @param {Collection} collection @param {Root} root */
function tellRewrite({ is_foreign: isForeign }, root) {
  const name = wordName(root.derived);
  const address = `\`${root.derived.after_text}\`${withTag(root.derived)}`;
  if (isForeign && root.base.after_text === root.base.before_text) {
    return `The base has not moved, so ${name} stays ${address}.`;
  }
  if (!isDerived(root)) {
    return `Rewrite ${name} with ${isForeign ? 'what `move` returned' : 'the address of the copy'}, ${address}.`;
  }
  const outcome = isForeign ? '' : ' It points at the same place in the copy.';
  return `Rewrite the pair: ${name} becomes the new ${distanceOf(root)}, which is ${address}.${outcome}`;
}

/** @param {Collection} collection @param {HeapObject} object @param {number} index */
function tellScan(collection, { serial, fields }, index) {
  const field = fields[index];
  const lead = `Scan the copy of #${serial}. Its field at +${wordSize * index}`;
  if (field.inert)
    return `${lead} holds \`${field.text}\`, which is ${field.inert}. It is left alone.`;
  return `${lead} still points at the old ${objectName(collection, field.serial)}${withTag(field)}.`;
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
      return tellRewrite(collection, frame.roots[part]);
    case 'skip':
      return `The walk goes on in the same way through ${counted(framesLeftOut(collection), 'more frame')}, left out here.${collection.is_foreign ? '' : ` The roots there have ${counted(part, 'more object')} copied.`}`;
    case 'copy':
      if (collection.is_foreign) {
        return `The program's \`move\` is given \`${object.data[0]}\`, and returns \`${object.data[1]}\`.`;
      }
      return `Copy object #${object.serial} to \`${hex(object.copy)}\`. The old one keeps that address, a forwarding pointer, so that any other pointer to it will find the same copy.`;
    case 'scan':
      return tellScan(collection, object, part);
    case 'update':
      return `Rewrite #${object.serial}'s ${field} with the address of the copy of #${object.fields[part].serial}, \`${hex(object.fields[part].after)}\`${withTag(object.fields[part])}.`;
  }
}

/** @param {Collection} collection */
function tellEnd(collection) {
  const { is_finished: isFinished, copy_count: copies, object_count: objects } = collection;
  if (!isFinished) return 'The collection could not go on: the runtime stopped the program here.';
  if (collection.is_foreign) {
    return "Done: the walk returns to the program's collector. What that does with its objects and their fields is not seen from here.";
  }
  return `Done: ${counted(copies, 'object')} moved, and ${objects - copies} left behind as garbage. The old space is given up, and the program resumes with the new addresses.`;
}

/**
 * The steps of the recording, between a first that begins it and a last that ends it.
 * @param {Run} run @param {Collection} collection @returns {Episode}
 */
function collectionEpisode(run, collection) {
  const { number, steps, frames, is_foreign: isForeign } = collection;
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
  const beginning = isForeign
    ? `Walk ${number} begins, because ${collection.cause}. The heap is the program's own, so its objects are not known here. Each base will be given to the program's \`move\`.`
    : `Collection ${number} begins, because ${collection.cause}. The old space holds ${counted(collection.object_count, 'object')}. The collector will copy those that the program can still reach.`;
  // The innermost frames of a walk are the collector's own.
  const first =
    run.sites[(frames.find((frame) => isForeign && frame.root_count > 0) ?? frames[0])?.site];
  const outcome = isForeign
    ? counted(collection.frame_count, 'frame')
    : `${collection.copy_count} of ${collection.object_count} moved`;
  return {
    name: `collection-${number}`,
    title: `${isForeign ? 'Walk' : 'Collection'} ${number}`,
    summary: [first?.name, outcome].filter(Boolean).join(', '),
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
