// What the page says of a run, held to `--gc-log`, the runtime's report and the root checker: for
// every example, compiled rightly and in each wrong way.
/* global document */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { attempt, dataOf, launch, makePage, open, root, scratch } from './browser.js';

const absent = 0xffffffff;
const filesIn = (folder) => readdirSync(join(root, folder)).map((name) => `${folder}/${name}`);
const examples = [
  ...filesIn('tutorials/examples'),
  ...filesIn('tests/explorer/programs'),
  'tests/programs/dynamic_frame.ll',
  'tests/programs/stack_cells.ll',
].filter((path) => {
  // Under stress, no two runs of a program with threads are alike. Those are tested further down.
  const text = readFileSync(join(root, path), 'utf8');
  return /[ @]main\(/.test(text) && !text.includes('pthread_create');
});

const bugs = attempt(['run', '-', '--sabotage=?']).stderr.match(/(?<=')[a-z-]+(?=')/g);

/** What a line of the log says of a root. */
function rootIn(line) {
  const { groups } = RegExp(
    [
      /^\[gc] {5}(?:(?<derived>.*) is derived from )?(?<base>.*?)/,
      '(?:',
      /(?:: that)? holds (?<word>\w+), which is (?<inert>.*), so it is left alone| is null|: null,.*|/,
      /(?: points to| holds|:) (?<target>object #\d+|0x\w+)(?: with the tag (?<tag>\w+))?/,
      /(?:, offset (?<offset>-?\d+).*)?/,
      ')$',
    ]
      .map((part) => part.source ?? part)
      .join(''),
  ).exec(line);
  const [base, derived] = [groups.base, groups.derived].map((word) => word && asThePageHasIt(word));
  return { ...groups, base, derived };
}

const groups = {
  globals: 'globals',
  'the rest of the shadow stack': 'globals',
  'thread-local variables': 'locals',
  'the remembered set': 'remembered',
  'fields of pinned objects': 'pinned',
};

/** For each collection its frames, each with its function and its roots, and its other lines. */
function collectionsIn(log) {
  const collections = [];
  let handshake = [];
  let roots;
  for (const line of log.split('\n')) {
    const [, indent, text] = /^\[gc] ( *)(.*)/.exec(line) ?? [];
    const collection = collections.at(-1);
    if (indent === '' && /^(collection|walk) /.test(text)) {
      collections.push({ frames: [], groups: {}, lines: [text], handshake });
      handshake = [];
    } else if (indent === '  ' && text.startsWith('thread ')) {
      handshake.push(text);
    } else if (indent === '  ') {
      collection.lines.push(text);
      const name = /^frame of (.*?)(?:\+0x|: no stack)/.exec(text)?.[1];
      roots = name ? [] : groups[text] && (collection.groups[groups[text]] ??= []);
      const stack = collection.lines.findLast((each) => /^(the|a suspended) stack/.test(each));
      if (name) collection.frames.push({ name, line, roots, stack });
    } else if (indent === '    ' && !/^(copy|promote|rewrite) | stays 0x/.test(text)) {
      roots?.push(rootIn(line));
    }
  }
  return collections;
}

/** The log gives a vector's place and a cell's address, and the page the word's own place. */
const asThePageHasIt = (word) =>
  word
    .replace(/the stack cell at (\S+)/, '[$1]')
    .replace(/ in lane (\d+) of \[(\w+)([+-]\d+)]/, (_, lane, base, start) => {
      const offset = Number(start) + 8 * Number(lane);
      return `[${lane}] in [${base}${offset < 0 ? '' : '+'}${offset}]`;
    });

const spelled = ({ name, place }) => [name, place].filter(Boolean).join(' in ');
const withoutAddresses = (text) => text?.replace(/0x\w+/g, '0x');

function checkCounts(collection, { lines }) {
  const { extent, object_count: all, copy_count: copied, pinned_count: pinned } = collection;
  if (collection.is_foreign || !collection.is_finished) return;
  const [, kind = 'whole', inside, old = 0] =
    /: (?:(\w+); )?the [a-z ]+ has (\d+) objects?(?:, and the old space has (\d+))?/.exec(lines[0]);
  assert.deepEqual(
    [extent, all - collection.outside_count, collection.old_count],
    [kind, Number(inside), Number(old)],
  );
  const counts = / (\d+) objects? \w+ .*?\)(?:, (\d+) pinned .*?\))?, (\d+) freed/.exec(
    lines.at(-1),
  );
  assert.deepEqual(
    counts.slice(1).map((count) => Number(count ?? 0)),
    [copied, pinned, all - copied - pinned],
  );
  for (const { serial, pin } of collection.residents) {
    if (pin) assert.ok(lines.includes(`object #${serial} ${pin}`), pin);
  }
}

