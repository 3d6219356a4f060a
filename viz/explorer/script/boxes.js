// The parts of a collection's picture: columns of boxes made of rows, and arrows between rows.
import { absent } from './data.js';
import { classes, svg } from './dom.js';
import { about } from './values.js';

/** The middle of a row's two ends. @typedef {{left: number, right: number, y: number}} Anchor */

export const sceneWidth = 1000;
const rowHeight = 23;
const boxGap = 14;
const characterWidth = 7.3;

/** @param {string} text @param {number} room */
function cutTo(text, room) {
  const characters = [...text];
  const most = Math.floor(room / characterWidth);
  return characters.length <= most ? text : `${characters.slice(0, most - 1).join('')}…`;
}

export class Column {
  y = 44;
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
    const indent = margin ? 80 : 8;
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
export function arrowHeads(looks) {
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
 * Within a column, an arrow loops round the outer side.
 * @param {Anchor} from @param {Anchor} to @param {string} look @param {boolean} isNow
 */
export function arrowView(from, to, look, isNow) {
  let [start, end] = from.left < to.left ? [from.right, to.left] : [from.left, to.right];
  let bends = [(start + end) / 2, (start + end) / 2];
  if (from.left === to.left) {
    const isOnLeft = from.left < sceneWidth / 2;
    const reach = Math.min(54, 26 + Math.abs(to.y - from.y) / 10);
    start = end = isOnLeft ? from.left : from.right;
    bends = bends.map(() => (isOnLeft ? start - reach : start + reach));
  }
  return svg('path', {
    class: classes('arrow', look, isNow && 'bold'),
    d: `M${start},${from.y} C${bends[0]},${from.y} ${bends[1]},${to.y} ${end},${to.y}`,
    'marker-end': `url(#head-${look})`,
  });
}
