// A handshake as a timeline. Each thread has a lane, in which time runs from left to right: before
// the request, the wait for the slowest thread, and the collection. Only the wait is to scale.
/** @import {Collection, Run, Thread} from './recording.js' */
/** @import {Episode} from './episodes.js' */
import { absent, counted } from './data.js';
import { classes, html } from './dom.js';
import { note } from './follow.js';
import { siteName } from './recording.js';
import { go } from './state.js';

/** @param {number} nanoseconds */
const duration = (nanoseconds) =>
  nanoseconds < 1e6
    ? `${(nanoseconds / 1e3).toFixed(1)} µs`
    : `${(nanoseconds / 1e6).toFixed(1)} ms`;

/** @param {Run} run @param {Thread} thread */
const calleeOf = ({ sites }, { callee }) => sites[callee]?.name ?? 'foreign code';

/** @param {Run} run @param {Collection} collection @param {Thread} thread */
function tellThread(run, { cause }, thread) {
  const { number, place, site, nanoseconds } = thread;
  const where = site === absent ? '' : ` (${siteName(run.sites[site])})`;
  const after = `${duration(nanoseconds)} after the request`;
  const already = `Thread ${number} had stopped already, in`;
  switch (place) {
    case 'asking':
      return `Thread ${number}${where} needs a collection, because ${cause}. No object may move while another thread runs compiled code. So it sets the flag that every poll reads, and waits.`;
    case 'poll':
      if (nanoseconds === 0) return `${already} a poll${where}.`;
      return `Thread ${number} runs on to a poll${where}, sees the flag, and stops. That is ${after}: its time to safepoint.`;
    case 'runtime':
      if (nanoseconds === 0) return `${already} a call of the runtime${where}.`;
      return `Thread ${number} calls the runtime${where}. Such a call is a safepoint too, so it stops there, ${after}.`;
    case 'foreign': {
      const call =
        nanoseconds === 0
          ? `is in ${calleeOf(run, thread)}`
          : `enters ${calleeOf(run, thread)}, ${after}`;
      return `Thread ${number} ${call}, through a GC transition${where}. It need not stop: foreign code leaves its frames alone. If the call returns during the collection, the thread waits.`;
    }
  }
}

/**
 * The bars of a lane, each with its look, its share of the width in percent, and its text.
 * @param {Run} run @param {Thread} thread @param {number} longest
 * @returns {[string, number, string][]}
 */
function barsOf(run, thread, longest) {
  const [before, wait] = [20, 45];
  const { place, nanoseconds } = thread;
  const ran = nanoseconds === 0 ? 0 : before + (wait * nanoseconds) / longest;
  if (place === 'asking') {
    return [
      ['added', before, 'runs'],
      ['muted', wait, 'asks, and waits'],
      ['base', 100 - before - wait, 'collects'],
    ];
  }
  const rest = {
    poll: 'in a poll',
    runtime: 'in the runtime',
    foreign: `in ${calleeOf(run, thread)}`,
  };
  return [
    ['added', ran, `runs ${duration(nanoseconds)} more`],
    [place === 'foreign' ? 'derived' : 'safepoint', 100 - ran, rest[place]],
  ];
}

/** Each leads to the step at which the walk reaches it. @param {Run} run @param {Collection} collection @param {Thread} thread */
function frameLinks(run, { number, stacks, frames, steps }, thread) {
  const index = stacks.findIndex((stack) => stack.thread === thread.number);
  const links = steps.flatMap(({ kind, owner }, step) => {
    if (kind !== 'frame' || frames[owner].stack !== index) return [];
    const { site, root_count: roots } = frames[owner];
    const onclick = () => go({ episode: `collection-${number}`, step: `${step + 1}` });
    const count = html('span', { class: 'quiet' }, ` ${counted(roots, 'root')}`);
    const title = siteName(run.sites[site]);
    return html('button', { onclick, title }, run.sites[site].name, count);
  });
  const missing = (stacks[index]?.frame_count ?? 0) - links.length;
  return [
    ...links,
    missing > 0 && html('span', { class: 'quiet' }, counted(missing, 'more frame')),
  ];
}

/** @param {Run} run @param {Collection} collection @param {Thread | undefined} now */
function timeline(run, collection, now) {
  const { threads, thread_count: count } = collection;
  const longest = Math.max(...threads.map(({ nanoseconds }) => nanoseconds));
  const lanes = threads.map((thread) => {
    const bars = barsOf(run, thread, longest)
      .filter(([, share]) => share > 0)
      .map(([look, share, text]) =>
        html('span', { class: look, style: `width: ${share}%`, title: text }, text),
      );
    const start = html('span', { class: 'quiet' }, run.sites[thread.start]?.name);
    return html(
      'div',
      { class: classes('lane', thread === now && 'now') },
      html('h3', {}, `Thread ${thread.number} `, start),
      html('div', { class: 'track' }, ...bars),
      html('div', { class: 'frames' }, ...frameLinks(run, collection, thread)),
    );
  });
  const marks = ['', 'flag set', `all safe: ${duration(longest)}`].map((text) =>
    html('span', {}, text),
  );
  const rest = `Left out: ${counted(count - threads.length, 'thread')}, none slower to stop than the slowest here.`;
  return html(
    'div',
    { class: 'timeline' },
    count > threads.length && note(rest),
    html('div', { class: 'lane' }, html('div', { class: 'axis quiet' }, ...marks)),
    ...lanes,
  );
}

/**
 * A step for each thread, in the order in which they stopped, and one for the end.
 * @param {Run} run @param {Collection} collection @returns {Episode}
 */
export function handshakeEpisode(run, collection) {
  const { number, threads, thread_count: count } = collection;
  /** @param {Thread} thread */
  const turn = ({ place, nanoseconds }) => (place === 'asking' ? -1 : nanoseconds);
  const order = [...threads].sort((a, b) => turn(a) - turn(b));
  const end = `Every thread is now at a safepoint, so collection ${number} can begin. Under each lane are the frames that it will walk, innermost first. Choose one to see its roots.`;
  return {
    name: `handshake-${number}`,
    title: `Handshake for ${number}`,
    summary: counted(count, 'thread'),
    time: number - 0.25,
    interest: 20 + new Set(threads.map(({ place }) => place)).size, // More than any collection.
    length: order.length + 1,
    at(step) {
      const thread = order.at(step);
      return {
        caption: thread ? tellThread(run, collection, thread) : end,
        site: run.sites[(thread ?? order[0]).site],
        scene: timeline(run, collection, thread),
      };
    },
  };
}
