// The parts of a collection's picture: columns of boxes made of rows, and arrows between rows.
import { absent } from './data.js';
import { classes, svg } from './dom.js';
import { about } from './names.js';

/** The middle of a row's two ends. @typedef {{left: number, right: number, y: number}} Anchor */

export const sceneWidth = 1000;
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

export class Column {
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
  if (start - end > sceneWidth / 4) {
    const climb = `M${start},${from.y} h-14 q-8,0 -8,-8 V${bridge + 8} q0,-8 -8,-8`;
    return `${climb} H${end + 30} q-8,0 -8,8 V${to.y - 8} q0,8 -8,8 H${end}`;
  }
  const middle = (start + end) / 2;
  return `M${start},${from.y} C${middle},${from.y} ${middle},${to.y} ${end},${to.y}`;
}

/** @param {Anchor} from @param {Anchor} to @param {string} look @param {boolean} isNow */
export function arrowView(from, to, look, isNow) {
  return svg('path', {
    class: classes('arrow', look, isNow && 'bold'),
    d: route(from, to),
    'marker-end': `url(#head-${look})`,
  });
}
