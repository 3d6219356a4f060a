// The picture of a collection in progress. The stack stands between the two spaces, so that each
// root's arrow swings from left to right as it is rewritten. Addresses grow downward throughout.
/** @import {Collection, CollectionStep, Culprit, Frame, HeapObject, SiteLocation, Root, Run, Site} from './types.js' */
import { arrowHeads, arrowView, Column, sceneWidth } from './boxes.js';
import { absent, wordSize } from './data.js';
import { classes, html, svg } from './dom.js';
import { marked, note } from './names.js';
import { clamp } from './numbers.js';
import { counted, hex } from './spelling.js';

/**
 * @typedef {import('./boxes.js').Anchor} Anchor
 * @typedef {{from: Anchor, base: number, address: number, look: string, isNow: boolean}} Pointer
 * @typedef {{culprit: Culprit, pointer: number}} Stale
 */

/** @param {Root} root @param {Site | undefined} site @param {number} location @returns {SiteLocation} */
export function placeOf(root, site, location) {
  const place = site?.locations[location] ?? {
    place: hex(root.base_slot),
    name: root.kind === 'payload' ? 'the payload' : 'the global',
    value: absent,
    is_deopt: false,
  };
  return root.lane ? { ...place, name: `${place.name}[${root.lane}]` } : place;
}

class Scene {
  /** @type {Pointer[]} */
  pointers = [];
  /** The rows of each object, its header first. @type {Map<number, Anchor[]>} */
  targets = new Map();
  oldSpace = new Column(50, 225, 'Old space');
  stack = new Column(340, 320, 'Stack, innermost frame first');
  newSpace = new Column(725, 225, 'New space');

  /** @param {Run} run @param {Collection} collection @param {number} count @param {Stale} [stale] */
  constructor(run, collection, count, stale) {
    this.run = run;
    this.collection = collection;
    this.stale = stale;
    this.done = collection.steps.slice(0, count);
    /** @type {CollectionStep | undefined} */
    this.now = collection.steps[count - 1];
    this.isOver = collection.is_finished && count > collection.steps.length;
  }

  /** Whether that step has been taken. @param {string} kind @param {number} owner */
  has(kind, owner, part = 0) {
    return this.done.some(
      (step) => step.kind === kind && step.owner === owner && step.part === part,
    );
  }

  /** Whether it is the latest. @param {string} kind @param {number} owner */
  isAt(kind, owner, part = 0) {
    return this.now?.kind === kind && this.now.owner === owner && this.now.part === part;
  }

  /** @param {HeapObject} object @param {number} index @param {'old' | 'new'} space */
  addObject(object, index, space) {
    const isCopy = space === 'new';
    const column = isCopy ? this.newSpace : this.oldSpace;
    const hasMoved = !isCopy && this.has('copy', index);
    const isDead = hasMoved || (!isCopy && this.isOver);
    const address = isCopy ? object.copy : object.address;
    column.open(classes(isDead && 'dead', this.isAt('copy', index) && 'now'));
    const fate = hasMoved ? ' moved' : isDead ? ' garbage' : '';
    const rows = [
      column.row({ look: 'heading', label: `#${object.serial}${fate}`, content: hex(address) }),
    ];
    object.fields.forEach((before, field) => {
      const isScanned = isCopy && this.has('scan', index, field);
      const isNow = isCopy && this.isAt('scan', index, field);
      const to = isScanned ? object.new_fields[field] : before;
      const look = to === 0 || isDead ? 'plain' : 'base';
      const from = column.row({ look, margin: `+${wordSize * field}`, content: hex(to), isNow });
      rows.push(from);
      if (!isDead) this.pointers.push({ from, base: to, address: to, look: 'field', isNow });
    });
    for (const content of object.data) {
      rows.push(column.row({ margin: `+${wordSize * (rows.length - 1)}`, content }));
    }
    const missing = object.word_count - (rows.length - 1);
    if (missing > 0) column.row({ margin: counted(missing, 'more word') });
    column.close();
    this.targets.set(address, rows);
  }

  /** Several pairs may share a slot. @param {Frame} frame @param {number} index */
  slotsOf(frame, index) {
    /** @type {Map<number, {place: SiteLocation, base: number, address: number, look: string, isNow: boolean}>} */
    const slots = new Map();
    frame.roots.forEach((root, part) => {
      const isNew = this.has('rewrite', index, part);
      const isNow = this.isAt('read', index, part) || this.isAt('rewrite', index, part);
      const base = isNew ? root.new_base : root.base;
      /** @param {number} slot @param {number} location @param {number} address @param {string} look */
      const add = (slot, location, address, look) => {
        const place = placeOf(root, this.run.sites[frame.site], location);
        const known = slots.get(slot) ?? { place, base, address, look, isNow };
        slots.set(slot, { ...known, ...(isNew && { base, address }), isNow: isNow || known.isNow });
      };
      add(root.base_slot, root.base_location, base, 'base');
      add(
        root.derived_slot,
        root.derived_location,
        isNew ? root.new_derived : root.derived,
        'derived',
      );
    });
    return [...slots].sort(([a], [b]) => a - b).map(([, slot]) => slot);
  }

