// The view of the stages: any two, side by side.
/** @import {Func, Stage} from './types.js' */
import { stageNamed, stages } from './data.js';
import { diffView } from './diff.js';
import { fill, html, iconButton, menu, switcher } from './dom.js';
import { pageWith } from './follow.js';
import { listingView } from './listing.js';
import { note } from './names.js';
import { clamp, numberIn } from './numbers.js';
import { pictureView } from './picture.js';
import { command } from './spelling.js';
import { currentFunction, currentValue, go, state } from './state.js';

/** @typedef {'left' | 'right'} Side */

/** Where a stage's text is an earlier one's with changes. @type {Record<string, string>} */
const earlierText = { rewritten: 'ir' };

/** @param {Side} side @param {string} stage */
export function openStage(side, stage) {
  const number = pageWith(currentFunction(), stage, currentValue());
  go({ view: 'stages', alone: state.alone && side, [side]: stage, [`${side}Page`]: number });
}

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
