// Outlines for what is lit in a picture. Its cells are lit one by one, but a row or a bar of them
// reads better as one thing.
import { svg } from './dom.js';

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/** @param {Box} a @param {Box} b */
function areInLine(a, b) {
  /** @param {number} x @param {number} y */
  const near = (x, y, distance = 4) => Math.abs(x - y) <= distance;
  const inRow = near(a.top, b.top) && near(a.bottom, b.bottom) && near(a.right, b.left, 24);
  return inRow || (near(a.left, b.left) && near(a.right, b.right) && near(a.bottom, b.top));
}

/** @param {SVGSVGElement} picture @param {string} kind  The class of the cells. */
export function addHalos(picture, kind) {
  const cells = /** @type {SVGGElement[]} */ ([
    ...picture.querySelectorAll(`g.${kind}:not(:has(path))`),
  ]);
  /** @type {Box[]} */
  const boxes = [];
  for (const cell of cells) {
    const { x, y, width, height } = cell.getBBox();
    const box = { left: x, top: y, right: x + width, bottom: y + height };
    const before = boxes.find((other) => areInLine(other, box));
    if (before) Object.assign(before, { right: box.right, bottom: box.bottom });
    else if (width > 0) boxes.push(box);
  }
  for (const { left, top, right, bottom } of boxes) {
    const size = { x: left - 1, y: top - 1, width: right - left + 2, height: bottom - top + 2 };
    (picture.querySelector('.graph') ?? picture).append(
      svg('rect', { class: `halo around-${kind}`, rx: 3, ...size }),
    );
  }
}
