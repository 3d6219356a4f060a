// The recorded run: its types, which viz/run/recording.h explains, and how its parts are spelled.
import { counted, wordSize } from './data.js';

/**
 * @typedef {object} Run
 * @property {Site[]} sites
 * @property {Collection[]} collections
 * @property {Incident[]} incidents
 * @property {Passage[]} passages
 * @property {number} collection_count
 * @property {number} incident_count
 * @property {string} ending
 * @property {boolean} has_failed
 * @property {boolean} is_output_cut
 * @property {string} output
 * @property {string} errors
 *
 * @typedef {{place: string, name: string, value: number, is_deopt: boolean}} SiteLocation
 * @typedef {{address: number, name: string, function: number, instruction: number, line: number,
 *            source_file: number, source_line: number, where: string, mark: string,
 *            record: number, locations: SiteLocation[], is_elsewhere: boolean}} Site
 *
 * @typedef {{place: string, name: string, value: number, address: number, before: number,
 *            after: number, before_text: string, after_text: string, tag: string}} RootWord
 * @typedef {{base: RootWord, derived: RootWord, target: {object: number, serial: number},
 *            inert: string, distance: string}} Root
 * @typedef {{site: number, stack: number, depth: number, roots: Root[], root_count: number,
 *            group: '' | 'globals' | 'locals' | 'remembered' | 'pinned',
 *            has_shadow_entry: boolean}} Frame
 * @typedef {{title: string, thread: number, is_suspended: boolean, left_out: number,
 *            frame_count: number}} Stack
 * @typedef {{number: number, place: 'asking' | 'poll' | 'runtime' | 'foreign', start: number,
 *            site: number, callee: number, nanoseconds: number}} Thread
 * @typedef {{serial: number, address: number, copy: number, word_count: number,
 *            fields: {before: number, after: number, serial: number, tag: string, inert: string,
 *                     text: string}[],
 *            data: string[], is_outside: boolean, pin: string}} HeapObject
 * @typedef {{kind: 'frame' | 'read' | 'rewrite' | 'skip' | 'copy' | 'scan' | 'update' | 'pin',
 *            owner: number, part: number}} CollectionStep
 * @typedef {{number: number, cause: string, is_finished: boolean, frames: Frame[],
 *            objects: HeapObject[], steps: CollectionStep[], frame_count: number,
 *            object_count: number, copy_count: number, interest: number,
 *            is_foreign: boolean, extent: 'whole' | 'minor' | 'major', stacks: Stack[],
 *            threads: Thread[], thread_count: number, residents: HeapObject[],
 *            pinned_count: number, outside_count: number, old_count: number}} Collection
 *
 * @typedef {{leftover: {site: number, depth: number, pointer: number, has_returned: boolean},
 *            location: SiteLocation, is_number: boolean, listed_place: string}} Holder
 * @typedef {{depth: number, site: number, block: string, is_handler: boolean}} Landing
 * @typedef {{kind: 'deoptimize' | 'patch' | 'throw' | 'catch' | 'stale' | 'stopped' | 'finding',
 *            site: number, other: number, values: string[], pointer: number, stack: number[],
 *            number: number, collections_before: number, is_repeated: boolean,
 *            is_uncaught: boolean, landings: Landing[], remarks: {site: number, text: string}[],
 *            is_use: boolean, name: string, collection: number, holders: Holder[]}} Incident
 *
 * @typedef {{place: number, text: string, name: string, value: number, is_reference: boolean,
 *            serial: number, offset: number, is_stale: boolean}} Holding
 * @typedef {{kind: 'begin' | 'store' | 'load' | 'copy' | 'read' | 'write' | 'compare' |
 *                  'jump' | 'pass' | 'other' | 'call' | 'leave' |
 *                  'safepoint' | 'rewrite' | 'return' | 'unwind',
 *            line: number, site: number, reads: number[], written: number,
 *            changes: Holding[]}} PassageStep
 * @typedef {{site: number, callee: string, first_collection: number, last_collection: number,
 *            places: string[], words_left_out: number, lines: string[], steps: PassageStep[],
 *            is_stopped: boolean}} Passage
 */

/** @param {Site} site */
export const siteName = (site) => (site.where ? `${site.name}, ${site.where}` : site.name);

/** @param {{name: string, place: string}} word */
export const wordName = ({ name, place }) =>
  [name, place && `\`${place}\``].filter(Boolean).join(' in ');

/** @param {Root} root */
export const isDerived = ({ base, derived }) => base.address !== derived.address;

/** @param {{tag: string}} word */
export const withTag = ({ tag }) => (tag ? `, with the tag \`${tag}\`` : '');

/** Whether it is listed as a base, and is not one. @param {Root} root */
export const isBadBase = ({ base, target }) => base.before !== target.object;

/** @param {Collection} collection @param {number} serial */
export function objectName({ objects, residents }, serial) {
  const isDrawn = [...objects, ...residents].some((object) => object.serial === serial);
  return `object #${serial}${isDrawn ? '' : ', which is not drawn'}`;
}

/** The one that is emptied, and the one that is filled. @param {Collection} collection */
export function spacesOf({ extent, is_foreign: isForeign }) {
  if (isForeign) return ['Given to move', 'Returned by move'];
  if (extent === 'major') return ['Old space', 'Next old space'];
  return extent === 'minor' ? ['Nursery', 'Old space'] : ['Old space', 'New space'];
}

/** What a root's base points at. @param {Collection} collection @param {Root} root */
export function whereBasePoints(collection, { base, target }) {
  if (target.object === 0) return `at no object of the ${spacesOf(collection)[0].toLowerCase()}`;
  const offset = base.before - target.object;
  const size = collection.objects.find(({ serial }) => serial === target.serial)?.word_count;
  const name = objectName(collection, target.serial);
  if (offset === 0) return `at the start of ${name}`;
  if (offset >= wordSize * (size ?? Infinity)) return `just past the end of ${name}`;
  return `${counted(offset, 'byte')} into ${name}`;
}

/** @param {Collection} collection @param {number} index  Of a stack. */
export const framesLeftOut = ({ frames, stacks }, index) =>
  stacks[index].frame_count - frames.filter(({ stack }) => stack === index).length;
