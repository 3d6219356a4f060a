// A picture that can be panned and zoomed. Panning is scrolling, so the wheel and a finger work as
// they do anywhere. The zoom belongs to the pane, so it outlasts the picture.
/** @import {Func} from './data.js' */
/** @import {Side} from './state.js' */
import { clamp, playground } from './data.js';
import { html, iconButton } from './dom.js';
import { linkNames } from './follow.js';
import { glide, go, state } from './state.js';

const zoomFactor = 1.25;
export const smallestFit = 1.1; // A picture's text is then as large as a listing's.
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

/** @param {HTMLElement} viewport @param {DOMRect} size  The picture's. @param {string} zoom */
function scaleFor(viewport, { width, height }, zoom) {
  if (Number(zoom)) return clamp(Number(zoom), smallestScale, largestScale);
  const scrollbar = 12;
  const all = Math.min((viewport.offsetWidth - scrollbar) / width, viewport.offsetHeight / height);
  const largest = largestFit * parseFloat(getComputedStyle(document.body).fontSize);
  const smallest = playground.layOut ? 0.8 * smallestFit : smallestFit; // The editor takes room.
  return clamp(all / 1.01, zoom === 'all' ? smallestScale / 10 : smallest, largest);
}

/** For each side, brings its picture to the state's zoom. @type {Partial<Record<Side, () => void>>} */
export const showZoom = {};

/** @param {Side} side @param {Func} func @param {string} text  SVG, as Graphviz laid it out. */
export function pictureView(side, func, text) {
  const parsed = new DOMParser().parseFromString(text, 'image/svg+xml');
  const picture = /** @type {SVGSVGElement} */ (parsed.querySelector('svg'));
  linkNames(picture, func);
  const size = picture.viewBox.baseVal;
  const traits = { id: `${side}-picture`, class: 'viewport follows picture', tabindex: 0 };
  const viewport = html('div', traits, picture);
  const key = /** @type {const} */ (`${side}Zoom`);
  let scale = 1;

  /** Keeps the point (x, y) of the viewport still. @param {number} next */
  const zoomTo = (next, x = 0, y = 0) => {
    const growth = next / scale;
    const [left, top] = [viewport.scrollLeft + x, viewport.scrollTop + y];
    scale = next;
    picture.setAttribute('width', `${size.width * scale}`);
    picture.setAttribute('height', `${size.height * scale}`);
    viewport.scrollTo(left * growth - x, top * growth - y);
  };
  /** Gives the change to the state. @param {number} factor */
  const zoomBy = (factor, x = viewport.clientWidth / 2, y = viewport.clientHeight / 2) => {
    zoomTo(Number(clamp(scale * factor, smallestScale, largestScale).toPrecision(3)), x, y);
    return { [key]: `${scale}` };
  };
  const fit = iconButton(`${side}-all`, 'Fit', 'Show it all, or go back (0)', () =>
    go({ [key]: state[key] === 'all' ? '' : 'all' }),
  );
  const update = () => {
    fit.ariaPressed = String(state[key] === 'all');
    if (viewport.offsetWidth > 0) zoomTo(scaleFor(viewport, size, state[key]));
  };
  showZoom[side] = update;
  new ResizeObserver(() => requestAnimationFrame(update)).observe(viewport);

  panByDragging(viewport);
  viewport.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, top } = viewport.getBoundingClientRect();
    const factor = zoomFactor ** clamp(-event.deltaY / 50, -1, 1);
    glide(zoomBy(factor, event.clientX - left, event.clientY - top));
  };
  const controls = html(
    'div',
    { class: 'zoom' },
    iconButton(`${side}-out`, '−', 'Zoom out (-)', () => go(zoomBy(1 / zoomFactor))),
    fit,
    iconButton(`${side}-in`, '+', 'Zoom in (+)', () => go(zoomBy(zoomFactor))),
  );
  return html('div', { class: 'canvas' }, viewport, controls);
}