function checkHandshake(sites, { threads, thread_count: count }, { handshake }) {
  const places = {
    asking: 'asked',
    poll: 'stopped in a poll',
    runtime: 'stopped in a call of the runtime',
    foreign: 'is in foreign code',
  };
  assert.equal(count, handshake.length);
  for (const { number, place, site, callee } of threads) {
    const what = places[place] + (callee === absent ? '' : `, ${sites[callee].name}, called`);
    const start = `thread ${number} ${what} at ${sites[site].name}+`;
    assert.ok(
      handshake.some((line) => line.startsWith(start)),
      `${start} is not in ${handshake}`,
    );
  }
}

function checkRoots({ sites, collections }, logged) {
  for (const collection of collections) {
    const { number, frames, stacks, is_foreign: isForeign } = collection;
    const all = logged[number - 1];
    checkCounts(collection, all);
    checkHandshake(sites, collection, all);
    for (const recorded of frames) {
      const { site, depth, group, roots, root_count: count } = recorded;
      const frame = group ? { line: group, roots: all.groups[group] } : all.frames[depth];
      const { thread, is_suspended: isSuspended = false } = stacks[recorded.stack] ?? {};
      assert.equal(isSuspended, frame.stack?.startsWith('a suspended') ?? false);
      if (thread) assert.equal(frame.stack, `the stack of thread ${thread}`);
      assert.equal(count, frame.roots.length, frame.line);
      assert.equal(recorded.has_shadow_entry, frame.line.endsWith('entry of the shadow stack'));
      if (site !== absent) {
        const { name, where, record, is_elsewhere: isElsewhere } = sites[site];
        if (isElsewhere)
          assert.ok(frame.line.includes(`of ${name}+`) && frame.line.includes(where));
        if (!recorded.has_shadow_entry)
          assert.equal(record === absent, frame.line.includes('no stack map record'), frame.line);
      }
      if (site !== absent && sites[site].function !== absent) {
        const { name, line, source_line: written } = sites[site];
        assert.equal(name, frame.name);
        assert.match(
          frame.line,
          RegExp(written ? `:${written}:\\d+, IR line ${line}\\)` : `:${line}:\\d+\\)`),
        );
      }
      roots.forEach(({ base, derived, target, inert, distance }, index) => {
        const expected = frame.roots[index];
        assert.equal(withoutAddresses(spelled(base)), withoutAddresses(expected.base));
        assert.equal(
          base.address === derived.address ? undefined : spelled(derived),
          expected.derived,
        );
        assert.deepEqual([inert, base.tag], [expected.inert ?? '', expected.tag ?? '']);
        if (inert === 'a number') assert.equal(base.before_text, expected.word);
        if (expected.offset)
          assert.equal(distance.replace('− ', '-').replace('+ ', ''), expected.offset);
        if (inert && target.serial) assert.ok(inert.endsWith(` object #${target.serial}`));
        const isBase = !isForeign && !inert && base.before !== 0 && base.before === target.object;
        if (isBase) assert.equal(`object #${target.serial}`, expected.target);
        else assert.doesNotMatch(expected.target ?? '', /object/);
      });
    }
  }
}

/** The stack map's listing has each root under the name and in the role that the run gives it. */
function checkListing({ run, functions }) {
  for (const { site, roots } of run.collections.flatMap(({ frames }) => frames)) {
    const { function: id, record } = run.sites[site] ?? {};
    const lines = functions.find((func) => func.id === id)?.listings.stackmap.lines ?? [];
    const text = lines.map(([line]) => line).join('\n');
    const listed = text
      .split(/^(?=\s*record )/m)
      .find((part) => part.trim().startsWith(`record ${record}:`));
    for (const { base, derived } of id === undefined || id === absent || record === absent
      ? []
      : roots) {
      // A record has one location for a whole vector, and gives a cell by its address.
      if (base.name.endsWith(']')) {
        assert.ok(listed.includes(derived.name.replace(/\[\d+]$/, '')), listed);
      } else {
        const pair = `base ${base.place} ${inListing(base)}, derived ${derived.place} ${inListing(derived)}`;
        const cell = `cell ${base.place.slice(1, -1)} ${inListing(base)}`;
        assert.ok(listed.includes(pair) || listed.includes(cell), `${pair} is not in ${listed}`);
      }
    }
  }
}