  /** @param {Frame} frame @param {number} index */
  addFrame(frame, index) {
    const { stack } = this;
    const site = this.run.sites[frame.site];
    const isVisited = this.has('frame', index);
    stack.open('', site?.function);
    stack.row({
      look: 'heading',
      label: site?.name ?? 'Globals',
      content: site?.line ? `${site.mark} line ${site.line}` : '',
    });
    if (site) {
      const record = site.record === absent ? 'no record' : `record ${site.record}`;
      const look = isVisited ? 'safepoint' : 'plain';
      stack.row({
        look,
        margin: 'return',
        label: isVisited ? record : '',
        content: hex(site.address),
        isNow: this.isAt('frame', index),
      });
    }
    for (const { place, base, address, look, isNow } of this.slotsOf(frame, index)) {
      const margin = site ? place.place : '';
      const from = stack.row({
        look,
        margin,
        label: marked(place.name, look),
        content: hex(address),
        value: place.value,
        isNow,
      });
      this.pointers.push({ from, base, address, look, isNow });
    }
    const missing = frame.root_count - frame.roots.length;
    if (missing > 0) stack.row({ margin: counted(missing, 'more root') });
    // In a recursion, several frames have the same site. The stale pointer goes in the innermost.
    const holder = this.collection.frames.find(({ site }) => site === this.stale?.culprit.site);
    if (this.stale && frame === holder) this.addStale(this.stale);
    stack.close();
  }

  /** @param {Stale} stale */
  addStale({ culprit, pointer }) {
    const label = marked(culprit.name, 'fault');
    const from = this.stack.row({
      look: 'fault',
      margin: culprit.place,
      label,
      content: 'not a root',
      value: culprit.value,
      isNow: true,
    });
    const object = this.collection.objects.find(
      ({ address, word_count: words }) =>
        pointer >= address && pointer < address + wordSize * words,
    );
    if (!object) return;
    const base = object.address;
    this.pointers.push({ from, base, address: pointer, look: 'fault', isNow: true });
  }

  /** A derived pointer's arrow ends at the word that it points to. @param {Pointer} pointer */
  arrow({ from, base, address, look, isNow }) {
    const rows = this.targets.get(base);
    if (!rows) return undefined;
    const word = Math.floor((address - base) / wordSize);
    const row = address === base ? 0 : clamp(1 + word, 0, rows.length - 1);
    return arrowView(from, rows[row], look, isNow);
  }

  draw() {
    const { objects, frames } = this.collection;
    const inAddressOrder = [...objects.entries()].sort(([, a], [, b]) => a.address - b.address);
    for (const [index, object] of inAddressOrder) this.addObject(object, index, 'old');
    for (const [index, object] of objects.entries()) {
      if (this.has('copy', index)) this.addObject(object, index, 'new');
    }
    frames.forEach((frame, index) => this.addFrame(frame, index));

    const columns = [this.oldSpace, this.stack, this.newSpace];
    const height = Math.max(140, ...columns.map(({ y }) => y));
    return svg(
      'svg',
      { class: 'scene', viewBox: `0 0 ${sceneWidth} ${height + 8}` },
      arrowHeads(['base', 'derived', 'field', 'fault']),
      this.oldSpace.backdrop(height),
      this.newSpace.backdrop(height),
      ...this.pointers.map((pointer) => this.arrow(pointer)),
      ...columns.map(({ element }) => element),
    );
  }
}

/**
 * @param {Run} run @param {Collection} collection @param {number} count  Of the steps that are done.
 * @param {Stale} [stale]  A pointer that the collector was not told of.
 */
export function sceneOf(run, collection, count, stale) {
  const frames =
    collection.frame_count - collection.frames.filter(({ site }) => site !== absent).length;
  const objects = collection.object_count - collection.objects.length;
  const missing = [
    frames > 0 && counted(frames, 'frame'),
    objects > 0 && counted(objects, 'object'),
  ].filter(Boolean);
  return html(
    'div',
    {},
    missing.length > 0 &&
      note(
        `Left out: ${missing.join(' and ')}. \`rootwalk run --gc-stress --gc-log\` lists them all.`,
      ),
    new Scene(run, collection, count, stale).draw(),
  );
}
