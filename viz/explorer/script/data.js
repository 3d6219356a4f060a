// The page's data: its types, the ways to look things up in it, and how its parts are spelled.
//
// viz/explorer/page.cpp writes the data; page.h beside it and viz/run/recording.h say what the
// members mean. A `value` is the number of a value in the input's function. JSON's null is not used
// for a missing number: that is `absent`.
/** @import {Run} from './recording.js' */

/**
 * @typedef {object} Page
 * @property {string} path
 * @property {boolean} is_no_file
 * @property {string | null} input_text  If it is no file, and is small enough.
 * @property {Record<'input' | 'program' | 'environment' | 'block' | 'function' | 'run' | 'arguments', string>} words
 * @property {Stage[]} stages
 * @property {string} first_stage
 * @property {Record<string, string>} marks  For each look.
 * @property {Func[]} functions
 * @property {number} function_count  Like every count, it includes those left out of the page.
 * @property {string} next_function  The first that was left out, if any.
 * @property {Run | null} run
 *
 * @typedef {{name: string, title: string, description: string, has_picture: boolean}} Stage
 *
 * @typedef {object} Func
 * @property {number} id
 * @property {string} name
 * @property {number} interest
 * @property {boolean} has_records
 * @property {string} caveat
 * @property {Value[]} values
 * @property {number} value_count
 * @property {string} next_value  The first that was left out, if any.
 * @property {Variable[]} variables
 * @property {Excerpt[]} excerpts
 * @property {[name: string, first: number][]} blocks
 * @property {[name: string, value: number, look: string][]} aliases
 * @property {Listing} source
 * @property {Record<string, Listing>} listings  For each stage, like the albums.
 * @property {Record<string, Album>} albums
 * @property {Walkthrough[]} walkthroughs
 *
 * @typedef {{stage: string, sentences: string[], left_out: number}} Chapter
 * @typedef {{name: string, line: number, where: string, callee: string, look: string,
 *            is_safepoint: boolean, base: number, story: Chapter[]}} Value
 * @typedef {{name: string, where: string, file: number, first_line: number, last_line: number,
 *            look: string, values: number[], own_values: number[]}} Variable
 * @typedef {[text: string, ...values: number[]]} Line
 * @typedef {{lines: Line[], line_count: number, first_line?: number}} Listing
 * @typedef {Listing & {first_line: number, file: number, file_name: string, excuse: string}} Excerpt
 * @typedef {{svg: string, graph: string, notes: string[], is_partial: boolean, excuse?: string}} Sheet
 * @typedef {{sheets: Sheet[], page_count: number}} Album
 *
 * @typedef {{text: string, value: number, look: string}} Label
 * @typedef {{row: number, column: number, label: Label, reason: string}} Entry
 * @typedef {{name: string, title: string, stage: string, idea: string, moves_along_rows: boolean,
 *            rows: Label[], columns: Label[], steps: {title: string, entries: Entry[]}[],
 *            left_out: number, excuse: string}} Walkthrough
 */

/** In the playground, each edit brings a new one. @type {Page} */
export let page;

/**
 * What the playground does for the explorer. A page that stands alone has none of it.
 * @type {{layOut?: (graph: string) => Promise<string>}}
 */
export const playground = {};

/** What stands for a missing number: the compiler's `no_index`. */
export const absent = 0xffffffff;

export const wordSize = 8;

// The file as it was written is shown like one more stage, and so is the user's own source.
const sourceStage = {
  name: 'source',
  title: 'Source',
  description: 'The function as it is in the IR. Click any value to follow it.',
  has_picture: false,
};
const programStage = {
  name: 'program',
  title: 'Source',
  description: 'What the IR was compiled from. Click a variable or a line to follow it.',
  has_picture: false,
};

/** @type {Stage[]} */
export let stages;

/** @param {Page} data */
export function usePage(data) {
  page = data;
  const hasProgram = page.functions.some((func) => func.excerpts.length > 0);
  sourceStage.title = hasProgram ? 'IR as written' : 'Source';
  stages = [...(hasProgram ? [programStage] : []), sourceStage, ...page.stages];
}

/** @param {string} name */
export const stageNamed = (name) => stages.find((stage) => stage.name === name) ?? sourceStage;

/** @param {string} name */
export const functionNamed = (name) =>
  page.functions.find((func) => func.name === name) ?? page.functions[0];

/** @param {number} id */
export const functionWithId = (id) => page.functions.find((func) => func.id === id);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} address */
export const hex = (address) => (address === 0 ? 'null' : `0x${address.toString(16)}`);

/** For the shell; see `pasteable` in page.cpp for the backquote. @param {string} word */
const quoted = (word) =>
  /^[\w./@%=-]+$/.test(word)
    ? word
    : `'${word.replaceAll("'", "'\\''").replaceAll('`', () => `'"$(printf '\\140')"'`)}'`;

/**
 * A command line for the page's own input and options, in backquotes. It is safe to paste, whatever
 * the names hold. One that runs the program does so as the page's run did.
 * @param {string} verb @param {Record<string, string | number | boolean>} options @param {Func} [func]
 */
export function command(verb, options = {}, func = undefined) {
  const { words } = page;
  const given = Object.entries(options);
  if (func) given.unshift(['function', func.name.slice('@'.length)]);
  const runs = verb === 'run' || options.run;
  const line = [
    words.environment,
    `rootwalk ${verb} ${runs ? words.program : words.input}`,
    ...given.map(([name, value]) => quoted(value === true ? `--${name}` : `--${name}=${value}`)),
    verb === 'viz' && !func && !options.function && words.function,
    (verb === 'viz' || verb === 'show') && words.block,
    runs && words.run,
    runs && words.arguments && `-- ${words.arguments}`,
    verb === 'run' && '</dev/null',
  ];
  const tool = playground.layOut ? 'rootwalk is installed and ' : '';
  const proviso = page.is_no_file ? ` (once ${tool}the input is saved as ${page.path})` : '';
  return `\`${line.filter(Boolean).join(' ')}\`${proviso}`;
}

/** Makes a page whose run is recorded from this collection on. @param {number} collection */
export const recordCommand = (collection) =>
  playground.layOut
    ? `The option \`--collection=${collection}\``
    : command('viz', { run: true, collection, output: `collection-${collection}.html` });

/** @param {number} number @param {number} least @param {number} most */
export const clamp = (number, least, most) => Math.max(least, Math.min(most, number));

/**
 * The first of the items with the highest score.
 * @template T @param {T[]} items @param {(item: T) => number} score
 */
export const best = (items, score) =>
  items.reduce((winner, item) => (score(item) > score(winner) ? item : winner));

/** The whole number in a text that a person may have typed. @param {string} text */
export const numberIn = (text) => Math.trunc(Number(text)) || 0;
