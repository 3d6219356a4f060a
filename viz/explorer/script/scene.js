// The picture of a collection in progress. It has three columns of boxes: the old space, the stack
// and the new space. The stack stands in the middle, so that each root's arrow swings from left to
// right as the root is rewritten. Addresses grow downward in every column.
//
// In a minor collection the two spaces are the nursery and the old space. Several stacks stand one
// below another, and under them the roots that are in no frame.
/** @import {Collection, CollectionStep, Frame, HeapObject, Holder, RootWord, Run} from './recording.js' */
import { absent, command, counted, hex, wordSize } from './data.js';
import { classes, html, svg } from './dom.js';
import { about, marked, note } from './follow.js';
import { framesLeftOut, isBadBase, spacesOf } from './recording.js';

/** The middle of a row's two ends. @typedef {{left: number, right: number, y: number}} Anchor */

const sceneWidth = 1000;
const rowHeight = 23;
const boxGap = 14;
const bridge = 40; // The height at which arrows cross the stack.
const characterWidth = 7.3;

/** @param {string} text @param {number} room */
function cutTo(text, room) {
  const characters = [...text];
  const most = Math.floor(room / characterWidth);
  return characters.length <= most ? text : `${characters.slice(0, most - 1).join('')}…`;
}

class Column {
  y = bridge + 12;
  box = svg('g');
  boxTop = 0;

  /** @param {number} x @param {number} width @param {string} title */
  constructor(x, width, title) {
    this.x = x;
    this.width = width;
    this.element = svg('g', {}, svg('text', { class: 'title', x: x + width / 2, y: 28 }, title));
  }

  /** @param {string} kind @param {number} [func]  The one whose values are in the box. */
  open(kind, func = absent) {
    this.box = svg('g', { class: classes('box', kind), 'data-f': func });
    this.boxTop = this.y;
  }

  /**
   * From left to right, a row has a quiet margin, a label, and its content.
   * @param {{look?: string, margin?: string, label?: string, content?: string, value?: number, isNow?: boolean}} row
   * @returns {Anchor}
   */
  row({ look = 'plain', margin = '', label = '', content = '', value = absent, isNow = false }) {
    const { x, y, width } = this;
    const indent = margin ? Math.max(80, 14 + characterWidth * margin.length) : 8;
    const room = width - indent - 12 - characterWidth * content.length;
    const baseline = y + 16;
    // Only the last digits of an address tell it from its neighbours.
    const [, head, tail] = /^(0x\w{4,})(\w{4})$/.exec(content) ?? ['', '', content];
    this.box.append(
      svg(
        'g',
        { class: classes('row', look, isNow && 'now'), 'data-v': about(value) },
        svg('rect', { x: x + 0.5, y: y + 0.5, width: width - 1, height: rowHeight - 1 }),
        svg('text', { class: 'faint', x: x + 8, y: baseline }, margin),
        svg('text', { class: 'label', x: x + indent, y: baseline }, cutTo(label, room)),
        svg(
          'text',
          { class: 'content', x: x + width - 8, y: baseline },
          svg('tspan', { class: 'faint' }, head),
          tail,
        ),
      ),
    );
    this.y += rowHeight;
    return { left: x, right: x + width, y: y + rowHeight / 2 };
  }

  /** A row that says more of the word above it. @param {string} tag @param {string} inert */
  remark(tag, inert) {
    const text = tag ? `tag ${tag}` : inert.replace(/^the /, '');
    if (text) this.row({ look: 'muted', content: cutTo(text, this.width - 16) });
  }

  /** @param {string} text */
  subtitle(text) {
    this.element.append(
      svg('text', { class: 'title', x: this.x + this.width / 2, y: this.y + 12 }, text),
    );
    this.y += rowHeight;
  }

  close() {
    const { x, width, boxTop: y } = this;
    this.box.prepend(svg('rect', { class: 'outline', x, y, width, height: this.y - y, rx: 1 }));
    this.element.append(this.box);
    this.y += boxGap;
  }

  /** @param {number} height */
  backdrop(height) {
    const x = this.x < sceneWidth / 2 ? this.x - 44 : this.x - 14;
    return svg('rect', {
      class: 'backdrop',
      x,
      y: 6,
      width: this.width + 58,
      height: height - 4,
      rx: 10,
    });
  }
}

/** @param {string[]} looks */
function arrowHeads(looks) {
  const size = { markerWidth: 9, markerHeight: 8, refX: 8, refY: 4, markerUnits: 'userSpaceOnUse' };
  const heads = looks.map((look) =>
    svg(
      'marker',
      { id: `head-${look}`, class: look, orient: 'auto', ...size },
      svg('path', { d: 'M0,0 L9,4 L0,8 z' }),
    ),
  );
  return svg('defs', {}, ...heads);
}

