// The view of the algorithms: a table that fills up step by step, with the reason for each entry.
/** @import {Func, Label, Walkthrough} from './types.js' */
import { classes, fill, html, switcher } from './dom.js';
import { listingView } from './listing.js';
import { about, note, prose } from './names.js';
import { playerParts, showStep } from './player.js';
import { command, counted } from './spelling.js';
import { currentFunction, go, state } from './state.js';

/** @param {Label} label @param {string} kind */
const labelView = ({ text, value, look }, kind) =>
  html('span', { class: classes(kind, look), 'data-v': about(value) }, text);

/** @param {Walkthrough} walkthrough @param {number} step */
function tableView({ rows, columns, steps, moves_along_rows: moves }, step) {
  const cells = rows.map(() => columns.map(() => html('td')));
  steps.slice(0, step + 1).forEach(({ entries }, number) => {
    for (const { row, column, label } of entries) {
      if (moves) for (const cell of cells[row]) cell.replaceChildren();
      cells[row][column].replaceChildren(
        labelView(label, number === step ? 'chip now' : 'chip past'),
      );
    }
  });
  /** @param {Label} label @param {string} scope */
  const heading = (label, scope) => html('th', { scope }, labelView(label, 'name'));
  return html(
    'table',
    { class: 'walkthrough' },
    html('tr', {}, html('td'), ...columns.map((label) => heading(label, 'col'))),
    ...rows.map((label, row) => html('tr', {}, heading(label, 'row'), ...cells[row])),
  );
}

/** @param {Walkthrough} walkthrough @param {Func} func */
function walkthroughParts(walkthrough, func) {
  const { steps, stage, left_out: leftOut } = walkthrough;
  if (steps.length === 0) return [html('p', { class: 'empty' }, walkthrough.excuse)];
  const rest = `Left out: ${counted(leftOut, 'more fact')}. ${command('show', func, { stage })} lists them all.`;
  return [
    leftOut > 0 && html('div', { class: 'notes' }, note(rest)),
    ...playerParts(steps.length, (step) => {
      const reasons = steps[step].entries.filter(({ reason }) => reason);
      const items = reasons.map(({ reason }) => html('li', {}, ...prose(reason, func)));
      return {
        caption: [html('h3', {}, steps[step].title), html('ul', {}, ...items)],
        scene: tableView(walkthrough, step),
      };
    }),
  ];
}

/** @param {HTMLElement} left @param {HTMLElement} right */
export function showAlgorithm(left, right) {
  const func = currentFunction();
  const all = func.walkthroughs;
  const walkthrough = all.find(({ name }) => name === state.algorithm) ?? all[0];
  left.className = 'pane narrow';
  fill(left, ['algorithms', func.id], () => [
    html('div', { class: 'bar' }, html('h2', {}, 'Source')),
    listingView(func, 'source'),
  ]);
  right.className = 'pane tall-caption';
  fill(right, ['algorithms', func.id, walkthrough.name], () => [
    html(
      'div',
      { class: 'bar' },
      switcher('algorithm', all, walkthrough.name, (algorithm) => go({ algorithm, step: '0' })),
    ),
    html('p', { class: 'idea' }, walkthrough.idea),
    ...walkthroughParts(walkthrough, func),
  ]);
  showStep();
}
