// The page's data, as viz/explorer/page_data.cpp writes it. A value is the number of a value of the
// input; any number that may be missing is then `absent`. See walkthrough.h and
// viz/run/recording.h for what the members mean.

/**
 * @typedef {object} Page
 * @property {string} path
 * @property {Stage[]} stages
 * @property {string} first_stage
 * @property {Record<string, string>} marks  For each look.
 * @property {Func[]} functions
 * @property {number} function_count  With those that were left out, like every count.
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

/**
 * The script's own: a part of the run that can be stepped through, and one step of it.
 * @typedef {{caption: string, site?: Site, owner?: number, scene: Element}} Moment  The caption
 *     names values of the function `owner`, or else of the site.
 *
 * @typedef {{name: string, title: string, summary: string, time: number, interest: number,
 *            length: number, at: (step: number) => Moment}} Episode
 *
 * An incident is told as a row of cards, one for each step.
 * @typedef {{title: string, facts: string[][], caption: string, site?: Site,
 *            scene?: () => Element}} Card
 * @typedef {{title: string, cards: Card[]}} Telling
 */

export {};