/**
 * Within a column, an arrow loops round the outer side. From one space to the other, it goes over
 * the top of the stack.
 * @param {Anchor} from @param {Anchor} to
 */
function route(from, to) {
  if (from.left === to.left) {
    const reach = Math.min(54, 26 + Math.abs(to.y - from.y) / 10);
    const [x, bend] = from.left < sceneWidth / 2 ? [from.left, -reach] : [from.right, reach];
    return `M${x},${from.y} C${x + bend},${from.y} ${x + bend},${to.y} ${x},${to.y}`;
  }
  const [start, end] = from.left < to.left ? [from.right, to.left] : [from.left, to.right];
  if (Math.abs(start - end) > sceneWidth / 4) {
    const turn = 8 * Math.sign(end - start);
    const climb = `M${start},${from.y} h${1.75 * turn} q${turn},0 ${turn},-8 V${bridge + 8} q0,-8 ${turn},-8`;
    return `${climb} H${end - 3.75 * turn} q${turn},0 ${turn},8 V${to.y - 8} q0,8 ${turn},8 H${end}`;
  }
  const middle = (start + end) / 2;
  return `M${start},${from.y} C${middle},${from.y} ${middle},${to.y} ${end},${to.y}`;
}

/** @param {Anchor} from @param {Anchor} to @param {string} look @param {boolean} isNow */
function arrowView(from, to, look, isNow) {
  return svg('path', {
    class: classes('arrow', look, isNow && 'bold'),
    d: route(from, to),
    'marker-end': `url(#head-${look})`,
  });
}

// The collection, as it stands after some of its steps.

/**
 * @typedef {{from: Anchor, base: number, address: number, look: string, isNow: boolean,
 *            isNew?: boolean}} Pointer
 */

/** @type {Record<string, string | undefined>} */
const groupTitles = {
  locals: 'Thread-local variables',
  remembered: 'Remembered set',
  pinned: 'Fields of pinned objects',
};

class Scene {
  /** @type {Pointer[]} */
  pointers = [];
  /** The rows of each object, its header first. @type {Map<number, {rows: Anchor[], size: number}>} */
  targets = new Map();
  /** The same for what `move` returned, which may be what it was given. @type {Scene['targets']} */
  answers = new Map();

  /** @param {Run} run @param {Collection} collection @param {number} count @param {Holder} [stale] */
  constructor(run, collection, count, stale) {
    this.run = run;
    this.collection = collection;
    this.stale = stale;
    const [from, to] = spacesOf(collection);
    this.oldSpace = new Column(50, 205, from);
    this.stack = new Column(
      310,
      380,
      `Stack${collection.stacks.length > 1 ? 's' : ''}, innermost frame first`,
    );
    this.newSpace = new Column(745, 205, to);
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
    if (this.collection.is_foreign) return this.addAddress(object, index, column, isCopy);
    const hasMoved = !isCopy && this.has('copy', index);
    const isDead = hasMoved || (!isCopy && this.isOver);
    const address = isCopy ? object.copy : object.address;
    column.open(classes(isDead && 'dead', this.isAt('copy', index) && 'now'));
    const fate = hasMoved ? ' moved' : isDead ? ' garbage' : '';
    this.addRows(column, object, address, fate, (field) => ({
      isNow: isCopy && (this.isAt('scan', index, field) || this.isAt('update', index, field)),
      isNew: isCopy && this.has('update', index, field),
      isDead,
    }));
  }

  /** It stays where it is, and its fields change as roots. @param {HeapObject} object @param {number} index */
  addResident(object, index) {
    const column = object.pin ? this.oldSpace : this.newSpace;
    column.open(classes(this.isAt('pin', index) && 'now'));
    this.addRows(column, object, object.address, object.pin ? ' pinned' : ' old', (field) => {
      /** @param {CollectionStep | undefined} step @param {RegExp} kinds */
      const touches = (step, kinds) =>
        step !== undefined &&
        kinds.test(step.kind) &&
        this.collection.frames[step.owner].roots[step.part].base.address ===
          object.address + wordSize * field;
      const isNew = this.isOver || this.done.some((step) => touches(step, /rewrite/));
      return { isNow: touches(this.now, /read|rewrite/), isNew, isDead: false };
    });
  }