const inListing = ({ name }) => (name.startsWith('%') ? `(${name})` : name);

function checkCulprit({ sites, incidents }, logged, report, isSabotaged) {
  const stale = incidents.find(({ kind }) => kind === 'stale');
  const finding = incidents.find(({ kind }) => kind === 'finding');
  assert.equal(Boolean(stale), report.includes('stale pointer:'));
  if (!stale) return;
  assert.match(report, RegExp(`which collection ${stale.collection} left behind`));
  if (stale.is_use) assert.equal(stale.name, /the pointer is (.*)/.exec(report)?.[1] ?? '');
  assert.ok(stale.holders.length + stale.values.length > 0, 'nothing is blamed');
  for (const place of stale.values)
    assert.ok(withoutAddresses(report).includes(withoutAddresses(place)));

  for (const { leftover, location, listed_place: listed, is_number: isNumber } of stale.holders) {
    const call = sites[leftover.site];
    const frame = logged[stale.collection - 1].frames[leftover.depth];
    const words = frame.roots.flatMap(({ base, derived }) => [base, derived ?? base]);
    assert.equal(call.name, frame.name);
    assert.ok(!words.some((word) => word.endsWith(` in ${location.place}`)), 'it was a root');
    if (listed)
      assert.ok(
        words.some((word) => word.endsWith(` in ${listed}`)),
        'it was not listed',
      );
    if (!isSabotaged || isNumber || call.record === absent) continue;

    // The checker tells only its first fault. If that is this one, the two must agree.
    assert.ok(finding, 'the root checker finds nothing');
    assert.ok(stale.values.length > 0 || report.includes(spelled(location)), report);
    const { site, text } = finding.remarks[1] ?? finding.remarks[0];
    if (sites[site].line !== call.line || !text.endsWith(` in ${location.place}`)) continue;
    assert.ok(text.includes(/%[\w.]+?(?=(\.merged\d*|\.base|\))*$)/.exec(location.name)[0]), text);
    assert.equal(text.includes('the old copy'), listed !== '', text);
  }
}

function checkRun(words) {
  const stress = words.some((word) => word.startsWith('--gc-stress')) ? [] : ['--gc-stress'];
  const { stderr, status } = attempt(['run', ...words, ...stress, '--gc-log']);
  const data = dataOf([...words, '--run', '--stage=frame']);
  const logged = collectionsIn(stderr);
  assert.match(data.run.ending, RegExp(`status ${status} after ${logged.length} (coll|root walk)`));
  checkRoots(data.run, logged);
  checkListing(data);
  checkCulprit(data.run, logged, stderr, words.join().includes('sabotage'));
  return data.run;
}

for (const path of examples) {
  const advice = /; explore with: (.*)/.exec(readFileSync(join(root, path), 'utf8'));
  const usual = advice?.[1].split(' ').filter((word) => word !== '--run') ?? [];
  const ways = [
    usual,
    ['--passes=none'],
    [...usual, '--gc-registers=4'],
    ...bugs.map((bug) => [...usual, `--sabotage=${bug}`]),
  ];
  if (path.endsWith('.c')) ways.push(['--clang-flag=-O2']);
  for (const options of ways) {
    test(`${path} ${options.join(' ')}`, () => void checkRun([path, ...options]));
  }
}

// Other people's values, roots and heaps. Each case names what its recording must have.

const own = ['docs/your-collector/adders.ll', 'docs/your-collector/collector.c'];
const unusual = [
  [
    ['tests/interop/programs/values.ll'],
    '"tag":"0xfffc000000000004"',
    '"inert":"a number"',
    'the static object @literal',
    'the code at @five',
  ],
  [['tests/interop/programs/even_numbers.ll', '--tag-bits=7', '--numbers=3:0'], '"tag":"0x1"'],
  [['tests/interop/programs/tagged_cell.c', '--tag-bits=3', '--numbers=4:4'], '"tag":"0x3"'],
  [['tutorials/examples/shadow.ll'], '"name":"%root","place":"shadow[0]"'],
  [own, '"is_foreign":true', '"is_elsewhere":true'],
  [[...own, '--numbers=1:1'], '"inert":"a number"'],
  [[...own].reverse(), '"name":"%rest"'],
];
for (const [words, ...parts] of unusual) {
  for (const options of [[], ['--gc-registers=4']]) {
    test([...words, ...options].join(' '), () => {
      const recording = JSON.stringify(checkRun([...words, ...options]));
      for (const part of parts) assert.ok(recording.includes(part), part);
    });
  }
}

