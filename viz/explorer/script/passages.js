// The instructions round a safepoint, as the simulator ran them: a listing, the registers and the
// frame. viz/run/passages.h says how such a passage is recorded.
/** @import {Func} from './data.js' */
/** @import {Episode} from './episodes.js' */
/** @import {Holding, Passage, Run} from './recording.js' */
import { absent, counted, functionWithId } from './data.js';
import { classes, html } from './dom.js';
import { note, withNames } from './follow.js';

/** What each place holds after each step. @param {Passage} passage */
function holdingsOf({ steps }) {
  /** @type {Holding[]} */
  let holdings = [];
  return steps.map(({ changes }) => {
    holdings = [...holdings];
    for (const holding of changes) holdings[holding.place] = holding;
    return holdings;
  });
}

/** @param {string} place */
const isInFrame = (place) => place.startsWith('[');

/** @param {string[]} items */
const inProse = (items) =>
  items.length < 3 ? items.join(' and ') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;

/** The first few, and a count of the rest. @param {string[]} items */
const someOf = (items) =>
  inProse(items.length > 4 ? [...items.slice(0, 3), `${items.length - 3} more`] : items);

/** @param {Holding} holding */
const pointee = ({ serial, offset }) =>
  `${offset === 0 ? 'at' : `${counted(offset, 'byte')} into`} object #${serial}`;

/** @param {Run} run @param {Passage} passage @param {Holding[][]} holdings @param {number} index */
function tellPassage(run, passage, holdings, index) {
  const { places, steps, first_collection: first, last_collection: last } = passage;
  const { kind, reads, written, line } = steps[index];
  const [before, after] = [holdings[index - 1], holdings[index]];
  const site = run.sites[passage.site];
  const call = steps.findIndex((step) => step.kind === 'safepoint');
  const code = `\`${passage.lines[line]}\``;
  const [source, result] = [before?.[reads[0]], after[written]];

  /** @param {Holding} holding */
  const where = ({ place }) => `\`${places[place]}\``;
  /** @param {Holding} holding */
  const what = ({ name, is_reference: isReference }) =>
    isReference ? name : `a word${name ? ` for ${name}` : ''}`;
  /** @param {Holding} holding */
  const held = (holding) =>
    holding.is_reference ? `${holding.name} in ${where(holding)}` : where(holding);
  /** Whether nothing changes it between two steps. @param {number} place @param {number} from @param {number} to */
  const isKept = (place, from, to) =>
    holdings.slice(from, to + 1).every((all) => all[place].text === holdings[from][place].text);
  /** Whether it still has what the collector wrote. @param {number} place */
  const isRewritten = (place) =>
    steps.some(
      (step, at) =>
        step.kind === 'rewrite' &&
        step.written === place &&
        at < index &&
        isKept(place, at, index - 1),
    );
  const isRoot = () =>
    index < call && steps[call].reads.includes(written) && isKept(written, index, call);

  function tellAction() {
    switch (kind) {
      case 'begin':
        return `${site.name} is about to call ${passage.callee}, and ${first === last ? `collection ${first}` : `collections ${first} to ${last}`} will run before that call ends. Step through what it does on the way there and afterwards.`;
      case 'store': {
        const old = before[written];
        const loss = old.is_reference && old.value !== result.value ? `, over ${old.name}` : '';
        return `Store ${what(result)} from ${where(source)} in ${where(result)}${loss}.${isRoot() ? ' The collector will look there.' : ''}`;
      }
      case 'load': {
        const move = `${what(result)} from ${where(source)} into ${where(result)}.`;
        const isRenamed =
          source.is_reference && result.is_reference && source.value !== result.value;
        const alias = isRenamed ? ` Until now that word stood for ${source.name}.` : '';
        if (!isRewritten(source.place)) return `Load ${move}${alias}`;
        return `Reload ${move} It gets the new address, \`${result.text}\`, which the collector wrote there.${alias}`;
      }
      case 'copy':
        return `Copy ${what(result)} from ${where(source)} to ${where(result)}.${isRoot() ? ' The call preserves that register, and the collector will look there.' : ''}`;
      case 'read':
      case 'write': {
        const target =
          source.serial === 0 || source.is_stale ? '' : `, which points ${pointee(source)}`;
        return `${code} ${kind}s memory through ${held(source)}${target}.${result?.is_reference ? ` ${where(result)} now holds ${result.name}.` : ''}`;
      }
      case 'compare':
        return `${code} compares, and sets the flags for a later instruction.`;
      case 'jump':
        return `${code} jumps.`;
      case 'pass':
        return `${code} goes on to the next instruction.`;
      case 'other':
        if (!result) {
          const changed = after.filter(({ place, text }) => text !== before[place].text).map(where);
          const use = source?.is_reference ? `takes ${held(source)}, and ` : '';
          return `${code} ${use}changes ${someOf(changed) || 'none of the places that are shown'}.`;
        }
        return `${code} puts ${result.is_reference ? result.name : `\`${result.text}\``} in ${where(result)}.`;
      case 'call':
        return `${code} makes another call, which is not followed here.`;
      case 'leave':
        return `${site.name} is done, and gives up its frame.`;
      case 'safepoint': {
        const roots = reads.map((place) => held(after[place]));
        const lead = `Call ${passage.callee}${site.mark ? `, safepoint ${site.mark}` : ''}.`;
        if (roots.length === 0) return `${lead} None of the places here is a root.`;
        return `${lead} The collector is told to look for ${someOf(roots)}.`;
      }
      case 'rewrite': {
        const saved = isInFrame(places[written])
          ? ''
          : ' The register was saved in memory during the call, and that is the word it changes.';
        const reason =
          source && source.place !== written
            ? `The base ${held(source)} has moved, so the`
            : `${result.serial === 0 ? 'The' : `Object #${result.serial} has moved, so the`}`;
        return `${reason} collector rewrites ${held(result)}: \`${before[written].text}\` becomes \`${result.text}\`.${saved}`;
      }
      case 'return':
      case 'unwind': {
        const lead =
          kind === 'return'
            ? `The call returns${result?.is_reference ? ` ${held(result)}` : ''}.`
            : 'The call never returns: a throw or a `longjmp` brings the frame here instead.';
        const stale = after.filter((holding) => holding.is_stale).map(where);
        if (stale.length === 0) return lead;
        return `${lead} Nothing has updated ${someOf(stale)}, so ${stale.length === 1 ? 'it is' : 'they are'} stale. That does no harm unless the code reads ${stale.length === 1 ? 'it' : 'them'} again.`;
      }
    }
  }

  const stale = reads.map((place) => before[place]).find((holding) => holding.is_stale);
  const warning = stale
    ? ` But ${where(stale)} is stale: it points to where object #${stale.serial} was before the collection.`
    : '';
  const isStopped = passage.is_stopped && index === steps.length - 1;
  const ending = ` The run is stopped ${kind === 'call' ? 'during that call' : 'here'}.`;
  return tellAction() + warning + (isStopped ? ending : '');
}

