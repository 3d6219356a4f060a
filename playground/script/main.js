// The playground: an editor beside the explorer.
//
// Each edit starts a *round*: the program is compiled and shown, then graded if it answers an
// exercise, and then run. The next edit calls off whatever is left of that.
/** @import {Page} from '../../viz/explorer/script/data.js' */
/** @import {Program} from './programs.js' */
import { best, playground } from '../../viz/explorer/script/data.js';
import { html, keepingFocus } from '../../viz/explorer/script/dom.js';
import { openPage, showAddress, showPage, startExplorer } from '../../viz/explorer/script/main.js';
import { defaults, go } from '../../viz/explorer/script/state.js';
import { makeEditor } from './editor.js';
import { compile, grade, layOut, loadEngine, record } from './jobs.js';
import { bugMenu, optionsForm, plantedBug, programMenu, wordsIn } from './menus.js';
import {
  answerTo,
  discard,
  draftAt,
  exampleNamed,
  longestText,
  programInAddress,
  save,
  writeProgram,
} from './programs.js';
import { exerciseView, messagesView, runView, verdictView } from './results.js';
import { emptyRun, exercises } from './tables.js';

const pauseMilliseconds = 60; // Keys that come faster than this are one edit.

/** One of index.html's. @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const optionsDialog = /** @type {HTMLDialogElement} */ (part('options'));

let program = exampleNamed('list');
let round = new AbortController();
let pictures = new AbortController(); // They are wanted for as long as their page is shown.
/** The program that the explorer shows, as it last compiled. @type {Program | undefined} */
let shown;
let hasExplorer = false;

// ---- A round ----

/** @param {'working' | 'ready' | 'failed'} state @param {string} text */
function report(state, text) {
  part('status').className = state;
  part('status').textContent = text;
}

/** Says, above the explorer, why it has nothing new to show. @param {string} text */
function excuse(text) {
  part('explorer').hidden = shown !== program;
  part('excuse').textContent =
    text && shown === program ? `${text} This is the last version that compiled.` : text;
}

/** @param {Page} page */
function explore(page) {
  pictures.abort();
  pictures = new AbortController();
  // An exercise is about its first function, so that is the one to open.
  if (program.exercise)
    best(page.functions, ({ source }) => -(source.first_line ?? 0)).interest = Infinity;
  const isSame = shown === program;
  shown = program;
  excuse('');
  if (isSame) showPage(page);
  else if (hasExplorer) openPage(page);
  else startExplorer(part('explorer'), page);
  hasExplorer = true;
}

/** What the explorer has for a run until the real one comes. @param {string} ending */
const noRun = (ending) => ({ ...emptyRun, ending });

function openRun() {
  go({ view: 'run', episode: '', step: '0' });
  part('right').focus({ preventScroll: true }); // So the arrow keys take steps.
  part('explorer').scrollIntoView(); // On a phone, it is out of sight.
}

