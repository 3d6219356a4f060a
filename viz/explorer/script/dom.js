// Making elements and controls. Text only ever becomes text nodes, so no name from the input can
// turn into markup.

/**
 * @typedef {Node | string | false | undefined} Child
 * @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Traits
 */

/** @template {Element} T @param {T} element @param {Traits} traits @param {Child[]} children */
function furnish(element, traits, children) {
  for (const [name, value] of Object.entries(traits)) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Traits} traits @param {Child[]} children
 */
export const html = (tag, traits = {}, ...children) =>
  furnish(document.createElement(tag), traits, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Traits} traits @param {Child[]} children
 */
export const svg = (tag, traits = {}, ...children) =>
  furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), traits, children);

/** @param {(string | false | undefined)[]} names */
export const classes = (...names) => names.filter(Boolean).join(' ');

/**
 * A control has an id so that it can be given the focus again once it has been redrawn.
 * @param {string} id @param {string} sign @param {string} title @param {() => void} onclick
 */
export const iconButton = (id, sign, title, onclick, disabled = false) =>
  html('button', { id, class: 'icon', title, 'aria-label': title, onclick, disabled }, sign);

/** @typedef {{name: string, title: string}} Choice */

/** @param {string} id @param {Choice[]} choices @param {string} chosen @param {(name: string) => void} choose */
export function switcher(id, choices, chosen, choose) {
  const buttons = choices.map(({ name, title }) =>
    html(
      'button',
      { id: `${id}-${name}`, 'aria-pressed': String(name === chosen), onclick: () => choose(name) },
      title,
    ),
  );
  return html('div', { class: 'switcher', role: 'group' }, ...buttons);
}

/**
 * @param {string} id @param {string} label @param {Choice[]} choices @param {string} chosen
 * @param {(name: string) => void} choose
 */
export function menu(id, label, choices, chosen, choose) {
  const options = choices.map(({ name, title }) =>
    html('option', { value: name, selected: name === chosen }, title),
  );
  const select = html('select', { id, 'aria-label': label }, ...options);
  select.onchange = () => choose(select.value);
  return select;
}

/** Counts the changes to the page's data. */
let edition = 0;

/** After this, what was filled is out of date. */
export const startEdition = () => ++edition;

/** Whether it shows what the key stands for, in any edition. @param {HTMLElement} element @param {unknown[]} key */
export const isFilledWith = (element, key) => element.dataset.key === key.join();

/**
 * Fills the element, unless it already shows what the key stands for. That keeps its scrolling,
 * which also passes from one edition to the next.
 * @param {HTMLElement} element @param {unknown[]} key @param {() => Child[]} make
 */
export function fill(element, key, make) {
  const isSame = isFilledWith(element, key);
  if (isSame && element.dataset.edition === `${edition}`) return;
  const viewports = () => [...element.querySelectorAll('.viewport')];
  const places = isSame ? viewports().map((each) => [each.scrollLeft, each.scrollTop]) : [];
  Object.assign(element.dataset, { key: key.join(), edition });
  element.replaceChildren();
  furnish(element, {}, make());
  const fresh = viewports();
  // By the next frame, a picture has taken its size.
  requestAnimationFrame(() => places.forEach(([x, y], index) => fresh[index]?.scrollTo(x, y)));
}

/** For each arrow key, its x and y. @type {Record<string, number[] | undefined>} */
export const arrowDirections = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/**
 * Redraws, and gives the focus back to the control that had it. If that is gone or disabled, the
 * focus stays near: on the button beside it, or on its pane.
 * @param {() => void} redraw
 */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  const pane = focused?.closest('.pane');
  redraw();
  const again = focused?.id ? document.getElementById(focused.id) : focused;
  const near = again?.matches(':disabled')
    ? again.parentElement?.querySelector('button:enabled')
    : again;
  const heir = near?.isConnected ? near : pane;
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/** Scrolls only if it must. @param {Element | null | undefined} element */
export function reveal(element) {
  const viewport = element?.closest('.viewport');
  if (!element || !viewport) return;
  const box = element.getBoundingClientRect();
  const frame = viewport.getBoundingClientRect();
  if (box.top < frame.top || box.bottom > frame.bottom) {
    viewport.scrollTop += box.top - frame.top - Math.max(0, frame.height - box.height) / 3;
  }
  // Of something too wide to fit, any fair part will do.
  const slack = box.width <= frame.width ? 0 : box.width - 40;
  if (box.left < frame.left - slack || box.right > frame.right + slack) {
    viewport.scrollLeft += box.left - frame.left - Math.max(0, frame.width - box.width) / 2;
  }
}
