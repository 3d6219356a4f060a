// Counts, addresses, sites and commands, as the page writes them.
/** @import {Func, Site} from './types.js' */
import { page } from './data.js';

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