/** @param {AbortSignal} signal */
async function play(signal) {
  const { name, text, options, exercise } = program;
  const input = { name: `${name}.ll`, text, options: wordsIn(options) };
  let activity = '';
  /** @template T @param {string} what @param {Promise<T>} job */
  const during = async (what, job) => {
    report('working', `${(activity = what)}…`);
    const result = await job;
    signal.throwIfAborted();
    return result;
  };
  /** @type {Page | null} */
  let page = null;
  try {
    await during(
      'Loading the compiler',
      Promise.all([loadEngine(), writeProgram(program, signal)]),
    );
    const compiled = await during('Compiling', compile(input, signal));
    page = compiled.page;
    editor.mark(compiled.messages);
    part('messages').replaceChildren(...messagesView(compiled.messages, editor.goTo));
    if (page) explore(Object.assign(page, { run: noRun('The program is running…') }));
    else if (/^#include/m.test(text))
      excuse('This looks like C, and the playground takes only LLVM IR.');
    else excuse('The program does not compile.');
    if (!page) part('outcome').replaceChildren();

    if (exercise) {
      const verdict = await during('Grading', grade(exercise, text, signal));
      part('verdict').replaceChildren(...verdictView(verdict));
      if (!page && verdict.status === 'passing') {
        part('verdict').append(
          'The grader uses its own copy of the code below the dashed line. Yours has an error there.',
        );
      }
    }
    if (!page) return report('failed', 'It does not compile');
    const run = await during('Running', record(input, signal));
    showPage(Object.assign(page, { run }));
    part('outcome').replaceChildren(...runView(run, openRun));
    report('ready', 'Up to date');
  } catch (error) {
    if (signal.aborted) return;
    const reason = `${activity} failed: ${/** @type {Error} */ (error).message}.`;
    report('failed', reason);
    part('outcome').replaceChildren();
    if (activity !== 'Running') part('verdict').replaceChildren();
    if (page) showPage(Object.assign(page, { run: noRun(reason) }));
    else excuse('The program could not be compiled.');
  }
}

function startRound(delay = 0) {
  round.abort();
  const { signal } = (round = new AbortController());
  report('working', 'Compiling…');
  setTimeout(() => signal.aborted || play(signal), delay);
}

// ---- Changing the program ----

/** @param {string} text */
const notify = (text) => (part('notice').textContent = text);

function keep() {
  const isSaved = save(program);
  if (program.text.length > longestText)
    notify('The program is too large for the address to hold.');
  else
    notify(isSaved ? '' : 'This browser will not store your edits. Only the address holds them.');
}

const editor = makeEditor(part('editor'), (text) => {
  const wasKept = Boolean(program.time);
  program.text = text;
  keep();
  if (!wasKept) showControls();
  startRound(pauseMilliseconds);
});

/** @type {import('./menus.js').Adjust} */
function adjustOptions(change) {
  program.options = change(wordsIn(program.options)).join(' ');
  if (program.time) keep();
  showControls();
  startRound();
}

/** @param {Program} next */
function open(next) {
  program = next;
  document.title = `${program.name}.ll · rootwalk playground`;
  editor.open(program.text);
  const exercise = exercises.find(({ name }) => name === program.exercise);
  part('exercise').replaceChildren(...(exercise ? exerciseView(exercise) : []));
  for (const id of ['verdict', 'messages', 'outcome', 'notice']) part(id).replaceChildren();
  showControls();
  excuse('Compiling…');
  startRound();
}

/** Opens it as a new entry of the history, with the usual view. @param {Program} next */
function visit(next) {
  const theme = new URLSearchParams(location.hash.slice(1)).get('theme');
  history.pushState({ key: next.key }, '', `#${new URLSearchParams(theme ? { theme } : {})}`);
  open(next);
}

/** Back and Forward undo changes of view and of program, but not edits. */
async function followAddress() {
  const address = location.hash;
  try {
    const next = await programInAddress();
    if (address !== location.hash) return;
    const isSame = /** @type {const} */ (['key', 'name', 'text', 'options', 'exercise']).every(
      (field) => next[field] === program[field],
    );
    if (!isSame || shown !== program) return open(next);
    showAddress();
    writeProgram(program, round.signal);
  } catch (error) {
    visit(exampleNamed('list'));
    notify(
      `The link could not be opened: ${/** @type {Error} */ (error).message}. Here is an example instead.`,
    );
  }
}

// ---- The controls ----

function showControls() {
  const words = wordsIn(program.options);
  const bug = plantedBug(words);
  keepingFocus(() => {
    part('menus').replaceChildren(programMenu(program, visit), bugMenu(words, adjustOptions));
  });
  part('words').replaceChildren(
    ...(words.length > 0 ? ['With ', html('code', {}, words.join(' '))] : []),
    bug ? `. ${bug.description}` : '',
  );
  part('discard').hidden = !program.time;
}

part('open-options').onclick = () => {
  optionsDialog.replaceChildren(...optionsForm(wordsIn(program.options), adjustOptions));
  optionsDialog.showModal();
};

part('share').onclick = async () => {
  await writeProgram(program, round.signal);
  if (program.text.length > longestText) return notify('The program is too large for a link.');
  try {
    await navigator.clipboard.writeText(location.href);
    notify('Copied a link to this program and this view.');
  } catch {
    notify('Copy the address: it holds this program and this view.');
  }
};

part('download').onclick = () => {
  const href = URL.createObjectURL(new Blob([program.text]));
  html('a', { href, download: `${program.name}.ll` }).click();
};

part('discard').onclick = () => {
  if (!confirm('Throw away your edits of this program?')) return;
  discard(program);
  visit(program.exercise ? answerTo(program.exercise) : exampleNamed('list'));
};

// The explorer's keys are plain letters and arrows, which mean something else on this side.
part('workbench').onkeydown = (event) => event.stopPropagation();

// The same draft may be open in another tab.
addEventListener('storage', ({ key }) => {
  const draft = key === program.key && draftAt(key);
  if (draft) open(draft);
});

// The editor shows the source, and leaves the explorer little room.
defaults.alone = 'right';
playground.layOut = (graph) => layOut(graph, pictures.signal);
document.documentElement.classList.toggle(
  'dark',
  matchMedia('(prefers-color-scheme: dark)').matches,
);
addEventListener('popstate', followAddress);
// Graphviz loads while the program compiles. If that fails, the first real picture will say so.
layOut('digraph {}', new AbortController().signal).catch(() => {});
followAddress();
