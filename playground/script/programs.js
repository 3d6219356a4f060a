// The program in the editor: where it came from, where its edits are kept, and its address.
//
// An example or a link is never changed. The first edit makes a *draft* of it, under a new key in
// the browser's storage, and each exercise has a draft of its own. So opening one thing can't
// destroy the edit of another.
//
//     #example=list&options=-O                 an example
//     #exercise=fix-stale                      your own answer to an exercise
//     #name=list&program=eJxVj...&right=slots  any text, compressed; the rest is the explorer's
//
// The address follows each edit a moment later. A reload may come sooner, so the history's entry
// also names the draft, which is saved at once.
import { examples, exercises } from './tables.js';

/**
 * @typedef {object} Program
 * @property {string} key  Its draft's; '' for an example or a link that has not been edited.
 * @property {string} name
 * @property {string} text
 * @property {string} options  Words of the tool's command line, with spaces between.
 * @property {string} exercise  The one that it answers, if any.
 * @property {number} [time]  Of the last edit.
 */

export const longestText = 1 << 20;

// ---- Drafts ----

const prefix = 'rootwalk:';

/** Those that the browser would not store. @type {Map<string, Program>} */
const unsaved = new Map();

/** @param {string} key @returns {Program | undefined} */
export function draftAt(key) {
  try {
    const draft = unsaved.get(key) ?? JSON.parse(localStorage.getItem(key) ?? '');
    const fields = [draft.name, draft.text, draft.options, draft.exercise];
    return fields.every((field) => typeof field === 'string') ? { ...draft, key } : undefined;
  } catch {
    return undefined;
  }
}

/** The latest first, and without the answers to exercises. */
export function ownDrafts() {
  const keys = new Set(unsaved.keys());
  try {
    for (const key of Object.keys(localStorage)) keys.add(key);
  } catch {
    // The browser forbids storage.
  }
  return [...keys]
    .flatMap((key) => (key.startsWith(`${prefix}draft:`) && draftAt(key)) || [])
    .sort((a, b) => (b.time ?? 0) - (a.time ?? 0));
}

/** Gives whether the draft will outlast the page. @param {Program} program */
export function save(program) {
  program.time = Date.now();
  if (!program.key) {
    program.key = `${prefix}draft:${program.time}`;
    history.replaceState({ key: program.key }, '');
  }
  try {
    localStorage.setItem(program.key, JSON.stringify(program));
    unsaved.delete(program.key);
  } catch {
    unsaved.set(program.key, program);
  }
  return !unsaved.has(program.key);
}

/** @param {Program} program */
export function discard({ key }) {
  unsaved.delete(key);
  if (draftAt(key)) localStorage.removeItem(key);
}

// ---- Examples and exercises ----

/** @template {{name: string}} T @param {T[]} all @param {string} name @param {string} noun */
function find(all, name, noun) {
  const found = all.find((each) => each.name === name);
  if (!found) throw new Error(`there is no ${noun} '${name.slice(0, 40)}'`);
  return found;
}

/** @param {string} name @returns {Program} */
export const exampleNamed = (name) => ({
  ...find(examples, name, 'example'),
  key: '',
  exercise: '',
});

/** @param {string} name @returns {Program} */
export function answerTo(name) {
  const { text, options } = find(exercises, name, 'exercise');
  const key = `${prefix}exercise:${name}`;
  return draftAt(key) ?? { key, name, text, options, exercise: name };
}

// ---- The address ----

/** @param {string} text */
async function packed(text) {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream('deflate'));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/** A short link could hold a huge text, so this stops reading early. @param {string} code */
async function unpacked(code) {
  let text = '';
  try {
    const base64 = code.replaceAll('-', '+').replaceAll('_', '/');
    const reader = new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))])
      .stream()
      .pipeThrough(new DecompressionStream('deflate'))
      .pipeThrough(new TextDecoderStream())
      .getReader();
    while (text.length <= longestText) {
      const { done, value } = await reader.read();
      if (done) return text;
      text += value;
    }
    await reader.cancel();
  } catch {
    throw new Error('it is damaged, or was cut short');
  }
  throw new Error('its program is larger than 1 MB');
}

/** Throws, with the reason, if the address makes no sense. @returns {Promise<Program>} */
export async function programInAddress() {
  const draft = draftAt(history.state?.key ?? '');
  if (draft) return draft;
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const { program: code, exercise = '', example = 'list', name = '', options } = given;
  let program;
  if (code !== undefined) {
    if (exercise) find(exercises, exercise, 'exercise');
    const plainName = /^\w[\w.-]{0,39}$/.test(name) ? name : 'shared';
    program = { key: '', name: plainName, text: await unpacked(code), options: '', exercise };
  } else {
    program = exercise ? answerTo(exercise) : exampleNamed(example);
  }
  return { ...program, options: options ?? program.options };
}

/** Puts the program in the address, and leaves the view there. @param {Program} program @param {AbortSignal} signal */
export async function writeProgram({ key, name, text, options, exercise }, signal) {
  const example = !exercise && examples.find((each) => each.name === name && each.text === text);
  const isUntouched = key && exercises.some((each) => each.name === exercise && each.text === text);
  const code = example || isUntouched || text.length > longestText ? '' : await packed(text);
  if (signal.aborted) return;
  const address = new URLSearchParams(location.hash.slice(1));
  const parts = { example: example && name, exercise, name: code && name, program: code };
  for (const [part, value] of Object.entries({ options, ...parts })) {
    address.delete(part);
    if (value) address.set(part, value);
  }
  if (example && example.options && !options) address.set('options', '');
  history.replaceState({ key }, '', `#${address}`);
}
