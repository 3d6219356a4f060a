// Following a value: click its name anywhere, and it lights up in every view while the panel at the
// side tells its story.
//
// Whatever stands for value 12, in text or in a picture, has the attribute `data-v="12"`. That is a
// value of the current function, unless an enclosing element's `data-f` names another. So one
// listener serves every click, and one query finds all that must light up.
/** @import {Chapter, Func, Value} from './data.js' */
import { absent, command, counted, functionWithId, page, stageNamed } from './data.js';
import { html, iconButton, reveal, svg } from './dom.js';
import { currentFunction, currentValue, follow, go, openStage } from './state.js';

// Names as links.

// A quoted name; a plain one, without the full stop that may follow it; or a safepoint's mark.
// Splitting a text at these puts them at the odd places of the result.
const nameOrMark = /(%"[^"]*"|%[\w$-]+(?:\.+[\w$-]+)*|♦\d*)/;

/** @type {Map<Func, Map<string, {value: number, look: string}>>} */
const knownNames = new Map();

/** Those of the input, and those that the passes made. @param {Func} func */
export function namesIn(func) {
  let known = knownNames.get(func);
  if (known) return known;
  known = new Map();
  for (const [name, value, look] of func.aliases) known.set(name, { value, look });
  for (const [value, { name, look }] of func.values.entries()) {
    if (name) known.set(name, { value, look });
  }
  knownNames.set(func, known);
  return known;
}

/** What to put in `data-v`: nothing for an absent value. @param {number} value */
export const about = (value) => (value === absent ? undefined : value);

/** @param {string} name @param {string} look */
export const marked = (name, look) => `${page.marks[look]} ${name}`.trim();

/**
 * The text, with each name of one of the function's values made into a link.
 * @param {string} text @param {Func | undefined} func
 */
export function withNames(text, func) {
  return text.split(nameOrMark).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith('♦')) return html('span', { class: 'name safepoint' }, part);
    const known = func && namesIn(func).get(part);
    return known
      ? html('span', { class: `name ${known.look}`, 'data-v': known.value }, part)
      : part;
  });
}

/**
 * A cell of a picture links to one value, but may name others: operands, or those that share a slot.
 * @param {SVGSVGElement} picture @param {Func} func
 */
export function linkNames(picture, func) {
  for (const text of picture.querySelectorAll('text')) {
    const withoutMark = (text.textContent ?? '').replace(/^[^\w%]*/, '');
    const known = namesIn(func).get(withoutMark.trim());
    if (!known || text.closest(`[data-v="${known.value}"]`)) continue;
    const link = svg('g', { 'data-v': known.value });
    text.replaceWith(link);
    link.append(text);
  }
}

