// The view of the stages: two panes, each of which shows any stage as text, as a diff against an
// earlier stage, or as a picture.
/** @import {Func, Sheet, Stage} from './data.js' */
/** @import {Side} from './state.js' */
import { clamp, command, numberIn, page, playground, stageNamed, stages } from './data.js';
import { fill, html, iconButton, isFilledWith, menu, switcher } from './dom.js';
import { note } from './follow.js';
import { diffView, listingView } from './listing.js';
import { pictureView, showZoom, smallestFit } from './picture.js';
import { currentFunction, go, openStage, state } from './state.js';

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
  const choices = stages.map((each) => {
    const number = page.stages.indexOf(each) + 1;
    return { name: each.name, title: number ? `${number}. ${each.title}` : each.title };
  });
  const forms = formsOf(stage);
  return html(
    'div',
    { class: 'bar' },
    html(
      'div',
      { class: 'chooser' },
      neighbour('earlier', '‹', 'The stage before (←)', stages[place - 1]),
      menu(`${side}-stage`, `The ${side} stage`, choices, stage.name, (name) =>
        openStage(side, name),
      ),
      neighbour('later', '›', 'The stage after (→)', stages[place + 1]),
    ),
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
function openSheet(side, func, stage) {
  const { sheets, page_count: count } = func.albums[stage.name];
  const number = clamp(numberIn(state[`${side}Page`]), 1, count);
  return { sheet: /** @type {Sheet | undefined} */ (sheets[number - 1]), number, count };
}

/** @type {WeakSet<Sheet>} */
const sheetsAskedFor = new WeakSet();

/** The playground lays out a sheet only when it is looked at. @param {Sheet} sheet */
async function layOut(sheet) {
  if (sheetsAskedFor.has(sheet) || !playground.layOut) return;
  sheetsAskedFor.add(sheet);
  try {
    sheet.svg = await playground.layOut(sheet.graph);
  } catch (error) {
    sheet.excuse = `This picture could not be laid out: ${/** @type {Error} */ (error).message}.`;
  }
  dispatchEvent(new Event('statechange'));
}

/** @param {Side} side @param {Func} func @param {Stage} stage */
function albumView(side, func, stage) {
  const { sheet, number, count } = openSheet(side, func, stage);
  const draw = command('viz', { stage: stage.name, page: number, output: 'picture.svg' }, func);
  const notes = sheet
    ? [...sheet.notes]
    : [`This picture was left out, to keep the file small. ${draw} draws it.`];
  if (sheet?.excuse) notes.push(`${sheet.excuse} Here is the text instead.`);
  if (sheet?.is_partial)
    notes.push(`${command('show', { stage: stage.name }, func)} lists them all.`);
  return [
    (count > 1 || notes.length > 0) &&
      html('div', { class: 'notes' }, count > 1 && pager(side, number, count), ...notes.map(note)),
    sheet?.svg ? pictureView(side, func, sheet.svg) : listingView(func, stage.name),
  ];
}

/** The stage on that side, and the form that it is shown in. @param {Side} side */
function shownOn(side) {
  const stage = stageNamed(state[side]);
  const forms = formsOf(stage).map(({ name }) => name);
  const wanted = state[`${side}Form`] === 'instead' ? 'text' : state[`${side}Form`];
  return { stage, form: forms.find((name) => name === wanted) ?? forms[0] };
}

/** In pixels, for the widest page of the side's picture; 0 if it shows text. @param {Side} side */
export function widthNeeded(side) {
  const { stage, form } = shownOn(side);
  const sheets = form === 'picture' ? currentFunction().albums[stage.name].sheets : [];
  const widths = sheets.map(({ svg }) => Number(/viewBox='\S+ \S+ (\S+)/.exec(svg)?.[1] ?? 0));
  return Math.max(0, ...widths) * smallestFit;
}

/** @param {HTMLElement} pane @param {Side} side */
export function showStage(pane, side) {
  const func = currentFunction();
  const { stage, form } = shownOn(side);
  pane.className = page.stages.includes(stage) ? 'pane' : 'pane narrow';
  const key = [func.id, stage.name, state[`${side}Form`], state[`${side}Page`], state.alone];
  const sheet = form === 'picture' && !pane.hidden && openSheet(side, func, stage).sheet;
  const isWaiting = sheet && !sheet.svg && !sheet.excuse;
  if (isWaiting) {
    pane.ariaBusy = 'true';
    layOut(sheet);
    if (isFilledWith(pane, key)) return; // The picture from before the edit stays until then.
  }
  const body = () => {
    if (isWaiting) return [html('p', { class: 'empty' }, 'Laying out the picture…')];
    if (form === 'picture') return albumView(side, func, stage);
    if (form === 'diff') return [diffView(func, earlierText[stage.name], stage.name)];
    const why =
      'The value is in no picture of this stage that the page holds, so here is the text.';
    return [
      state[`${side}Form`] === 'instead' && html('div', { class: 'notes' }, note(why)),
      listingView(func, stage.name),
    ];
  };
  fill(pane, isWaiting || pane.hidden ? [...key, 'unseen'] : key, () => [
    stageBar(side, stage, form),
    html('p', { class: 'idea' }, stage.description),
    ...body(),
  ]);
  queueMicrotask(() => showZoom[side]?.()); // By then the pane has its size.
}
