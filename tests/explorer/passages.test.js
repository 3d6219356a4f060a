// Stepping through the instructions round a safepoint. What the page says of them is held to the
// collector's own account, for programs that are compiled rightly and wrongly.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { dataOf, launch, makePage, open } from './browser.js';

const absent = 0xffffffff;
const simulated = (path, ...options) => [path, '--run', '--simulate', '--stage=frame', ...options];
const counter = 'tutorials/examples/counter.ll';

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** Each step of a passage, with what the places hold before it and after it. */
function replay({ steps }) {
  let now = [];
  return steps.map((step) => {
    const earlier = now;
    now = [...now];
    for (const holding of step.changes) now[holding.place] = holding;
    return { ...step, earlier, now };
  });
}

function checkPassage(run, passage) {
  const steps = replay(passage);
  const message = `${run.sites[passage.site].name}: ${passage.lines.join('; ')}`;
  const resumed = steps.find(({ kind }) => kind === 'return' || kind === 'unwind');
  for (const { kind, reads, written, earlier, now } of steps) {
    if (['store', 'load', 'copy'].includes(kind)) {
      assert.equal(now[written].text, earlier[reads[0]].text, message);
    }
    // The collector says what it wrote, and the simulator what the frame got back.
    if (kind === 'rewrite') assert.equal(resumed.now[written].text, now[written].text, message);
    for (const place of reads) assert.ok(!earlier[place].is_stale, message);
  }

  const { frames } = run.collections.find(({ number }) => number === passage.first_collection);
  const moved = frames
    .filter(({ site }) => site === passage.site)
    .flatMap(({ roots }) => roots.flatMap(({ base, derived }) => [base, derived]));
  for (const { kind, written, earlier, now } of steps) {
    if (kind !== 'rewrite' || moved.length === 0) continue;
    const told = moved.find(({ before_text: text, place }) => {
      return text === earlier[written].text && place === passage.places[written];
    });
    assert.equal(now[written].name, told?.name, message);
    if (passage.last_collection === passage.first_collection) {
      assert.equal(now[written].text, told.after_text, message);
    }
  }
}

for (const path of [
  'tutorials/examples/list.ll',
  'tutorials/examples/slots.ll',
  'tests/programs/invoke_throw.ll',
  'tests/programs/dynamic_frame.ll',
  'tests/programs/vector_gep.ll',
  'tutorials/examples/lanes.ll',
]) {
  test(`the steps of ${path} agree with the collector, and read nothing stale`, () => {
    for (const option of ['--isel=dag', '--isel=fast', '--gc-registers=4']) {
      const { run } = dataOf(simulated(path, option));
      assert.ok(run.passages.length > 0 && !run.has_failed);
      for (const passage of run.passages) checkPassage(run, passage);
    }
  });
}

test('a call that throws is followed to its landing pad', () => {
  const { run } = dataOf(simulated('tests/programs/invoke_throw.ll'));
  const thrown = run.passages.filter(({ steps }) => steps.some(({ kind }) => kind === 'unwind'));
  assert.ok(thrown.length > 0 && thrown.length < run.passages.length);
  for (const { callee } of thrown) assert.match(callee, /@dive|@rw_throw/);
});

test('an index that helps to find a reference is not taken for one', () => {
  const { passages } = dataOf(simulated('tutorials/examples/lanes.ll')).run;
  const holdings = passages.flatMap(({ steps }) => steps.flatMap(({ changes }) => changes));
  const chosen = holdings.filter(({ name }) => name === '%chosen');
  assert.ok(chosen.some(({ text }) => text === '1'));
  for (const holding of chosen) assert.equal(holding.is_reference, holding.serial !== 0);
});

test('a native run has no instructions, and --collection chooses the first that are kept', () => {
  const list = 'tutorials/examples/list.ll';
  assert.deepEqual(dataOf([list, '--run', '--stage=frame']).run.passages, []);
  const { passages } = dataOf(simulated(list, '--collection=4')).run;
  assert.equal(Math.min(...passages.map((passage) => passage.first_collection)), 4);
  assert.ok(passages.every(({ steps }) => steps.every(({ site }) => site !== absent)));
});

/** The captions of the first passage, each with what the frame's table has for `[rsp+0]`. */
async function stepThrough(words) {
  const page = await open(browser, `${makePage(words)}#view=run`);
  await page.click('#episode-instructions-1');
  const seen = [];
  for (let isLast = false; !isLast; await page.keyboard.press('ArrowRight')) {
    isLast = await page.isDisabled('#step-on');
    const slot = await page.locator('[data-place="[rsp+0]"] td').allTextContents();
    seen.push(`${await page.textContent('#caption')} | ${slot.join(' ')}`);
    assert.deepEqual(page.complaints, []);
  }
  const last = await page.textContent('#caption');
  await page.reload();
  assert.equal(await page.textContent('#caption'), last);
  await page.close();
  return seen.join('\n');
}

/** A pattern that refers to a group of an earlier one must be given as text. */
const inOrder = (...patterns) => RegExp(patterns.map((each) => each.source ?? each).join('[^]*'));

test('a root is stored, rewritten and reloaded', async () => {
  assert.match(
    await stepThrough(simulated(counter)),
    inOrder(
      String.raw`Store %box from \w+ in \[rsp\+0]\. The collector will look .* \| %box (?<old>\w+) → #1`,
      String.raw`Call @rw_collect, safepoint ♦2\. .* look for %box in \[rsp\+0]`,
      String.raw`Object #1 has moved, .* %box in \[rsp\+0]: \k<old> becomes (?<new>\w+)\. \| %box \k<new> → #1`,
      String.raw`Reload %box from \[rsp\+0] into (?<to>\w+)\. It gets the new address, \k<new>`,
      String.raw`through %box in \k<to>, which points at object #1`,
    ),
  );
});

test('a root in a register is rewritten where it is', async () => {
  const story = await stepThrough(simulated(counter, '--gc-registers=4'));
  assert.match(
    story,
    inOrder(/rewrites %box in rbx: .* saved in memory/, /through %box in rbx, which/),
  );
  assert.doesNotMatch(story, /Reload|But/);
});

test('without its reload, the code is seen to use the old copy', async () => {
  const story = await stepThrough(simulated(counter, '--sabotage=skip-reload'));
  assert.match(
    story,
    inOrder(
      /rewrites %box in \[rsp\+0]/,
      /through %box in rbx\. But rbx is stale: .* The run is stopped here/,
    ),
  );
  assert.doesNotMatch(story, /Reload/);
});
