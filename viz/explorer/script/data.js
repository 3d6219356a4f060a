// The page's data: its types, the ways to look things up in it, and how its parts are spelled.
//
// viz/explorer/page.cpp writes the data; page.h beside it and viz/run/recording.h say what the
// members mean. A `value` is the number of a value in the input's function. JSON's null is not used
// for a missing number: that is `absent`.

/**
 * @typedef {object} Page
 * @property {string} path
 * @property {Stage[]} stages
 * @property {string} first_stage
 * @property {Record<string, string>} marks  For each look.
 * @property {Func[]} functions
 * @property {number} function_count  Like every count, it includes those left out of the page.
 * @property {Run | null} run
 *
 * @typedef {{name: string, title: string, description: string, has_picture: boolean}} Stage
 *
 * @typedef {object} Func
 * @property {number} id
 * @property {string} name
 * @property {string} bare_name  As --function takes it: without its `@`, quotes or escapes.
 * @property {number} root_count
 * @property {Value[]} values
 * @property {number} value_count
 * @property {[name: string, value: number, look: string][]} aliases
 * @property {Listing} source
 * @property {Record<string, Listing>} listings  For each stage, like the albums.
 * @property {Record<string, Album>} albums
 * @property {Walkthrough[]} walkthroughs
 *
 * @typedef {{stage: string, sentences: string[], left_out: number}} Chapter
 * @typedef {{name: string, line: number, look: string, is_safepoint: boolean, base: number,
 *            story: Chapter[]}} Value
 * @typedef {[text: string, ...values: number[]]} Line
 * @typedef {{lines: Line[], line_count: number, first_line?: number}} Listing
 * @typedef {{sheets: {svg: string, notes: string[]}[], page_count: number}} Album
 *
 * @typedef {{text: string, value: number, look: string}} Label
 * @typedef {{row: number, column: number, label: Label, reason: string}} Entry
 * @typedef {{name: string, title: string, stage: string, idea: string, moves_along_rows: boolean,
 *            rows: Label[], columns: Label[], steps: {title: string, entries: Entry[]}[],
 *            left_out: number, excuse: string}} Walkthrough
 */

/**
 * @typedef {object} Run
 * @property {Site[]} sites
 * @property {Collection[]} collections
 * @property {Incident[]} incidents
 * @property {number} collection_count
 * @property {number} incident_count
 * @property {string} ending
 * @property {boolean} has_failed
 * @property {string} output
 * @property {string} errors
 * @property {Culprit} [culprit]  If the run stopped on a stale pointer.
 *
 * @typedef {{place: string, name: string, value: number, is_deopt: boolean}} SiteLocation
 * @typedef {{address: number, name: string, function: number, line: number,
 *            mark: string, record: number, locations: SiteLocation[]}} Site
 * @typedef {{kind: string, base_location: number, derived_location: number, lane: number,
 *            base_slot: number, derived_slot: number, base: number, derived: number,
 *            new_base: number, new_derived: number}} Root
 * @typedef {{site: number, roots: Root[], root_count: number}} Frame
 * @typedef {{serial: number, address: number, copy: number, field_count: number,
 *            word_count: number, fields: number[], new_fields: number[],
 *            data: string[]}} HeapObject
 * @typedef {{kind: 'frame' | 'read' | 'copy' | 'rewrite' | 'scan', owner: number,
 *            part: number}} CollectionStep
 * @typedef {{number: number, cause: string, is_finished: boolean, frames: Frame[],
 *            objects: HeapObject[], steps: CollectionStep[], frame_count: number,
 *            object_count: number, copy_count: number, interest: number}} Collection
 * @typedef {{kind: 'deoptimize' | 'patch' | 'throw' | 'catch' | 'stale',
 *            collections_before: number, site: number, other: number, pointer: number,
 *            values: string[], is_use: boolean, collection: number, location: number}} Incident
 * @typedef {{function: number, value: number, name: string, site: number, place: string,
 *            is_inferred: boolean}} Culprit
 */

/** @type {Page} */
export const page = JSON.parse(document.getElementById('data')?.textContent ?? '');

/** What stands for a missing number: the compiler's `no_index`. */
export const absent = 0xffffffff;

export const wordSize = 8;

/** The file as it was written is shown like one more stage. */
const sourceStage = {
  name: 'source',
  title: 'Source',
  description: 'The function as it is in the file. Click any value to follow it.',
  has_picture: false,
};
export const stages = [sourceStage, ...page.stages];

/** @param {string} name */
export const stageNamed = (name) => stages.find((stage) => stage.name === name) ?? sourceStage;

/** @param {number} id */
export const functionWithId = (id) => page.functions.find((func) => func.id === id);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} address */
export const hex = (address) => (address === 0 ? 'null' : `0x${address.toString(16)}`);

/** @param {Site} site */
export const spot = (site) => (site.line ? `${site.name}, line ${site.line}` : site.name);

/** For the shell. @param {string} word */
const quoted = (word) => (/^[\w./@%=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/**
 * A command line that is safe to paste, whatever the names hold.
 * @param {string} verb @param {Func} func @param {Record<string, string | number>} options
 */
export function command(verb, func, options) {
  const words = Object.entries({ function: func.bare_name, ...options }).map(
    ([option, value]) => `--${option}=${value}`,
  );
  return `\`rootwalk ${[verb, page.path, ...words].map(quoted).join(' ')}\``;
}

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
