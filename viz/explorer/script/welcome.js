// The panel at the side when no value is being followed: the values that are worth following.
/** @import {Func} from './types.js' */
import { page } from './data.js';
import { html } from './dom.js';
import { note } from './names.js';
import { counted } from './spelling.js';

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
