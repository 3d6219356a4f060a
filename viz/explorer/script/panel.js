// The panel at the side: the story of the value that is being followed, the stories of a variable's
// values, or some things to follow.
/** @import {Chapter, Func, Value, Variable} from './data.js' */
import { command, counted, page, stageNamed } from './data.js';
import { fill, html, iconButton } from './dom.js';
import { marked, note, prose } from './follow.js';
import { go, openStage, pagesWith, state } from './state.js';

/** @param {Value} value */
const lookOf = (value) => (value.is_safepoint && value.look === 'plain' ? 'safepoint' : value.look);

/** @param {Value} value */
const titleOf = (value) =>
  marked(value.name || (value.callee ? `call ${value.callee}` : 'An instruction'), lookOf(value));

/**
 * A chapter's heading opens its stage in a form that has the value. The picture may not: it may
 * have no place for such a value, or the page that has it may have been left out.
 * @param {Func} func @param {string} stage @param {number} value @param {string} id
 */
function chapterHeading(func, stage, value, id) {
  const { title, has_picture: hasPicture } = stageNamed(stage);
  const isDrawn = pagesWith(func, stage, [value]).length > 0;
  const isListed = func.listings[stage].lines.some((line) => line.includes(value));
  if (!isDrawn && !isListed) return html('b', {}, title);
  const onclick = () => {
    const wantsText = isListed && state.rightForm === 'text';
    const fallback = hasPicture ? 'instead' : '';
    openStage('right', stage, [value], wantsText ? 'text' : isDrawn ? 'picture' : fallback);
    document.getElementById('right')?.scrollIntoView(); // On a phone, it may be out of sight.
  };
  return html('button', { id, class: 'link', title: 'Show this stage', onclick }, title);
}

/** @param {Func} func @param {number} number @param {string} suffix  Keeps the ids of stories apart. */
function storyView(func, number, suffix = '') {
  const { name, story } = func.values[number];
  /** @param {Chapter} chapter */
  const chapterView = ({ stage, sentences, left_out: leftOut }) => {
    const rest = name
      ? `${command('explain', { value: name.slice('%'.length) }, func)} tells it all.`
      : `${command('show', { stage }, func)} lists the whole stage.`;
    return html(
      'li',
      {},
      chapterHeading(func, stage, number, `chapter-${stage}${suffix}`),
      ...sentences.map((sentence) => html('p', {}, ...prose(sentence, func))),
      leftOut > 0 && note(`And ${leftOut} more. ${rest}`),
    );
  };
  if (story.length === 0) return note('No stage has anything to say of this instruction.');
  return html('ol', { class: 'story' }, ...story.map(chapterView));
}

/** @param {string} title @param {string} look @param {string} detail */
const storyBar = (title, look, detail) =>
  html(
    'div',
    { class: 'bar' },
    html('h2', { class: `name ${look}` }, title),
    html('span', { class: 'gap quiet' }, detail),
    iconButton('forget', '×', 'Stop following (Esc)', () => go({ value: '', variable: '' })),
  );

/** @param {[number, Variable]} entry */
const variableChip = ([number, { name, look }]) =>
  html('button', { class: `chip ${look}`, 'data-variable': number }, name);

/** @param {Func} func @param {number} number */
export function storyPanel(func, number) {
  const value = func.values[number];
  const owners = [...func.variables.entries()].filter(([, { values }]) => values.includes(number));
  return [
    storyBar(titleOf(value), lookOf(value), `${func.name}, ${value.where}`),
    html(
      'div',
      { class: 'viewport panel' },
      func.caveat && note(func.caveat),
      owners.length > 0 &&
        html('div', { class: 'chips' }, 'In the source:', ...owners.map(variableChip)),
      storyView(func, number),
    ),
  ];
}