/** Text with names, in which backquotes mark code. @param {string} text @param {Func} [func] */
export const prose = (text, func) =>
  text
    .split(/`([^`]*)`/)
    .flatMap((part, index) => (index % 2 ? [html('code', {}, part)] : withNames(part, func)));

/** @param {string} text */
export const note = (text) => html('p', { class: 'note' }, ...prose(text));

/** @param {Element} element */
function functionOf(element) {
  const id = element.closest('[data-f]')?.getAttribute('data-f');
  return id ? functionWithId(Number(id)) : currentFunction();
}

/** @param {MouseEvent} event */
export function followClicked(event) {
  const element = /** @type {Element} */ (event.target).closest('[data-v]');
  const func = element && functionOf(element);
  const hasSelectedText = getSelection()?.isCollapsed === false;
  if (!func || hasSelectedText) return;
  // A line of a listing may have several values. It is mainly about the first.
  follow(func, parseInt(element.getAttribute('data-v') ?? ''));
}

// Lighting up. A picture's cells are lit one by one, but a row or a bar of them reads better as one
// thing, so it gets one outline: a halo.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/** @param {Box} a @param {Box} b */
function areInLine(a, b) {
  /** @param {number} x @param {number} y */
  const near = (x, y, distance = 4) => Math.abs(x - y) <= distance;
  const inRow = near(a.top, b.top) && near(a.bottom, b.bottom) && near(a.right, b.left, 24);
  return inRow || (near(a.left, b.left) && near(a.right, b.right) && near(a.bottom, b.top));
}

/** @param {SVGSVGElement} picture @param {string} kind  The class of the cells. */
function addHalos(picture, kind) {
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

/** @param {number} value @param {string} kind */
function lightUp(value, kind) {
  for (const element of document.querySelectorAll(`[data-v~="${value}"]`)) {
    if (functionOf(element) === currentFunction()) element.classList.add(kind);
  }
  for (const picture of document.querySelectorAll('svg')) addHalos(picture, kind);
}

/** Scrolls to the first lit thing, unless one is in sight. @param {Element} viewport */
function revealLit(viewport) {
  const frame = viewport.getBoundingClientRect();
  const lit = [...viewport.querySelectorAll('.lit')];
  const isInSight = lit.some((element) => {
    const { top, bottom, left, right } = element.getBoundingClientRect();
    return top >= frame.top && bottom <= frame.bottom && right > frame.left && left < frame.right;
  });
  if (!isInSight) reveal(lit[0]);
}

/** Lights up the value wherever it is shown, and more faintly its base. */
export function showFollowed() {
  for (const halo of document.querySelectorAll('.halo')) halo.remove();
  for (const element of document.querySelectorAll('.lit, .kin')) {
    element.classList.remove('lit', 'kin');
  }
  const value = currentValue();
  if (value < 0) return;
  lightUp(currentFunction().values[value].base, 'kin');
  lightUp(value, 'lit');
  // In the view of the run, the step decides what is in sight.
  for (const viewport of document.querySelectorAll('.follows:not(.run *)')) {
    revealLit(viewport);
  }
}

// The panel, with a value's story.

/** @param {Value} value */
const lookOf = (value) => (value.is_safepoint && value.look === 'plain' ? 'safepoint' : value.look);

/** @param {Chapter} chapter @param {Func} func @param {Value} value */
function chapterView({ stage, sentences, left_out: leftOut }, func, value) {
  const name = value.name.slice('%'.length);
  const rest = name && ` ${command('explain', func, { value: name })} tells it all.`;
  const onclick = () => openStage('right', stage);
  return html(
    'li',
    {},
    html(
      'button',
      { id: `chapter-${stage}`, class: 'link', title: 'Show this stage', onclick },
      stageNamed(stage).title,
    ),
    ...sentences.map((sentence) => html('p', {}, ...prose(sentence, func))),
    leftOut > 0 && note(`And ${leftOut} more.${rest}`),
  );
}

/** @param {Func} func @param {Value} value */
export function storyPanel(func, value) {
  const look = lookOf(value);
  return [
    html(
      'div',
      { class: 'bar' },
      html('h2', { class: `name ${look}` }, marked(value.name || `Line ${value.line}`, look)),
      html(
        'span',
        { class: 'gap quiet' },
        value.name ? `${func.name}, line ${value.line}` : func.name,
      ),
      iconButton('forget', '×', 'Stop following (Esc)', () => go({ value: '' })),
    ),
    html(
      'div',
      { class: 'viewport panel' },
      html(
        'ol',
        { class: 'story' },
        ...value.story.map((chapter) => chapterView(chapter, func, value)),
      ),
      value.story.length === 0 && note('No stage has anything to say of this instruction.'),
    ),
  ];
}

// The panel when no value is being followed: it offers the ones that are worth following.

const mostChips = 16;

/** @param {Func} func @param {string} look @param {string} title @param {string} meaning */
function valueGroup(func, look, title, meaning) {
  const members = [...func.values.entries()].filter(([, value]) =>
    look === 'safepoint' ? value.is_safepoint : value.look === look,
  );
  members.sort(([, a], [, b]) => b.story.length - a.story.length); // Roots have the most to tell.
  const chips = members
    .slice(0, mostChips)
    .map(([number, { name, line }]) =>
      html(
        'button',
        { class: `chip ${look}`, 'data-v': number },
        look === 'safepoint' ? `line ${line}` : name,
      ),
    );
  return (
    chips.length > 0 &&
    html(
      'section',
      {},
      html('h3', {}, html('span', { class: `name ${look}` }, page.marks[look]), ` ${title}`),
      html('p', { class: 'quiet' }, meaning),
      html('div', { class: 'chips' }, ...chips),
      members.length > mostChips &&
        note(`And ${members.length - mostChips} more; search for them.`),
    )
  );
}

/** @param {Func} func */
export function welcomePanel(func) {
  const values = func.value_count - func.values.length;
  const functions = page.function_count - page.functions.length;
  return [
    html('div', { class: 'bar' }, html('h2', {}, 'Follow a value')),
    html(
      'div',
      { class: 'viewport panel' },
      html(
        'p',
        {},
        'A collection moves every object, so it must find every pointer. Click one, here or anywhere, to see how the compiler keeps track of it.',
      ),
      valueGroup(
        func,
        'derived',
        'Derived pointers',
        'Point inside an object, and move with their base.',
      ),
      valueGroup(func, 'base', 'Base references', 'Point at the start of an object.'),
      valueGroup(func, 'reference', 'References', 'Not known to be either base or derived.'),
      valueGroup(func, 'safepoint', 'Safepoints', 'Calls during which a collection may happen.'),
      values > 0 &&
        note(
          `Left out: the stories of the last ${counted(values, 'value')}. \`rootwalk explain\` tells any.`,
        ),
      functions > 0 &&
        note(
          `Left out: ${counted(functions, 'more function')}. \`--function=NAME\` makes a page of any.`,
        ),
    ),
  ];
}
