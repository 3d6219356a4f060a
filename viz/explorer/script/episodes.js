// The recorded run, cut into episodes and put into words.
//
// An episode is a part of the run that can be stepped through. It is either a collection, whose
// steps are the collector's own (read this root, copy that object), or the handshake before one
// (handshake.js), or the instructions round one (passages.js), or an incident (incidents.js).
/** @import {Collection, Frame, HeapObject, Root, Run, Site} from './recording.js' */
import { absent, counted, hex, wordSize } from './data.js';
import { handshakeEpisode } from './handshake.js';
import { incidentEpisodes } from './incidents.js';
import { passageEpisodes } from './passages.js';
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

/** @param {Collection} collection @param {Frame} group @param {string} roots */
function tellGroup({ frames, stacks }, group, roots) {
  switch (group.group) {
    case 'locals':
      return `Each thread has its own copy of a thread-local variable, and each copy counts: ${roots} here.`;
    case 'remembered':
      return `A minor collection doesn't search the old space. But the write barrier has noted each old field that was given a young object. That is the remembered set: ${roots}.`;
    case 'pinned':
      return `A pinned object is not copied, but what it points to may be. So its fields are roots: ${roots} here.`;
  }
  const isShadow = group.roots[0].base.place !== '';
  if (stacks.length > 1 || frames.some((other) => other.group && other !== group)) {
    return `The globals${isShadow ? ' and the rest of the shadow stack' : ''} hold ${roots}.`;
  }
  if (!isShadow) return `The stack is done. That leaves ${roots} outside it.`;
  return `The walk is done. That leaves ${roots} in the rest of the shadow stack, or outside the stack.`;
}

/** @param {Collection} collection @param {Frame} frame @param {Site | undefined} site */
function tellFrame(collection, frame, site) {
  const roots = frame.root_count === 0 ? 'no roots' : counted(frame.root_count, 'root');
  if (!site) return tellGroup(collection, frame, roots);
  const { title, thread, is_suspended: isSuspended } = collection.stacks[frame.stack];
  const stack = isSuspended ? 'a suspended stack' : `the stack of thread ${thread}`;
  const lookup = `${title ? `On ${stack}, the` : 'The'} walk reaches ${site.name}, whose call will return to \`${hex(site.address)}\`.`;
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
    if (root.target.serial !== 0) {
      return `Read ${base}. It points to ${root.inert}${withTag(root.base)}, which stays where it is. So the root is left alone${derived}.`;
    }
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
    return `Read ${base}. It points at a copy already.`;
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
  if (field.inert && field.serial !== 0)
    return `${lead} points to ${field.inert}${withTag(field)}, which stays where it is.`;
  if (field.inert)
    return `${lead} holds \`${field.text}\`, which is ${field.inert}. It is left alone.`;
  return `${lead} still points at the ${collection.extent === 'whole' ? 'old' : 'original of'} ${objectName(collection, field.serial)}${withTag(field)}.`;
}

/** @param {Collection} collection @param {number} stack @param {number} copies */
function tellSkip(collection, stack, copies) {
  const { title, left_out: stacks } = collection.stacks[stack];
  const rest = stacks > 0 ? title : counted(framesLeftOut(collection, stack), 'more frame');
  return `The walk goes on in the same way through ${rest}, left out here.${collection.is_foreign ? '' : ` The roots there have ${counted(copies, 'more object')} copied.`}`;
}

