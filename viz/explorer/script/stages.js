// The view of the stages: two panes, each of which shows any stage as text, as a diff against an
// earlier stage, or as a picture.
/** @import {Func, Line, Listing, Stage} from './data.js' */
/** @import {Side} from './state.js' */
import { clamp, command, counted, numberIn, stageNamed, stages } from './data.js';
import { classes, fill, html, iconButton, menu, switcher } from './dom.js';
import { linkNames, note, withNames } from './follow.js';
import { currentFunction, go, openStage, state } from './state.js';

// A stage as text.

// A semicolon within quotes starts no comment.
const codeAndComment = /^((?:"[^"]*"|[^;])*?)((?:^|\s);.*)?$/;

/** @param {Line} line @param {Func} func @param {string} margin @param {string} [change] */
function lineView([text, ...values], func, margin, change) {
  const [, code, comment] = codeAndComment.exec(text) ?? ['', text];
  return html(
    'div',
    { class: classes('line', change), 'data-v': values.join(' ') || undefined },
    html('span', { class: 'margin' }, margin),
    html(
      'span',
      { class: 'code' },
      ...withNames(code, func),
      comment && html('span', { class: 'comment' }, ...withNames(comment, func)),
    ),
  );
}

/** @param {Element[]} lines @param {Listing} listing @param {Func} func @param {string} stage */
function linesView(lines, listing, func, stage) {
  const missing = listing.line_count - listing.lines.length;
  const rest = listing.first_line ? 'The file' : command('show', func, { stage });
  return html(
    'div',
    { class: classes('viewport follows listing', stage === 'source' && 'numbered'), tabindex: 0 },
    html('div', { class: 'lines' }, ...lines),
    missing > 0 && note(`Left out: ${counted(missing, 'more line')}. ${rest} has them all.`),
  );
}

/** @param {Func} func @param {string} stage */
export function listingView(func, stage) {
  const listing = func.listings[stage] ?? func.source;
  const { first_line: first } = listing;
  const lines = listing.lines.map((line, index) =>
    lineView(line, func, first ? `${first + index}` : ''),
  );
  return linesView(lines, listing, func, stage);
}

// The difference between two stages' texts.

/**
 * Pairs off the lines of a longest common subsequence; comments don't count.
 * @param {Line[]} before @param {Line[]} after @returns {[Line, 'kept' | 'removed' | 'inserted'][]}
 */
function compare(before, after) {
  const [a, b] = [before, after].map((lines) => lines.map(([text]) => text.replace(/\s+; .*/, '')));
  // common[i][j] is the length of the longest one in a[i...] and b[j...].
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; --i) {
    for (let j = b.length - 1; j >= 0; --j) {
      common[i][j] =
        a[i] === b[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  /** @type {ReturnType<typeof compare>} */
  const changes = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    if (a[i] === b[j]) {
      changes.push([after[j++], 'kept']);
      ++i;
    } else if (i < a.length && common[i][j] === common[i + 1][j]) {
      changes.push([before[i++], 'removed']);
    } else {
      changes.push([after[j++], 'inserted']);
    }
  }
  return changes;
}

/** @param {Func} func @param {string} earlier @param {string} stage */
function diffView(func, earlier, stage) {
  const signs = { kept: '', removed: '−', inserted: '+' };
  /** @param {string} name */
  const code = (name) => func.listings[name].lines.filter(([text]) => !/^\s*;/.test(text));
  const lines = compare(code(earlier), code(stage)).map(([line, change]) =>
    lineView(line, func, signs[change], change),
  );
  return linesView(lines, func.listings[stage], func, stage);
}

// A picture that can be panned and zoomed. Panning is scrolling, so the keyboard, the wheel and a
// finger all work as they do anywhere.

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
function pictureView(id, func, text) {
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

// One pane.

/** The stages that offer a diff, and what each is compared with. @type {Record<string, string>} */
const earlierText = { rewritten: 'ir' };

/** @param {Stage} stage */
const formsOf = (stage) => [
  ...(stage.has_picture ? [{ name: 'picture', title: 'Picture' }] : []),
  { name: 'text', title: 'Text' },
  ...(stage.name in earlierText ? [{ name: 'diff', title: 'Diff' }] : []),
];

/** @param {Side} side @param {Stage} stage @param {string} form */
function stageBar(side, stage, form) {
  const place = stages.indexOf(stage);
  /** @param {string} id @param {string} sign @param {string} title @param {Stage | undefined} to */
  const neighbour = (id, sign, title, to) =>
    iconButton(`${side}-${id}`, sign, title, () => to && openStage(side, to.name), !to);
  const choices = stages.map(({ name, title }, index) => ({
    name,
    title: index ? `${index}. ${title}` : title,
  }));
  const forms = formsOf(stage);
  return html(
    'div',
    { class: 'bar' },
    neighbour('earlier', '‹', 'The stage before (←)', stages[place - 1]),
    menu(`${side}-stage`, `The ${side} stage`, choices, stage.name, (name) =>
      openStage(side, name),
    ),
    neighbour('later', '›', 'The stage after (→)', stages[place + 1]),
    html('div', { class: 'gap' }, html('p', { class: 'idea' }, stage.description)),
    forms.length > 1 &&
      switcher(`${side}-form`, forms, form, (name) => go({ [`${side}Form`]: name })),
    iconButton(
      `${side}-alone`,
      state.alone ? '◫' : '⤢',
      state.alone ? 'Show both (w)' : 'Show only this (w)',
      () => go({ alone: state.alone ? '' : side }),
    ),
  );
}

/** @param {Side} side @param {number} number @param {number} count */
function pager(side, number, count) {
  /** @param {number} to */
  const turn = (to) => () => go({ [`${side}Page`]: `${to}` });
  return html(
    'span',
    { class: 'pager' },
    iconButton(`${side}-back`, '‹', 'The page before ([)', turn(number - 1), number === 1),
    `Page ${number} of ${count}`,
    iconButton(`${side}-on`, '›', 'The page after (])', turn(number + 1), number === count),
  );
}

/** @param {Side} side @param {Func} func @param {Stage} stage */
function albumView(side, func, stage) {
  const { sheets, page_count: count } = func.albums[stage.name];
  const number = clamp(numberIn(state[`${side}Page`]), 1, count);
  const sheet = sheets[number - 1];
  const draw = command('viz', func, { stage: stage.name, page: number, output: 'picture.svg' });
  const notes = sheet?.notes ?? [
    `This picture was left out, to keep the file small. ${draw} draws it.`,
  ];
  return [
    (count > 1 || notes.length > 0) &&
      html('div', { class: 'notes' }, count > 1 && pager(side, number, count), ...notes.map(note)),
    sheet ? pictureView(side, func, sheet.svg) : listingView(func, stage.name),
  ];
}

/** @param {HTMLElement} pane @param {Side} side */
export function showStage(pane, side) {
  const func = currentFunction();
  const stage = stageNamed(state[side]);
  const forms = formsOf(stage).map(({ name }) => name);
  const form = forms.find((name) => name === state[`${side}Form`]) ?? forms[0];
  pane.className = stage.name === 'source' ? 'pane narrow' : 'pane';
  const body = () => {
    if (form === 'picture') return albumView(side, func, stage);
    if (form === 'diff') return [diffView(func, earlierText[stage.name], stage.name)];
    return [listingView(func, stage.name)];
  };
  fill(pane, [func.id, stage.name, form, state[`${side}Page`], state.alone], () => [
    stageBar(side, stage, form),
    html('p', { class: 'idea' }, stage.description),
    ...body(),
  ]);
}
