// Small sums that several views need.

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
