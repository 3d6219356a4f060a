// The search box: finds variables, values, callees, blocks, functions and stages by name.
/** @import {Func} from './data.js' */
import { page, stages } from './data.js';
import { html } from './dom.js';
import { namesIn } from './follow.js';
import { currentFunction, follow, followVariable, openFunction, openStage } from './state.js';

const mostResults = 12;

/** @typedef {{name: string, alias?: string, detail: string, look: string, open: () => void}} Result */

/** @param {Func} func @returns {Result[]} */
function namedIn(func) {
  /** @param {string} name @param {string} kind @param {number} value */
  const at = (name, kind, value, look = 'plain') => {
    const detail = `${kind}${func.name}, ${func.values[value].where}`;
    return { name, detail, look, open: () => follow(func, value) };
  };
  return [
    ...func.variables.map(({ name, where, look }, number) => {
      const detail = `variable in ${func.name}, ${where}`;
      return { name, detail, look, open: () => followVariable(func, number) };
    }),
    ...[...namesIn(func)].map(([name, { value, look }]) => at(name, '', value, look)),
    ...func.blocks.map(([name, first]) => at(name, 'block in ', first)),
    ...func.values.flatMap(({ callee, is_safepoint: isSafepoint }, value) =>
      callee ? [at(callee, 'call in ', value, isSafepoint ? 'safepoint' : 'plain')] : [],
    ),
  ];
}

/** Of equal matches, the earlier in this list comes first. @returns {Result[]} */
function everythingNamed() {
  const others = page.functions.filter((func) => func !== currentFunction());
  return [
    ...page.functions.map((func) => ({
      name: func.name,
      detail: 'function',
      look: 'plain',
      open: () => openFunction(func),
    })),
    ...[currentFunction(), ...others].flatMap(namedIn),
    ...stages.map(({ name, title }) => ({
      name: title,
      alias: name,
      detail: `stage ${name}`,
      look: 'plain',
      open: () => openStage('right', name),
    })),
  ];
}

/** The shortest names are the nearest matches. A `%` or `@` doesn't count. @param {string} query */
function resultsFor(query) {
  const wanted = query.trim().toLowerCase();
  /** @param {string} name */
  const distance = (name = '') =>
    name.toLowerCase().includes(wanted) ? name.replace(/^[%@]/, '').length : Infinity;
  return (wanted ? everythingNamed() : [])
    .map((result) => ({ result, rank: Math.min(distance(result.name), distance(result.alias)) }))
    .filter(({ rank }) => rank < Infinity)
    .sort((a, b) => a.rank - b.rank)
    .map(({ result }) => result);
}

export function searchBox() {
  const input = html('input', {
    id: 'search',
    type: 'search',
    placeholder: 'Find a name  /',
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
    const first = Math.max(0, chosen + 1 - mostResults);
    const options = results.slice(first, first + mostResults).map((result, index) =>
      html(
        'div',
        {
          role: 'option',
          'aria-selected': String(first + index === chosen),
          onmousedown: () => finish(result),
        },
        html('span', { class: `name ${result.look}` }, result.name),
        html('span', { class: 'quiet' }, result.detail),
      ),
    );
    const rest = results.length - first - options.length;
    const remark =
      rest > 0
        ? `And ${rest} more. Type more of the name, or go on down with ↓.`
        : input.value && options.length === 0 && 'Nothing has that name.';
    list.replaceChildren(...options, ...(remark ? [html('div', { class: 'quiet' }, remark)] : []));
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
