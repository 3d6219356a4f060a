// The menus: of programs, of planted bugs, and of the other options.
//
// Options are kept as the words of a command line, such as `-O --gc-registers=2`. A control only
// adds and removes its own words, and the engine reads them with the tool's own table.
/** @import {Program} from './programs.js' */
/** @import {Option} from './tables.js' */
import { html } from '../../viz/explorer/script/dom.js';
import { answerTo, draftAt, exampleNamed, ownDrafts } from './programs.js';
import { examples, exercises, options } from './tables.js';

/** @typedef {(change: (words: string[]) => string[]) => void} Adjust */

/** @param {string} text */
export const wordsIn = (text) => text.split(/\s+/).filter(Boolean);

/** @param {Program} current @param {(program: Program) => void} open */
export function programMenu(current, open) {
  /** @type {Map<string, () => Program>} */
  const programs = new Map();
  /** @param {string} value @param {string} title @param {() => Program} make */
  const choice = (value, title, make) => {
    programs.set(value, make);
    return html('option', { value }, title);
  };
  const when = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'medium' });
  const isExample = examples.some(
    ({ name, text }) => name === current.name && text === current.text,
  );
  const isLink = !current.key && !isExample;
  const groups = {
    'From a link': isLink ? [choice('link', `${current.name}.ll`, () => current)] : [],
    'Your edits': ownDrafts().map((draft) =>
      choice(
        draft.key,
        `${draft.name}.ll, edited ${when.format(draft.time)}`,
        () => draftAt(draft.key) ?? draft,
      ),
    ),
    Exercises: exercises.map(({ name }) =>
      choice(answerTo(name).key, `Exercise: ${name}`, () => answerTo(name)),
    ),
    Examples: examples.map(({ name }) => choice(name, `${name}.ll`, () => exampleNamed(name))),
  };
  const select = html('select', { id: 'program', 'aria-label': 'Program' });
  for (const [label, choices] of Object.entries(groups)) {
    if (choices.length > 0) select.append(html('optgroup', { label }, ...choices));
  }
  select.value = current.key || (isLink ? 'link' : current.name);
  select.onchange = () => open(programs.get(select.value)?.() ?? current);
  return select;
}

/** @param {Option} option @param {string[]} words @param {Adjust} adjust */
function control(option, words, adjust, nothing = 'default') {
  const lead = option.name + option.joint;
  const id = `option${option.name}`;
  /** @param {string} word */
  const isOwn = (word) => word === option.name || word.startsWith(lead);
  const values = words.filter(isOwn).map((word) => word.slice(lead.length));
  /** @param {string[]} own */
  const set = (own) => adjust((all) => [...all.filter((word) => !isOwn(word)), ...own]);

  if (option.is_flag) {
    const box = html('input', { id, type: 'checkbox', checked: values.length > 0 });
    box.onchange = () => set(box.checked ? [option.name] : []);
    return box;
  }
  const choices = option.choices.map(({ name, description }) =>
    html('option', { value: name, title: description, selected: values.includes(name) }, name),
  );
  if (option.is_one_choice || option.repeats) {
    const none = !option.repeats && html('option', { value: '' }, nothing);
    const select = html('select', { id, multiple: option.repeats }, none, ...choices);
    select.onchange = () =>
      set([...select.selectedOptions].flatMap(({ value }) => (value ? [lead + value] : [])));
    return select;
  }
  const field = html('input', {
    id,
    value: values.at(-1),
    placeholder: option.placeholder || 'N',
    autocapitalize: 'off',
    spellcheck: 'false',
  });
  field.onchange = () => set(field.value.trim() ? [lead + field.value.replace(/\s/g, '')] : []);
  return field;
}

const [sabotage] = options.filter(({ name }) => name === '--sabotage');

/** @param {string[]} words @param {Adjust} adjust */
export function bugMenu(words, adjust) {
  const select = control(sabotage, words, adjust, 'No planted bug');
  select.ariaLabel = select.title = sabotage.help;
  return select;
}

/** What the planted bug does, if there is one. @param {string[]} words */
export const plantedBug = (words) =>
  sabotage.choices.find(({ name }) => words.includes(`${sabotage.name}=${name}`));

/** @param {string[]} words @param {Adjust} adjust */
export function optionsForm(words, adjust) {
  const rows = options
    .filter((option) => option !== sabotage)
    .map((option) => {
      const names =
        !option.is_one_choice &&
        !option.repeats &&
        option.choices.map(({ name }) => name).join(', ');
      const help = html('span', { class: 'quiet' }, option.help, names && `. They are: ${names}.`);
      return html('label', {}, html('code', {}, option.name), control(option, words, adjust), help);
    });
  const clearAll = () => {
    adjust(() => []);
    clear.closest('dialog')?.close();
  };
  const clear = html('button', { id: 'clear', class: 'icon', onclick: clearAll }, 'Clear all');
  const done = html('button', { id: 'done', class: 'icon' }, 'Done');
  return [html('h2', {}, 'Options'), ...rows, html('form', { method: 'dialog' }, clear, done)];
}
