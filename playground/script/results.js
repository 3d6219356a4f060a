// What is said below the editor: the compiler's messages, how the run went, and an exercise's verdict.
/** @import {Run} from '../../viz/explorer/script/recording.js' */
/** @import {Message, Place, Verdict} from './jobs.js' */
/** @import {Exercise} from './tables.js' */
import { classes, html } from '../../viz/explorer/script/dom.js';

const mostMessages = 100;

/** @param {Message[]} messages @param {(place: Place) => void} goTo */
export const messagesView = (messages, goTo) => [
  ...messages
    .slice(0, mostMessages)
    .map(({ severity, text, places: [place] }) =>
      html(
        'p',
        { class: `message ${severity}` },
        html('b', {}, severity),
        place && ' at ',
        place &&
          html('button', { class: 'link', onclick: () => goTo(place) }, `line ${place.line}`),
        `: ${text}`,
      ),
    ),
  ...(messages.length > mostMessages ? [html('p', {}, 'The rest are marked in the editor.')] : []),
];

/** @param {Run} run @param {() => void} openRun */
export const runView = (run, openRun) => [
  html(
    'p',
    { class: classes(run.has_failed && 'failure') },
    `${run.ending} `,
    run.collections.length + run.incidents.length > 0 &&
      html('button', { id: 'open-run', class: 'link', onclick: openRun }, 'Step through it'),
  ),
  ...[run.errors, run.output].filter(Boolean).map((text) => html('pre', {}, text)),
];

const verdictTitles = {
  passing: 'Passing. Well done!',
  failing: 'Failing.',
  'not-started': 'Not started. As it stands:',
};

/** @param {Verdict} verdict */
export const verdictView = ({ status, problem }) => [
  html('p', { class: status }, html('b', {}, verdictTitles[status])),
  ...(problem ? [html('pre', {}, problem)] : []),
];

/** Each hint is inside the one before, since each gives more away. @param {Exercise} exercise */
export function exerciseView({ summary, chapter, hints, solution }) {
  const help = hints.reduceRight(
    (rest, hint, index) =>
      html(
        'details',
        {},
        html('summary', {}, `Hint ${index + 1} of ${hints.length}`),
        html('pre', {}, hint),
        rest,
      ),
    html('details', {}, html('summary', {}, 'Our solution'), html('pre', {}, solution)),
  );
  const link = html(
    'a',
    { class: 'link', href: `../tutorials/${chapter}.html` },
    `chapter ${parseInt(chapter)}`,
  );
  return [html('p', {}, `${summary}, after reading `, link, '. Each edit is graded.'), help];
}
