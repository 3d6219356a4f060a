// One recorded collection as an episode: what has happened by each step, and how to say it.
/** @import {Collection, CollectionStep, Episode, Frame, Root, Run, Site} from './types.js' */
import { absent, wordSize } from './data.js';
import { placeOf, sceneOf } from './scene.js';
import { counted, hex } from './spelling.js';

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
export function collectionEpisode(run, collection) {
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
