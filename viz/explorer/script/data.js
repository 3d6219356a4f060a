// The page's data, and the ways of looking things up in it and spelling them.
/** @import {Func, Page} from './types.js' */

/** @type {Page} */
export const page = JSON.parse(document.getElementById('data')?.textContent ?? '');

export const absent = 0xffffffff;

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

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} address */
export const hex = (address) => (address === 0 ? 'null' : `0x${address.toString(16)}`);

/** @param {number} number @param {number} least @param {number} most */
export const clamp = (number, least, most) => Math.max(least, Math.min(most, number));

/**
 * The first of the items with the highest score.
 * @template T @param {T[]} items @param {(item: T) => number} score
 */
export const best = (items, score) =>
  items.reduce((winner, item) => (score(item) > score(winner) ? item : winner));

/**
 * A command line that is safe to paste, whatever the names hold.
 * @param {string} verb @param {Func} func @param {Record<string, string | number>} options
 */
export function command(verb, func, options) {
  /** @param {string} word */
  const quoted = (word) =>
    /^[\w./@%=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  const name = func.name.replace(/^@"(.*)"$|^@(.*)$/, '$1$2');
  const words = Object.entries({ function: name, ...options }).map(
    ([option, value]) => `--${option}=${value}`,
  );
  return `\`rootwalk ${[verb, page.path, ...words].map(quoted).join(' ')}\``;
}