// Threads and generations. These programs collect only when each thread is in a known place.

const calm = '--gc-stress=1000000000';
const generational = '--collector=generational';
const staged = [
  [['tutorials/examples/handshake.c', calm], '"place":"poll"', '"name":"pthread_cond_wait"'],
  [
    ['tests/explorer/threads/pinned.c', calm],
    'handed it to pthread_cond_wait',
    'field 0 of the pinned object #1',
    '@own of thread 2',
    '"is_outside":true',
  ],
  [['tests/explorer/threads/suspended.c'], '"is_suspended":true'],
];
for (const [words, ...parts] of staged) {
  for (const options of [[], ['--gc-registers=4'], [generational]]) {
    test([...words, ...options].join(' '), () => {
      const run = checkRun([...words, ...options]);
      assert.match(run.ending, /status 0 /);
      for (const part of parts) assert.ok(JSON.stringify(run).includes(part), part);
    });
  }
}

for (const path of ['tutorials/examples/tree.c', 'tests/explorer/programs/recursion.c']) {
  test(`${path} ${generational}`, () => void checkRun([path, generational]));
}

test('a young object is promoted for a remembered field, and both keep their numbers', () => {
  const { collections } = checkRun(['tutorials/examples/remembered.ll', generational, calm]);
  const [, , minor, major] = collections;
  const [{ base, target }] = minor.frames.find(({ group }) => group === 'remembered').roots;
  assert.deepEqual([base.name, target.serial], ['field 0 of the old object #1', 2]);
  assert.equal(minor.residents[0].fields[0].after, minor.objects[0].copy);
  assert.deepEqual(
    major.objects.map(({ serial }) => serial),
    [1, 2],
  );
});

test('a crowd of late threads with small stacks is recorded, within limits, as main exits', () => {
  const crowd = ['tests/explorer/threads/crowd.c', '--run', '--stage=frame', calm];
  const { run } = dataOf(crowd);
  assert.match(run.ending, /status 0 /);
  assert.ok(run.collection_count >= 40);
  const { threads, thread_count: count, stacks, frames, frame_count: all } = run.collections.at(-1);
  assert.deepEqual([count, threads.length <= 6, frames.length <= 30], [41, true, true]);
  assert.equal(threads.filter(({ place }) => place === 'asking').length, 1);
  assert.equal(
    stacks.reduce((sum, stack) => sum + (stack.left_out || 1), 0),
    count,
  );
  assert.equal(
    stacks.reduce((sum, stack) => sum + stack.frame_count, 0),
    all,
  );
});

