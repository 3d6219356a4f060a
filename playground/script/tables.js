// What the menus offer. bundle.js takes it from the tool's own tables and tutorials/examples/.
/** @import {Run} from '../../viz/explorer/script/recording.js' */

/**
 * @typedef {{name: string, text: string, options: string}} Example
 * @typedef {Example & {chapter: string, summary: string, hints: string[], solution: string}} Exercise
 * @typedef {{name: string, joint: string, help: string, placeholder: string, is_flag: boolean,
 *            is_one_choice: boolean, repeats: boolean,
 *            choices: {name: string, description: string}[]}} Option
 */

/** @type {{examples: Example[], exercises: Exercise[], options: Option[], emptyRun: Run}} */
// @ts-expect-error: bundle.js defines it.
export const { examples, exercises, options, emptyRun } = TABLES; // eslint-disable-line no-undef
