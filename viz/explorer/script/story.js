// The panel at the side: the followed value's story.
/** @import {Chapter, Func, Value} from './types.js' */
import { stageNamed } from './data.js';
import { html, iconButton } from './dom.js';
import { marked, note, prose } from './names.js';
import { command } from './spelling.js';
import { openStage } from './stages.js';
import { go } from './state.js';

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