/**
 * A row of the registers or of the frame.
 * @param {string} place @param {Holding} holding @param {string | false} role @param {Func} [func]
 */
function holdingRow(place, holding, role, func) {
  const { text, name, serial, offset, is_stale: isStale } = holding;
  const object = serial === 0 ? '' : `#${serial}${offset === 0 ? '' : `+${offset}`}`;
  const lead = name && !holding.is_reference && html('span', { class: 'quiet' }, 'for ');
  return html(
    'tr',
    { class: classes(role, isStale && 'stale'), 'data-place': place },
    html('th', { scope: 'row' }, place),
    html('td', { class: 'held' }, lead, ...withNames(name, func)),
    html('td', { class: 'bits' }, text),
    html('td', { class: 'object' }, object && (isStale ? `✗ was ${object}` : `→ ${object}`)),
  );
}

/** @param {Run} run @param {Passage} passage @param {Holding[][]} holdings @param {number} index */
function machineView(run, passage, holdings, index) {
  const { places, lines, steps } = passage;
  const { kind, line, reads, written } = steps[index];
  const func = functionWithId(run.sites[passage.site].function);
  const call = steps.find((step) => step.kind === 'safepoint')?.line;

  const listing = lines.map((text, at) =>
    html(
      'div',
      { class: classes('line', at === line && 'now', (line === absent || at > line) && 'quiet') },
      html('span', { class: 'margin' }, at === line ? '▶' : at === call && '♦'),
      text,
    ),
  );
  /** @param {number} place */
  const isUsed = (place) =>
    steps.some((step) => step.written === place || step.reads.includes(place)) ||
    holdings.some((all) => all[place].serial !== 0 || all[place].is_reference);
  // A small frame is shown whole.
  const words = places.filter(isInFrame).length;
  /** @param {number} place */
  const isShown = (place) => isUsed(place) || (isInFrame(places[place]) && words <= 8);
  const leftOut =
    passage.words_left_out + places.filter((place, at) => isInFrame(place) && !isShown(at)).length;
  /** @param {string} title @param {boolean} inFrame */
  const table = (title, inFrame) => {
    const rows = places.flatMap((place, at) => {
      if (isInFrame(place) !== inFrame || !isShown(at)) return [];
      const role = at === written ? 'written' : reads.includes(at) && 'read';
      return holdingRow(place, holdings[index][at], role, func);
    });
    const body =
      rows.length > 0 ? html('table', {}, ...rows) : html('p', { class: 'quiet' }, 'None.');
    return html('section', {}, html('h3', {}, title), body);
  };
  const isInCall = kind === 'safepoint' || kind === 'rewrite';
  return html(
    'div',
    { class: 'machine', 'data-f': func?.id },
    html(
      'section',
      { class: 'trace' },
      html('h3', {}, 'Instructions, as they ran'),
      html('div', { class: 'lines viewport' }, ...listing),
    ),
    html(
      'div',
      { class: 'places' },
      table('Slots of the frame', true),
      leftOut > 0 && note(`Left out: ${counted(leftOut, 'more word')} of the frame.`),
      table(isInCall ? 'Registers, as the frame left them' : 'Registers', false),
    ),
  );
}

/** @param {Run} run @param {Passage} passage @param {number} number @returns {Episode} */
function passageEpisode(run, passage, number) {
  const site = run.sites[passage.site];
  const holdings = holdingsOf(passage);
  return {
    name: `instructions-${number}`,
    title: `Instructions ${number}`,
    summary: `round ${site.mark || 'a call'} in ${site.name}`,
    time: passage.first_collection - 0.125,
    interest: -1, // A collection comes first, since every run has those.
    length: passage.steps.length,
    at: (index) => ({
      caption: tellPassage(run, passage, holdings, index),
      site: run.sites[passage.steps[index].site],
      scene: machineView(run, passage, holdings, index),
    }),
  };
}

/** They are recorded as they end, and numbered as they begin. @param {Run} run */
export const passageEpisodes = (run) =>
  [...run.passages]
    .sort((a, b) => a.first_collection - b.first_collection)
    .map((passage, index) => passageEpisode(run, passage, index + 1));