test("each step of these has words, and a lane's frame leads to its roots", async () => {
  const browser = await launch();
  const pageOf = (...words) =>
    open(browser, `${makePage([...words, '--run', '--stage=frame', calm])}#view=run`);
  try {
    const lanes = await pageOf('tutorials/examples/handshake.c');
    assert.match(
      (await lanes.locator('.track').allTextContents()).join(),
      /collects,.*in pthread_cond_wait,.*in a poll/,
    );
    await lanes.click('.lane button:has-text("@spinner")');
    assert.match(await lanes.textContent('#caption'), /stack of thread 3, .* @spinner/);

    for (const name of ['pinned', 'suspended']) {
      const page = await pageOf(`tests/explorer/threads/${name}.c`, generational);
      const text = await page.evaluate(() => {
        const get = (id) => document.getElementById(id);
        let seen = '';
        for (const { id } of document.querySelectorAll('.episode')) {
          for (get(id).click(); ; get('step-on').click()) {
            seen += get('caption').textContent + document.querySelector('.stage').textContent;
            if (get('step-on').disabled) break;
          }
        }
        return seen;
      });
      assert.match(text, /Promote object #/);
      assert.doesNotMatch(text, /undefined|NaN|#0\b|not drawn|Left out/);
      assert.deepEqual(page.complaints, []);
    }
  } finally {
    await browser.close();
  }
});

test('a throw is not followed through the frames of another input', () => {
  const between = join(scratch, 'between.ll');
  writeFileSync(between, 'define void @between(ptr %f) { call void %f()\n ret void }');
  const thrower = `declare void @rw_throw(ptr addrspace(1))
    declare void @between(ptr)
    declare i32 @__gxx_personality_v0(...)
    define void @thrower() { call void @rw_throw(ptr addrspace(1) null)\n ret void }
    define i32 @main() personality ptr @__gxx_personality_v0 {
      invoke void @between(ptr @thrower) to label %done unwind label %pad
    pad: landingpad { ptr, i32 } catch ptr null
      br label %done
    done: ret i32 0 }`;
  const { run } = dataOf(['-', between, '--run', '--stage=frame'], thrower);
  const { stack, landings } = run.incidents[0];
  assert.deepEqual(
    stack.map((site) => run.sites[site].is_elsewhere),
    [false, true, false],
  );
  assert.deepEqual(landings, []);
});

test("nothing is said of objects on a heap that is the program's own", async () => {
  const browser = await launch();
  try {
    const page = await open(browser, `${makePage([...own, '--run', '--stage=frame'])}#view=run`);
    for (let isLast = false; !isLast;) {
      const text = (await page.textContent('#caption')) + (await page.textContent('.scene'));
      assert.doesNotMatch(text, /object #|garbage|(Old|New) space|copy|forwarding|undefined|NaN/);
      isLast = await page.isDisabled('#step-on');
      if (!isLast) await page.click('#step-on');
    }
    assert.deepEqual(page.complaints, []);
  } finally {
    await browser.close();
  }
});

/** The one that the page blames, as `name`, `place` and the calling function. */
function blamed(...words) {
  const { run } = dataOf([...words, '--run', '--stage=frame']);
  const [holder] = run.incidents.find(({ kind }) => kind === 'stale').holders;
  return { ...holder, ...holder.location, owner: run.sites[holder.leftover.site].name };
}

test('a local variable is blamed, and not the number beside it or the copy in a callee', () => {
  const { name, owner } = blamed('tests/explorer/programs/recursion.c', '--passes=none');
  assert.deepEqual([name, owner], ['here (%here)', '@down']);
});

test('a variable that is never read again is not blamed', () => {
  const { name } = blamed('tests/explorer/programs/dead_copy.c', '--passes=none');
  assert.equal(name, 'used (%used)');
});

test('a cast does not hide that a root was listed', () => {
  const { listed_place: listed } = blamed(
    'tests/explorer/programs/typed.ll',
    '--sabotage=skip-reload',
  );
  assert.notEqual(listed, '');
});

test('an argument on the stack is blamed, and not a later allocation', () => {
  const { name, owner } = blamed('tests/programs/dynamic_frame.ll', '--passes=none');
  assert.deepEqual([name, owner], ['%outer', '@frame']);
});

test('what a landing pad did not relocate is found in its register', () => {
  const { name, place } = blamed(
    'tutorials/examples/throw.ll',
    '--sabotage=skip-unwind-relocation',
  );
  assert.deepEqual([name, place], ['%fallback', 'rbx']);
});

test('an old copy of a listed root is told from a root that was not listed', () => {
  const list = 'tutorials/examples/list.ll';
  assert.match(blamed(list, '--sabotage=skip-reload').listed_place, /^\[rsp/);
  const dropped = blamed(list, '--sabotage=drop-root');
  assert.deepEqual([dropped.name, dropped.owner, dropped.listed_place], ['%rest', '@cons', '']);
});

test('an address in an integer is blamed as that', () => {
  assert.ok(blamed('tutorials/examples/hidden.ll').is_number);
});

test('a fault that does not stop the run is shown all the same', () => {
  const { run } = dataOf(['tutorials/examples/slots.ll', '--run', '--sabotage=share-live-slot']);
  assert.match(run.ending, /status 0 .* the root checker finds a fault/);
  assert.match(run.incidents.at(-1).remarks[0].text, /needs %a, but gets %b/);
});

test('every object that is drawn is copied for a root or a field that is drawn', () => {
  const { run } = dataOf(['tests/explorer/programs/recursion.c', '--run', '--stage=frame']);
  const { frames, objects, steps, frame_count: count } = run.collections.at(-1);
  assert.ok(count > frames.length && steps.some(({ kind }) => kind === 'skip'));
  const read = new Set();
  for (const { kind, owner, part } of steps) {
    if (kind === 'read') read.add(frames[owner].roots[part].base.before);
    if (kind === 'scan') read.add(objects[owner].fields[part].before);
    if (kind === 'copy') assert.ok(read.has(objects[owner].address));
  }
});
