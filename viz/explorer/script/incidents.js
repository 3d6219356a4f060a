// Incidents: a deoptimization, a patch, a throw, and the faults. Each is told as a row of cards, one
// for each step.
/** @import {Holder, Incident, Landing, Run, Site} from './recording.js' */
/** @import {Episode} from './episodes.js' */
import { absent, command, counted, functionWithId, hex, recordCommand } from './data.js';
import { classes, html } from './dom.js';
import { prose } from './follow.js';
import { isBadBase, siteName, spacesOf, whereBasePoints, wordName } from './recording.js';
import { sceneOf } from './scene.js';

/**
 * @typedef {{title: string, facts: string[][], caption: string, site?: Site,
 *            scene?: () => Element}} Card
 * @typedef {{title: string, cards: Card[]}} Telling
 */

/** @param {Run} run @param {Incident} incident @returns {Telling} */
function deoptimization(run, { site, other, values }) {
  const [dropped, resume] = [run.sites[site], run.sites[other]];
  const places = dropped.locations.filter((place) => place.is_deopt);
  const read = places.map(({ name, place }, index) => [
    name.includes('%') || (!name && /^[[a-z]/.test(place))
      ? wordName({ name, place })
      : 'a constant',
    `\`${values[index]}\``,
  ]);
  return {
    title: 'Deoptimization',
    cards: [
      {
        title: `The frame of ${dropped.name}`,
        site: dropped,
        facts: [['returns to', `\`${hex(dropped.address)}\``], ...read],
        caption: `${dropped.name} gives up. The runtime looks up the call's return address, and reads ${counted(values.length, 'deopt value')} from where record ${dropped.record} says they are.`,
      },
      {
        title: `The frame of ${resume.name}`,
        facts: [
          ['starts at', `\`${hex(resume.address)}\``],
          ...values.map((value, index) => [`argument ${index + 1}`, `\`${value}\``]),
        ],
        caption: `The frame is dropped, and ${resume.name} runs in its place with those values. It will return to the caller of ${dropped.name}.`,
      },
    ],
  };
}

/** @param {Run} run @param {Incident} incident @returns {Telling} */
function patch(run, { site, other, values, is_repeated: isRepeated }) {
  const [sled, target] = [run.sites[site], run.sites[other]];
  const [before, after] = values.map((bytes) => [
    ['bytes', `\`${bytes}\``],
    ['ends at', `\`${hex(sled.address)}\``],
  ]);
  const size = counted(values[0].split(' ').length, 'byte');
  const origin = isRepeated
    ? `This sled of ${size} in ${sled.name} holds the call that an earlier patch wrote.`
    : `The compiler left a sled of ${size} in ${sled.name} in place of a call.`;
  return {
    title: 'Patched sled',
    cards: [
      {
        title: 'The sled',
        site: sled,
        facts: before,
        caption: `${origin} The runtime finds it by the id of record ${sled.record}.`,
      },
      {
        title: `A call of ${target.name}`,
        site: sled,
        facts: [...after, ['target', `\`${hex(target.address)}\``]],
        caption: `It writes a call of ${target.name} over the sled. The call returns to its end, so the same record still describes the frame.`,
      },
    ],
  };
}

// A throw.

/** A row for each frame, or for each run of the same call. @param {Run} run @param {number[]} stack */
function frameFacts(run, stack) {
  const most = 6;
  const starts = [...stack.keys()].filter((depth) => stack[depth] !== stack[depth - 1]);
  const facts = starts.slice(0, most).map((depth, index) => {
    const { name, where } = run.sites[stack[depth]];
    const count = (starts[index + 1] ?? stack.length) - depth;
    return [count > 1 ? `${name}, ${count} times` : name, where];
  });
  if (starts.length > most) facts.push([counted(stack.length - starts[most], 'more frame'), '']);
  return facts;
}

/** @param {Run} run @param {Incident} thrown @param {Landing} landing @param {number} from  The first frame that is left. */
function landingCards(run, { stack }, { depth, site, block, is_handler: isHandler }, from) {
  const pad = run.sites[site];
  const roots = pad.locations.map(wordName).join(', ');
  const relocation = roots
    ? `The call may have moved objects before it threw, so the pad has relocations of its own: ${roots}.`
    : 'The pad relocates nothing, so it must not use a reference from before the call.';
  const dropped = {
    title: 'Frames dropped',
    site: run.sites[stack[from]],
    facts: frameFacts(run, stack.slice(from, depth)),
    caption: `The unwinder drops ${counted(depth - from, 'frame')}, and restores the registers that were saved there. Next is the invoke in ${siteName(run.sites[stack[depth]])}.`,
  };
  const landed = {
    title: isHandler ? 'Landing pad' : 'Cleanup',
    site: pad,
    facts: [
      [`${block} of ${pad.name}`, pad.where],
      ...pad.locations.map((root) => ['relocates', wordName(root)]),
    ],
    caption: `${pad.name} goes on at the landing pad ${block}, which ${isHandler ? 'catches the exception' : 'is a cleanup: the unwinding goes on if it resumes'}. ${relocation}`,
  };
  return depth > from ? [dropped, landed] : [landed];
}

/** @param {Run} run @param {Incident} thrown @returns {Telling} */
function exception(run, thrown) {
  const site = run.sites[thrown.site];
  const next = run.incidents.find(({ number }) => number === thrown.number + 1);
  /** @type {Card[]} */
  const cards = [
    {
      title: 'Thrown',
      site,
      facts: [
        ['in', siteName(site)],
        ['payload', `\`${thrown.values[0]}\``],
      ],
      caption:
        'The program throws a reference, and the unwinder looks up the stack for a handler. The payload is a root from now on, so it survives any collection.',
    },
  ];
  if (!thrown.landings.at(-1)?.is_handler) {
    const unknown = thrown.stack.map((frame) => run.sites[frame]).find((at) => at.is_elsewhere);
    cards.push({
      title: next?.is_uncaught ? 'Not caught' : 'No handler seen',
      site,
      facts: frameFacts(run, thrown.stack),
      caption: next?.is_uncaught
        ? 'No frame has a handler. So none is dropped, no cleanup runs, and the runtime stops the program.'
        : unknown
          ? `${unknown.name} is in another input, whose landing pads are not known here. No frame before it has one with \`catch ptr null\`.`
          : 'None of these frames has a landing pad with `catch ptr null`. Any handler is further out, or is not of that kind.',
    });
    return { title: next?.is_uncaught ? 'Uncaught throw' : 'Throw', cards };
  }
  let from = 0;
  for (const landing of thrown.landings) {
    // A deep recursion may have a cleanup in every frame.
    if (cards.length > 3 && !landing.is_handler) continue;
    cards.push(...landingCards(run, thrown, landing, from));
    from = landing.depth;
  }
  if (next?.kind === 'catch') {
    const fate =
      next.values[0] === thrown.values[0] ? 'is where it was' : 'has been moved by a collection';
    cards.push({
      title: 'The payload',
      site: run.sites[next.site],
      facts: [
        ['in', siteName(run.sites[next.site])],
        ['payload', `\`${next.values[0]}\``],
      ],
      caption: `@rw_catch gives the payload, which ${fate}.`,
    });
  }
  return { title: 'Throw', cards };
}

// A run that was stopped on a stale pointer: what met it, where it was held, and which collection
// left it behind.

/** @param {Incident} stale */
const whichCollection = ({ collection }) =>
  collection ? `collection ${collection}` : 'an early collection';

/** @param {Run} run @param {Incident} stale @returns {Card} */
function whatMetIt(run, { site, name, pointer, is_use: isUse }) {
  const finding = isUse
    ? `the program used ${name || 'a pointer'}, which points`
    : `the collector found that ${name ? `the root ${name}` : 'a field of an object'} points`;
  return {
    title: isUse ? 'The use' : 'The find',
    site: run.sites[site],
    facts: [
      ...(name ? [[isUse ? 'pointer' : 'root', name]] : []),
      ['address', `\`${hex(pointer)}\``],
      ...(run.sites[site]
        ? [[isUse || name ? 'in' : 'during a call in', siteName(run.sites[site])]]
        : []),
    ],
    caption: `The run was stopped: ${finding} into a space that had been given up.`,
  };
}

/** Why the collector did not update it. @param {Holder} holder @param {Site} call */
function omission({ is_number: isNumber, listed_place: listed, location }, { record }) {
  if (isNumber) return 'It is not typed as a reference, so no record lists it';
  if (record === absent)
    return 'That call has no stack map record, so the collector could not know';
  if (listed)
    return `Record ${record} lists it in \`${listed}\`, and the collector updated that. But the code goes on with the old copy in \`${location.place}\``;
  return `Record ${record} does not list it, so the collector could not know`;
}

/** @param {Run} run @param {Incident} stale @returns {Card} */
function whereHeld(run, stale) {
  const title = 'Where it was held';
  const [holder, ...others] = stale.holders;
  const outside = stale.values.map((place) => [holder ? 'also in' : 'in', place]);
  if (!holder) {
    const caption = outside.length
      ? `The old address is in ${stale.values.join(', and in ')}.`
      : `No value or fixed-size local variable kept this address through ${whichCollection(stale)}, as far as the compiler can tell. If it was in memory from malloc, ${command('run')} says so: the recorder's own notes hide that here.`;
    return {
      title,
      site: run.sites[stale.site],
      facts: outside.length ? outside : [['in', 'unknown']],
      caption,
    };
  }
  const call = run.sites[holder.leftover.site];
  const also = others
    .slice(0, 2)
    .map(({ location, leftover }) => [
      'also',
      `${wordName(location)} of ${run.sites[leftover.site].name}${leftover.has_returned ? ', which has since returned' : ''}`,
    ]);
  if (others.length > also.length) also.push(['and', `${others.length - also.length} more`]);
  const hedge =
    others.length + outside.length > 0
      ? ' Other places kept an old address of the same object too; this one is the nearest to the fault.'
      : '';
  return {
    title,
    site: call,
    facts: [
      ['value', holder.location.name],
      ['in', `\`${holder.location.place}\``],
      ['across', siteName(call)],
      ...also,
      ...outside,
    ],
    caption: `During ${whichCollection(stale)}, ${holder.location.name} waited in \`${holder.location.place}\`. ${omission(holder, call)}.${hedge}`,
  };
}

/** @param {Run} run @param {Incident} stale @returns {Telling} */
function stalePointer(run, stale) {
  const holder = stale.holders.at(0);
  const collection = run.collections.find(({ number }) => number === stale.collection);
  const elsewhere =
    stale.collection && !collection ? ` ${recordCommand(stale.collection)} records it.` : '';
  /** @param {number} count  Of the collection's steps that are done. */
  const scene = (count) => collection && (() => sceneOf(run, collection, count, holder));
  const held = whereHeld(run, stale);
  const left = {
    title: 'What left it behind',
    site: held.site,
    facts: [
      ['collection', stale.collection ? `${stale.collection}` : 'forgotten'],
      ...(collection ? [['because', collection.cause]] : []),
    ],
    caption: `Then ${whichCollection(stale)} rewrote every root that it was told of, and gave up the ${collection ? spacesOf(collection)[0].toLowerCase() : 'space that it had emptied'}. But ${holder ? wordName(holder.location) : 'the pointer'} kept the old address.${elsewhere}`,
  };
  return {
    title: 'Stale pointer',
    cards: [
      { ...whatMetIt(run, stale), scene: scene(Infinity) },
      { ...held, scene: scene(0) },
      { ...left, scene: scene(Infinity) },
    ],
  };
}

// Any other report of the runtime's, and the root checker's.

/** @param {Run} run @param {Incident} incident @returns {Telling} */
function stopped(run, { site, values }) {
  const collection = run.collections.find(({ is_finished: isFinished }) => !isFinished);
  const latest = collection?.steps.filter(({ kind }) => kind === 'read').at(-1);
  const frame = latest && collection?.frames[latest.owner];
  const root = frame?.roots.find((root) => isBadBase(root) && root.base.after === 0);
  const place = run.sites[root && frame ? frame.site : site];
  const caption =
    root && collection
      ? `${wordName(root.base)} points ${whereBasePoints(collection, root)}. But the collector was told that it is a base, so it stops the run.`
      : `The runtime reports: ${values[0].replace(/^rootwalk: error: /, '').replace(/[^?]$/, '$&.')}`;
  const card = {
    title: 'The runtime stops the program',
    site: place,
    facts: place ? [['in', siteName(place)]] : [],
    caption,
    scene: collection && (() => sceneOf(run, collection, Infinity)),
  };
  return { title: root ? 'Bad reference' : 'Stopped', cards: [card] };
}

/** @param {Run} run @param {Incident} incident @returns {Telling} */
function finding(run, { remarks }) {
  const cards = remarks.map(({ site, text }, index) => ({
    title: index === 0 ? 'The fault' : 'How it comes about',
    site: run.sites[site],
    facts: [[siteName(run.sites[site]), text]],
    caption:
      index === 0
        ? `The root checker reads the compiled code and its stack map, without running them. It finds that ${text}.`
        : `${text.replace(/^the /, 'The ')}.`,
  }));
  return { title: "The root checker's finding", cards };
}

/** @param {Card} card @param {boolean} isNow */
function cardView({ title, facts, site }, isNow) {
  const owner = site?.function ?? absent;
  const rows = facts.flatMap(([term, fact]) => [
    html('dt', {}, ...prose(term, functionWithId(owner))),
    html('dd', {}, ...prose(fact, functionWithId(owner))),
  ]);
  return html(
    'div',
    { class: classes('card', isNow && 'now'), 'data-f': owner },
    html('h3', {}, title),
    html('dl', {}, ...rows),
  );
}

/** A fault comes before anything else, and any incident before a collection. */
const tellers = {
  deoptimize: { tell: deoptimization, interest: 100 },
  patch: { tell: patch, interest: 100 },
  throw: { tell: exception, interest: 100 },
  finding: { tell: finding, interest: 1000 },
  stopped: { tell: stopped, interest: 1001 },
  stale: { tell: stalePointer, interest: 1001 },
};

/** @param {Run} run @returns {Episode[]} */
export function incidentEpisodes(run) {
  return run.incidents.flatMap((incident, index) => {
    if (incident.kind === 'catch') return []; // It is told with its throw.
    const { tell, interest } = tellers[incident.kind];
    const { title, cards } = tell(run, incident);
    const site = run.sites[incident.site];
    /** @param {number} step */
    const at = (step) => {
      const row = html(
        'div',
        { class: 'cards' },
        ...cards.map((card, place) => cardView(card, place === step)),
      );
      const { caption, site, scene } = cards[step];
      return { caption, site, scene: html('div', {}, row, scene?.()) };
    };
    return {
      name: `${incident.kind}-${index + 1}`,
      title,
      summary: site ? siteName(site) : '',
      time: incident.collections_before + 0.5, // Between two collections.
      interest,
      length: cards.length,
      at,
    };
  });
}