  /**
   * Fills the box that is open, and closes it.
   * @param {Column} column @param {HeapObject} object @param {number} address @param {string} fate
   * @param {(field: number) => {isNow: boolean, isNew: boolean, isDead: boolean}} stateOf
   */
  addRows(column, object, address, fate, stateOf) {
    const rows = [
      column.row({ look: 'heading', label: `#${object.serial}${fate}`, content: hex(address) }),
    ];
    if (object.is_outside && address === object.address) column.remark('', 'outside, once pinned');
    object.fields.forEach(({ before, after, tag, inert, text }, field) => {
      const { isNow, isNew, isDead } = stateOf(field);
      const to = isNew ? after : before;
      const look = to === 0 || isDead ? 'plain' : 'base';
      const from = column.row({
        look,
        margin: `+${wordSize * field}`,
        content: text || hex(to),
        isNow,
      });
      column.remark(tag, inert);
      rows.push(from);
      if (!isDead) this.pointers.push({ from, base: to, address: to, look: 'field', isNow });
    });
    for (const content of object.data) {
      rows.push(column.row({ margin: `+${wordSize * (rows.length - 1)}`, content }));
    }
    const missing = object.word_count - (rows.length - 1);
    if (missing > 0) rows.push(column.row({ margin: counted(missing, 'more word') }));
    column.close();
    this.targets.set(address, { rows, size: wordSize * object.word_count });
  }

  /**
   * All that is known of an object on the program's own heap.
   * @param {HeapObject} object @param {number} index @param {Column} column @param {boolean} isCopy
   */
  addAddress({ address, copy, data }, index, column, isCopy) {
    column.open(classes(this.isAt('copy', index) && 'now'));
    const row = column.row({ look: 'heading', content: data[Number(isCopy)] });
    column.close();
    (isCopy ? this.answers : this.targets).set(isCopy ? copy : address, {
      rows: [row],
      size: Infinity,
    });
  }

  /** Several pairs may share a slot. @param {Frame} frame @param {number} index */
  slotsOf(frame, index) {
    /** @type {Map<number, Omit<Pointer, 'from'> & {word: RootWord, inert: string}>} */
    const slots = new Map();
    frame.roots.forEach((root, part) => {
      const isNew = this.has('rewrite', index, part);
      const isNow = this.isAt('read', index, part) || this.isAt('rewrite', index, part);
      const base = isNew ? root.base.after : root.target.object;
      /** @param {RootWord} word @param {string} look */
      const add = (word, look) => {
        const address = isNew ? word.after : word.before;
        const inert = word === root.base ? root.inert : '';
        const known = slots.get(word.address) ?? { word, inert, base, address, look, isNow };
        slots.set(word.address, {
          ...known,
          ...(isNew && { base, address, isNew }),
          isNow: isNow || known.isNow,
        });
      };
      const isFault = isBadBase(root) && root.base.after === 0;
      const isPlain = root.inert && root.target.serial === 0;
      add(root.base, isPlain ? 'plain' : isFault ? 'fault' : 'base');
      add(root.derived, isPlain ? 'plain' : 'derived');
    });
    return [...slots].sort(([a], [b]) => a - b).map(([, slot]) => slot);
  }

  /** @param {Frame} frame @param {number} index */
  addFrame(frame, index) {
    const { stack } = this;
    const site = this.run.sites[frame.site];
    const isVisited = this.has('frame', index);
    stack.open('', site?.function);
    const others = frame.roots[0]?.base.place ? 'Other roots' : 'Globals';
    const label = site?.name ?? groupTitles[frame.group] ?? others;
    stack.row({
      look: 'heading',
      label,
      content: site?.mark,
      isNow: !site && this.isAt('frame', index),
    });
    if (site?.where) stack.row({ look: 'muted', label: site.where });
    if (site) {
      const none = frame.has_shadow_entry ? 'shadow stack' : 'no record';
      const record = site.record === absent ? none : `record ${site.record}`;
      const look = isVisited ? 'safepoint' : 'plain';
      stack.row({
        look,
        margin: 'return',
        label: isVisited ? record : '',
        content: hex(site.address),
        isNow: this.isAt('frame', index),
      });
    }
    for (const { word, inert, base, address, look, isNow, isNew } of this.slotsOf(frame, index)) {
      const label = marked(
        frame.group in groupTitles
          ? word.name.replace(/the (old |pinned )object |^the thread-local /, '')
          : word.name,
        look,
      );
      const from = stack.row({
        look,
        margin: word.place,
        label,
        content: isNew ? word.after_text : word.before_text,
        value: word.value,
        isNow,
      });
      stack.remark(word.tag, inert);
      if (look !== 'plain') this.pointers.push({ from, base, address, look, isNow, isNew });
    }
    const missing = frame.root_count - frame.roots.length;
    if (missing > 0) stack.row({ margin: counted(missing, 'more root') });
    if (site && this.stale?.leftover.depth === frame.depth) this.addStale(this.stale);
    stack.close();
  }

