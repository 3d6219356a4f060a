// The search box: finds values, functions and stages by name.
import { page, stages } from './data.js';
import { html } from './dom.js';
import { follow } from './follow.js';
import { namesIn } from './names.js';
import { openStage } from './stages.js';
import { currentFunction, go } from './state.js';

const mostResults = 12;

/** @typedef {{name: string, detail: string, look: string, open: () => void}} Result */

/** @param {string} name */
export const openFunction = (name) =>
  go({ function: name, value: '', leftPage: '1', rightPage: '1' });

/** The current function's values come first. @returns {Result[]} */
function everythingNamed() {
  const others = page.functions.filter((func) => func !== currentFunction());
  const values = [currentFunction(), ...others].flatMap((func) =>
    [...namesIn(func)].map(([name, { value, look }]) => {
      const detail = `${func.name}, line ${func.values[value].line}`;
      return { name, detail, look, open: () => follow(func, value) };
    }),
  );
  return [
    ...values,
    ...page.functions.map(({ name }) => ({
      name,
      detail: 'function',
      look: 'plain',
      open: () => openFunction(name),
    })),
    ...stages.map(({ name, title }) => ({
      name: title,
      detail: 'stage',
      look: 'plain',
      open: () => openStage('right', name),
    })),
  ];
}

/** The shortest names are the nearest matches. @param {string} query */
function resultsFor(query) {
  const wanted = query.trim().toLowerCase();
  const found = wanted
    ? everythingNamed().filter(({ name }) => name.toLowerCase().includes(wanted))
    : [];
  return found.sort((a, b) => a.name.length - b.name.length).slice(0, mostResults);
}

export function searchBox() {
  const input = html('input', {
    id: 'search',
    type: 'search',
    placeholder: 'Find a value  /',
    'aria-label': 'Search',
    autocomplete: 'off',
  });
  const list = html('div', { class: 'results', role: 'listbox' });
  /** @type {Result[]} */
  let results = [];
  let chosen = 0;

  /** @param {Result | undefined} result */
  const finish = (result) => {
    input.blur();
    result?.open();
  };
  const draw = () => {
    const options = results.map((result, index) =>
      html(
        'div',
        {
          role: 'option',
          'aria-selected': String(index === chosen),
          onmousedown: () => finish(result),
        },
        html('span', { class: `name ${result.look}` }, result.name),
        html('span', { class: 'quiet' }, result.detail),
      ),
    );
    const isFruitless = input.value && options.length === 0;
    list.replaceChildren(
      ...(isFruitless ? [html('div', { class: 'quiet' }, 'Nothing has that name.')] : options),
    );
  };
  const search = () => {
    [results, chosen] = [resultsFor(input.value), 0];
    draw();
  };
  input.oninput = search;
  input.onblur = () => {
    input.value = '';
    search();
  };
  input.onkeydown = ({ key }) => {
    if (key === 'Enter') finish(results[chosen]);
    if (key === 'Escape') finish(undefined);
    if (key === 'ArrowDown' && chosen + 1 < results.length) ++chosen;
    if (key === 'ArrowUp' && chosen > 0) --chosen;
    draw();
  };
  return html('div', { class: 'search' }, input, list);
}
