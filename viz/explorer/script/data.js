// The page's data, and the ways of looking things up in it.
/** @import {Page} from './types.js' */

/** @type {Page} */
export const page = JSON.parse(document.getElementById('data')?.textContent ?? '');

/** What stands for a missing number: the compiler's `no_index`. */
export const absent = 0xffffffff;

export const wordSize = 8;

/** The file as it was written is shown like one more stage. */
export const sourceStage = {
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