  /** @param {number} index */
  addStack(index) {
    const { stack, stale, collection } = this;
    const { title, left_out: isLeftOut } = collection.stacks[index];
    if (title) stack.subtitle(title);
    collection.frames.forEach(
      (frame, place) => frame.stack === index && this.addFrame(frame, place),
    );
    const count = framesLeftOut(collection, index);
    if (count === 0) return;
    const end = collection.stacks
      .slice(0, index + 1)
      .reduce((sum, each) => sum + each.frame_count, 0);
    const isHere = stale && stale.leftover.depth >= end - count && stale.leftover.depth < end;
    stack.open('', isHere ? this.run.sites[stale.leftover.site].function : absent);
    const label = `${counted(count, isLeftOut ? 'frame' : 'more frame')}, left out`;
    stack.row({
      look: 'muted',
      label,
      isNow: this.now?.kind === 'skip' && this.now.owner === index,
    });
    if (isHere) this.addStale(stale);
    stack.close();
  }

  /** @param {Holder} holder */
  addStale({ location, leftover: { pointer }, listed_place: listed }) {
    const from = this.stack.row({
      look: 'fault',
      margin: location.place,
      label: marked(location.name, 'fault'),
      content: listed ? 'old copy' : 'not a root',
      value: location.value,
      isNow: true,
    });
    const object = this.collection.objects.find(
      ({ address, word_count: words }) =>
        pointer >= address && pointer <= address + wordSize * words,
    );
    if (object)
      this.pointers.push({
        from,
        base: object.address,
        address: pointer,
        look: 'fault',
        isNow: true,
      });
  }

  /**
   * A derived pointer's arrow ends at the word that it points to. If that is past the object's end,
   * or before its start, it ends just outside the box.
   * @param {Pointer} pointer
   */
  arrow({ from, base, address, look, isNow, isNew }) {
    const target = (isNew && this.collection.is_foreign ? this.answers : this.targets).get(base);
    if (!target) return undefined;
    const { rows, size } = target;
    const offset = address - base;
    const word = Math.min(1 + Math.floor(offset / wordSize), rows.length - 1);
    const row = rows[offset <= 0 ? 0 : word];
    const outside = offset < 0 ? -1 : Number(offset > 0 && offset >= size);
    return arrowView(
      from,
      { ...row, y: row.y + (outside * (rowHeight + boxGap)) / 2 },
      look,
      isNow,
    );
  }

  draw() {
    const { objects, residents, stacks, frames } = this.collection;
    for (const object of [...objects, ...residents].sort((a, b) => a.address - b.address)) {
      if (residents.includes(object)) this.addResident(object, residents.indexOf(object));
      else this.addObject(object, objects.indexOf(object), 'old');
    }
    for (const [index, object] of objects.entries()) {
      if (this.has('copy', index)) this.addObject(object, index, 'new');
    }
    for (const index of stacks.keys()) this.addStack(index);
    if (stacks.length > 1 && frames.some(({ group }) => group)) this.stack.subtitle('In no frame');
    frames.forEach((frame, index) => frame.group && this.addFrame(frame, index));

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
 * @param {Holder} [stale]  A pointer that the collector was not told of.
 */
export function sceneOf(run, collection, count, stale) {
  const frames = collection.frame_count - collection.frames.filter(({ group }) => !group).length;
  // A minor collection can't free an object that pinning has left outside the nursery.
  const isMinor = collection.extent === 'minor';
  const residents = collection.residents.filter((object) => !object.is_outside || !isMinor);
  const drawnOld = isMinor ? residents.filter((object) => !object.pin).length : 0;
  const drawn = collection.objects.length + residents.length - drawnOld;
  const objects = collection.object_count - drawn;
  const old = collection.old_count - drawnOld;
  const missing = [
    frames > 0 && counted(frames, 'frame'),
    objects > 0 && counted(objects, 'object'),
  ].filter(Boolean);
  return html(
    'div',
    {},
    missing.length > 0 &&
      note(
        `Left out: ${missing.join(' and ')}. ${command('run', { 'gc-log': true })} lists them all.`,
      ),
    old > 0 && note(`The old space has ${counted(old, 'object')} that the picture doesn't show.`),
    new Scene(run, collection, count, stale).draw(),
  );
}