/** @param {Func} func @param {Variable} variable */
export function variablePanel(func, { name, look, where, values, own_values: own }) {
  /** Those that were made for it come first; and roots have the most to tell. @param {number} value */
  const rank = (value) => (own.includes(value) ? 100 : 0) + func.values[value].story.length;
  const sorted = [...values].sort((a, b) => rank(b) - rank(a));
  const stories = sorted.map((number, index) => {
    const value = func.values[number];
    const summary = html(
      'summary',
      {},
      html('span', { class: `name ${lookOf(value)}` }, titleOf(value)),
      html('span', { class: 'quiet' }, ` ${value.where}`),
    );
    if (index === 0) return html('details', { open: true }, summary, storyView(func, number));
    // There may be hundreds, so the others are told only when they are opened.
    const story = html('div');
    const ontoggle = () => fill(story, [number], () => [storyView(func, number, `-${number}`)]);
    return html('details', { ontoggle }, summary, story);
  });
  const opening = values.length
    ? `In the IR, this variable is ${counted(values.length, 'value')}.`
    : 'No value of the IR stands for this variable: it is a constant, or was optimized away.';
  const chips = sorted.map((number) =>
    html(
      'button',
      { class: `chip ${lookOf(func.values[number])}`, 'data-v': number },
      func.values[number].name,
    ),
  );
  return [
    storyBar(name, look, `${func.name}, ${where}`),
    html(
      'div',
      { class: 'viewport panel' },
      func.caveat && note(func.caveat),
      html('p', {}, opening),
      html('div', { class: 'chips' }, ...chips),
      ...stories,
    ),
  ];
}

// The panel when no value is being followed: it offers the ones that are worth following.

const mostChips = 16;

/** @param {number} count */
const moreChips = (count) =>
  count > mostChips && note(`And ${count - mostChips} more; search for them.`);

/** @param {Func} func @param {string} look @param {string} title @param {string} meaning */
function valueGroup(func, look, title, meaning) {
  const members = [...func.values.entries()].filter(([, value]) =>
    look === 'safepoint' ? value.is_safepoint : value.look === look,
  );
  members.sort(([, a], [, b]) => b.story.length - a.story.length); // Roots have the most to tell.
  const chips = members
    .slice(0, mostChips)
    .map(([number, { name, where }]) =>
      html(
        'button',
        { class: `chip ${look}`, 'data-v': number },
        look === 'safepoint' ? where.replace(/ \(.*\)$/, '') : name,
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
      moreChips(members.length),
    )
  );
}

/** @param {Func} func */
export function welcomePanel(func) {
  const values = func.value_count - func.values.length;
  const functions = page.function_count - page.functions.length;
  const variables = [...func.variables.entries()].filter(([, { look }]) => look !== 'plain');
  const explain = command('explain', { value: func.next_value.slice('%'.length) }, func);
  const narrowed = command('viz', {
    function: page.next_function.slice('@'.length),
    ...(page.run && { run: true }),
    output: 'function.html',
  });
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
      variables.length > 0 &&
        html(
          'section',
          {},
          html('h3', {}, 'Variables that hold references'),
          html('div', { class: 'chips' }, ...variables.slice(0, mostChips).map(variableChip)),
          moreChips(variables.length),
        ),
      valueGroup(
        func,
        'derived',
        'Derived pointers',
        'Point inside an object, and move with their base.',
      ),
      valueGroup(func, 'base', 'Base references', 'Point at the start of an object.'),
      valueGroup(
        func,
        'reference',
        'References',
        'The rewrite did not class these, or removed them first.',
      ),
      valueGroup(func, 'safepoint', 'Safepoints', 'Calls during which a collection may happen.'),
      func.next_value &&
        note(
          `Left out: the stories of the last ${counted(values, 'value')}. ${explain} tells the first of those, and likewise any other.`,
        ),
      functions > 0 &&
        note(
          `Left out: ${counted(functions, 'more function')}. ${narrowed} makes a page of the first of those, and likewise of any other.`,
        ),
    ),
  ];
}
