// A picture that can be panned and zoomed. Panning is scrolling, so the keyboard, the wheel and a
// finger all work as they do anywhere.
/** @import {Func} from './types.js' */
import { html, iconButton } from './dom.js';
import { linkNames } from './names.js';
import { clamp } from './numbers.js';

const zoomFactor = 1.25;
const smallestFit = 0.9; // Any smaller, and the text can't be read.
const largestFit = 0.1; // For each pixel of the page's own text.
const smallestScale = 0.1;
const largestScale = 6;
const longestClick = 4; // In pixels. A press that moves further is a drag.

/** @param {HTMLElement} viewport */
function panByDragging(viewport) {
  let distance = 0;
  viewport.onpointerdown = () => (distance = 0);
  viewport.onpointermove = (event) => {
    if (event.buttons !== 1 || event.pointerType !== 'mouse') return;
    distance += Math.hypot(event.movementX, event.movementY);
    viewport.scrollBy(-event.movementX, -event.movementY);
  };
  viewport.onclick = (event) => {
    if (distance > longestClick) event.stopPropagation();
  };
}

/** @param {string} id @param {Func} func @param {string} text  SVG, as Graphviz laid it out. */
export function pictureView(id, func, text) {
  const parsed = new DOMParser().parseFromString(text, 'image/svg+xml');
  const picture = /** @type {SVGSVGElement} */ (parsed.querySelector('svg'));
  linkNames(picture, func);
  const { width, height } = picture.viewBox.baseVal;
  const viewport = html('div', { class: 'viewport follows picture', tabindex: 0 }, picture);
  let scale = 1;
  let isFitted = true;

  /** Keeps the point (x, y) of the viewport still. @param {number} next */
  const zoomTo = (next, x = viewport.clientWidth / 2, y = 0) => {
    const growth = next / scale;
    const [left, top] = [viewport.scrollLeft + x, viewport.scrollTop + y];
    scale = next;
    picture.setAttribute('width', `${width * scale}`);
    picture.setAttribute('height', `${height * scale}`);
    viewport.scrollTo(left * growth - x, top * growth - y);
  };
  /** @param {number} factor */
  const zoomBy = (factor, x = viewport.clientWidth / 2, y = viewport.clientHeight / 2) => {
    isFitted = false;
    zoomTo(clamp(scale * factor, smallestScale, largestScale), x, y);
  };
  const fitWidth = () =>
    zoomTo(
      clamp(
        (viewport.clientWidth - 1) / width,
        smallestFit,
        largestFit * parseFloat(getComputedStyle(document.body).fontSize),
      ),
      0,
    );
  const showAll = () =>
    zoomBy(Math.min(viewport.offsetWidth / width, viewport.offsetHeight / height) / scale / 1.01);

  new ResizeObserver(() => isFitted && requestAnimationFrame(fitWidth)).observe(viewport);
  queueMicrotask(fitWidth); // By then it is in the page, and has a size.
  panByDragging(viewport);
  viewport.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, top } = viewport.getBoundingClientRect();
    zoomBy(
      zoomFactor ** clamp(-event.deltaY / 50, -1, 1),
      event.clientX - left,
      event.clientY - top,
    );
  };
  const controls = html(
    'div',
    { class: 'zoom' },
    iconButton(`${id}-out`, '−', 'Zoom out (-)', () => zoomBy(1 / zoomFactor)),
    iconButton(`${id}-all`, 'Fit', 'Show it all (0)', showAll),
    iconButton(`${id}-in`, '+', 'Zoom in (+)', () => zoomBy(zoomFactor)),
  );
  return html('div', { class: 'canvas' }, viewport, controls);
}