/** @param {Collection} collection @param {number} index @param {Site | undefined} site */
function tellStep(collection, index, site) {
  const { kind, owner, part } = collection.steps[index];
  const frame = collection.frames[owner];
  const object = collection.objects[owner];
  const field = `field at +${wordSize * part}`;
  switch (kind) {
    case 'frame':
      return tellFrame(collection, frame, site);
    case 'read':
      return tellRead(collection, frame.roots[part]);
    case 'rewrite':
      return tellRewrite(collection, frame.roots[part]);
    case 'skip':
      return tellSkip(collection, owner, part);
    case 'pin':
      return `Object #${collection.residents[owner].serial} ${collection.residents[owner].pin}. So it stays where it is, and no pointer to it changes.`;
    case 'copy':
      if (collection.is_foreign) {
        return `The program's \`move\` is given \`${object.data[0]}\`, and returns \`${object.data[1]}\`.`;
      }
      if (collection.extent === 'minor') {
        return `Promote object #${object.serial}: copy it to \`${hex(object.copy)}\`, in the old space. The original keeps that address, a forwarding pointer, so that any other pointer to it will find the same copy.`;
      }
      return `Copy object #${object.serial} to \`${hex(object.copy)}\`. The original keeps that address, a forwarding pointer, so that any other pointer to it will find the same copy.`;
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
  const { pinned_count: pinned, extent } = collection;
  const kept = `${counted(copies, 'object')} ${extent === 'minor' ? 'promoted' : 'moved'}${pinned > 0 ? `, ${pinned} pinned` : ''}`;
  const done = `Done: ${kept}, and ${objects - copies - pinned} left behind as garbage.`;
  if (extent === 'minor')
    return `${done} The nursery is empty again, and so is the remembered set.`;
  return `${done} The ${extent === 'major' ? 'former ' : ''}old space is given up${pinned > 0 ? ', but for what is pinned' : ''}, and the program resumes with the new addresses.`;
}

/** @param {Collection} collection */
function tellBeginning(collection) {
  const { number, cause, extent, object_count: count, outside_count: outside } = collection;
  if (collection.is_foreign) {
    return `Walk ${number} begins, because ${cause}. The heap is the program's own, so its objects are not known here. Each base will be given to the program's \`move\`.`;
  }
  const objects = counted(count - outside, 'object');
  if (extent === 'minor') {
    return `Collection ${number}, a minor one, begins because ${cause}. The nursery holds ${objects}; those that a root leads to will be promoted. The old space holds ${collection.old_count}, and nothing there will move or be freed.`;
  }
  const lead =
    extent === 'major'
      ? `Collection ${number}, a major one, follows a minor one that has emptied the nursery`
      : `Collection ${number} begins, because ${cause}`;
  const besides = outside > 0 ? `, and pinning has left ${outside} outside it` : '';
  return `${lead}. The old space holds ${objects}${besides}. The collector will copy those that the program can still reach${collection.pinned_count > 0 ? ', unless they are pinned' : ''}.`;
}

/**
 * The steps of the recording, between a first that begins it and a last that ends it.
 * @param {Run} run @param {Collection} collection @returns {Episode}
 */
function collectionEpisode(run, collection) {
  const { number, steps, frames, is_foreign: isForeign } = collection;
  const asker = collection.threads.find(({ place }) => place === 'asking')?.number;
  const innermost =
    frames.find(({ stack }) => asker && collection.stacks[stack]?.thread === asker) ?? frames[0];
  /** The frame that the walk is in. @param {number} count  Of the recorded steps that are done. */
  const siteAfter = (count) => {
    const walked = steps.slice(0, count).filter(({ kind }) => /frame|read|rewrite/.test(kind));
    // In the end, the program resumes where it stopped.
    if (count > steps.length || walked.length === 0) return run.sites[innermost?.site];
    const isScanning = steps.slice(0, count).some(({ kind }) => kind === 'scan');
    return isScanning || steps[count - 1].kind === 'skip'
      ? undefined
      : run.sites[frames[walked[walked.length - 1].owner].site];
  };
  // The innermost frames of a walk are the collector's own.
  const first =
    run.sites[(frames.find((frame) => isForeign && frame.root_count > 0) ?? innermost)?.site];
  const outcome = isForeign
    ? counted(collection.frame_count, 'frame')
    : `${collection.copy_count} of ${collection.object_count} ${collection.extent === 'minor' ? 'promoted' : 'moved'}`;
  return {
    name: `collection-${number}`,
    title: `${isForeign ? 'Walk' : 'Collection'} ${number}${collection.extent === 'whole' ? '' : `, ${collection.extent}`}`,
    summary: [first?.name, outcome].filter(Boolean).join(', '),
    time: number,
    interest: collection.interest,
    length: steps.length + 2,
    at(count) {
      const site = siteAfter(count);
      const step = steps[count - 1];
      let caption = tellBeginning(collection);
      if (count > 0) caption = step ? tellStep(collection, count - 1, site) : tellEnd(collection);
      return { caption, site, scene: sceneOf(run, collection, count) };
    },
  };
}

/** In the order in which they happened. @param {Run} run */
export const episodesOf = (run) =>
  [
    ...run.collections.map((collection) => collectionEpisode(run, collection)),
    ...run.collections
      .filter(({ threads }) => threads.length > 0)
      .map((collection) => handshakeEpisode(run, collection)),
    ...passageEpisodes(run),
    ...incidentEpisodes(run),
  ].sort((a, b) => a.time - b.time);
