// The page in a browser, used as a reader would use it.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { launch, makePage, open, pasted, scratch } from './browser.js';

const source = 'tests/explorer/cursor.ll';
const cursorPage = makePage([source, '--run']);
const listPage = makePage(['tutorials/examples/list.ll', '--run']);

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

function pageTest(name, address, use, options) {
  test(name, async () => {
    const page = await open(browser, typeof address === 'function' ? address() : address, options);
    await use(page);
    assert.deepEqual(page.complaints, []);
    await page.close();
  });
}

const assertSays = async (page, selector, pattern) =>
  assert.match(await page.textContent(selector), pattern);
const optionsOf = (page, menu) =>
  page.$$eval(`${menu} option`, (options) => options.map(({ value }) => value));
const clickName = (page, where, name) =>
  page.locator(where).getByText(name, { exact: true }).first().click();

/** Steps to the end, and gives each step's caption. */
async function captions(page) {
  const all = [await page.textContent('#caption')];
  while (await page.isEnabled('#step-on')) {
    await page.keyboard.press('ArrowRight');
    all.push(await page.textContent('#caption'));
  }
  return all;
}

const runOf =
  (program, ...options) =>
  () =>
    `${makePage([program, '--run', '--stage=frame', ...options])}#view=run`;

pageTest('every stage is drawn and listed', listPage, async (page) => {
  const stages = await optionsOf(page, '#right-stage');
  assert.ok(stages.length > 13);
  for (const stage of stages) {
    await page.goto(`${listPage}#left=${stage}&leftForm=text&right=${stage}`);
    await page.waitForSelector(`#right-stage [value=${stage}][selected]`, { state: 'attached' });
    const parts = [
      '#left .line',
      ['source', 'asm'].includes(stage) ? '#right .line' : '#right svg text',
      'parsererror',
    ];
    const found = await page.$eval(
      'main',
      (main, parts) => parts.map((part) => main.querySelector(part) !== null),
      parts,
    );
    assert.deepEqual(found, [true, true, false], stage);
  }
});

pageTest('a clicked value lights up in each stage, with its base', cursorPage, async (page) => {
  await clickName(page, '#left .line:not(:first-child)', '%cursor');
  await assertSays(page, '#panel', /%cursor is derived from %array/);
  await assertSays(page, '#left .name.kin', /^%array$/);
  await assertSays(page, '#right .lit:has(text):has-text("%")', /%cursor/);
  for (const stage of (await optionsOf(page, '#right-stage')).filter((name) => name !== 'calls')) {
    await page.selectOption('#right-stage', stage);
    assert.ok((await page.locator('#right .lit').count()) > 0, stage);
  }
  await page.click('#chapter-liveness');
  assert.equal(await page.inputValue('#right-stage'), 'liveness');
  await page.locator('#right svg').getByText('%leaf').first().click();
  await assertSays(page, '#panel h2', /%leaf/);
  await page.keyboard.press('Escape');
  assert.equal(await page.locator('.lit').count(), 0);
});

pageTest('a link reopens the view, and Back undoes a change', listPage, async (page) => {
  await page.keyboard.press('/');
  await page.keyboard.type('rest');
  await page.keyboard.press('Enter');
  await page.click('#layout-beside');
  await page.selectOption('#left-stage', 'rewritten');
  await page.click('#left-form-diff');
  await assertSays(page, '#left .inserted.lit:has-text("relocate")', /%rest/);
  const again = await open(browser, page.url());
  assert.equal(await again.inputValue('#function'), '@cons');
  assert.equal(await again.textContent('main'), await page.textContent('main'));
  await again.close();
  await page.goBack();
  await page.waitForSelector('#left svg');
});

pageTest(
  'a mangled link still opens',
  `${listPage}#view=x&function=y&value=1e9&right=z&left=dag&leftPage=-4`,
  async (page) => {
    await assertSays(page, '#panel h2', /Follow a value/);
    assert.ok(await page.isVisible('#left svg'));
  },
);

pageTest('a picture zooms and pans, and a drag follows nothing', listPage, async (page) => {
  const box = () => page.locator('#right svg').boundingBox();
  const fitted = await box();
  for (let press = 0; press < 4; ++press) await page.keyboard.press('+');
  const zoomed = await box();
  assert.ok(zoomed.width > 2 * fitted.width);
  await page.mouse.move(800, 650);
  await page.mouse.down();
  await page.mouse.move(700, 650, { steps: 4 });
  await page.mouse.up();
  assert.equal(Math.round(zoomed.x - (await box()).x), 100);
  assert.equal(await page.locator('.lit').count(), 0);
});

pageTest(
  'the theme follows the system, and reaches into the pictures',
  listPage,
  async (page) => {
    const paper = () =>
      page.$eval('#right svg polygon', (polygon) =>
        polygon.computedStyleMap().get('fill').toString(),
      );
    assert.equal(await paper(), 'rgb(27, 30, 36)');
    await page.click('#theme');
    assert.equal(await paper(), 'rgb(255, 255, 255)');
  },
  { colorScheme: 'dark' },
);

pageTest(
  'the algorithms are stepped through',
  `${listPage}#view=algorithms&function=@largest`,
  async (page) => {
    assert.match(
      (await captions(page)).join(),
      /Round 0.*%best is live across ♦1, because line \d+ uses it/,
    );
    await page.click('#algorithm-bases');
    assert.match(
      (await captions(page)).join(),
      /its base is %list.*a conflict.*adds %best.base beside %best/,
    );
    await assertSays(page, 'tr:has(th :text-is("%best"))', /%best.base/);
  },
);

pageTest(
  'slots are assigned statepoint by statepoint',
  `${cursorPage}#view=algorithms&algorithm=slots-home`,
  async (page) => {
    assert.match((await captions(page)).at(-1), /%cursor is at home in slot\d: no store/);
  },
);

pageTest(
  'a collection is stepped through, forward and back',
  `${cursorPage}#view=run`,
  async (page) => {
    const held = async (name) =>
      Number(await page.textContent(`.row:has-text("${name}") .content`));
    const [base, start] = [await held('%array'), await page.innerHTML('.scene')];
    assert.equal(await held('%cursor'), base + 8);
    const told = await captions(page);
    assert.match(
      told.join('\n'),
      /Collection 3 begins.*finds record 2.*%cursor .* is derived from %array.*Copy object #2.*Rewrite the pair.*Copy object #1.*Scan the copy of #2.*2 objects moved/s,
    );
    assert.notEqual(await held('%array'), base);
    assert.equal(await held('%cursor'), (await held('%array')) + 8);
    await assertSays(page, '.here', /^13 .*@rw_collect/);
    await assertSays(page, '#panel pre', /^42\n$/);
    for (let step = 1; step < told.length; ++step) await page.click('#step-back');
    assert.equal(await page.innerHTML('.scene'), start);
    await page.click('.row:has-text("%cursor")');
    await assertSays(page, '#panel h2', /%cursor/);
  },
);

for (const [program, kind, pattern] of [
  ['deoptimize', 'deoptimize', /gives up.*deopt value.*runs in its place/],
  ['patchable', 'patch', /sled of \d+ bytes.*writes a call of @/],
  ['invoke_throw', 'throw', /throws a reference.*catches it/],
  ['global_roots', 'collection-3', /roots outside it.*Rewrite the global/],
]) {
  pageTest(`the run of ${program} is told`, runOf(`tests/programs/${program}.ll`), async (page) => {
    await page.locator(`[id^=episode-${kind}]`).first().click();
    assert.match((await captions(page)).join(), pattern);
  });
}

pageTest('a stale pointer is traced', runOf(source, '--passes=none'), async (page) => {
  await assertSays(page, '#ending', /status 3/);
  await assertSays(page, '.cards', /%(array|cursor).*line 15.*@main, line 13.*collection3/);
  await assertSays(page, '.row.fault', /not a root/);
  assert.equal(await page.locator('.arrow.fault').count(), 1);
  assert.match((await captions(page)).join(), /no stack map record.*collection 3 gave up/);
});

pageTest(
  'what is left out is said, with the way to see it',
  runOf('tests/programs/bintrees.ll'),
  async (page) => {
    await assertSays(page, '#panel', /Left out: \d+ collections. --collection=N/);
    await page.keyboard.press('1');
    await page.selectOption('#right-stage', 'dag');
    await assertSays(
      page,
      '#right .notes',
      /left out.*rootwalk viz \S+ --function=\w+ --stage=dag/,
    );
  },
);

pageTest(
  'a page without a run says so',
  () => `${makePage(['-'], 'define void @f() {\nret void\n}')}#view=run`,
  async (page) => {
    await assertSays(page, '#right', /No run was recorded/);
    await page.keyboard.press('2');
    await assertSays(page, '#right', /@f is not marked gc/);
  },
);

const awkward = `%"</script><!--<blink>&amp;'\\22é\\FF"`;
const awkwardModule = `declare void @rw_collect()
declare ptr addrspace(1) @rw_alloc(i64, i64)
define i32 @main() gc "statepoint-example" {
  ${awkward} = call ptr addrspace(1) @rw_alloc(i64 0, i64 8) ; <blink>
  call void @rw_collect()
  %v = load i32, ptr addrspace(1) ${awkward}
  ret i32 %v
}`;

pageTest(
  'names stay text',
  () => makePage(['-', '--run'], awkwardModule),
  async (page) => {
    await page.click('#panel .chip.base');
    await assertSays(page, '#panel h2', /<\/script><!--<blink>&amp;'/);
    await assertSays(page, '#right svg', /<\/script>/);
    for (const view of ['1', '2', '3']) {
      await page.keyboard.press(view);
      assert.equal(await page.locator('blink, parsererror').count(), 0);
      assert.ok((await page.locator('.lit').count()) > 0);
    }
  },
);

function pageWithQuotedNames() {
  const path = join(scratch, 'quoted names.ll');
  writeFileSync(
    path,
    `declare void @rw_collect()
    define ptr addrspace(1) @"it's \\22é\\22"(ptr addrspace(1) %"a b") gc "statepoint-example" {
      ${'call void @rw_collect()\n'.repeat(8)}
      ret ptr addrspace(1) %"a b"
    }`,
  );
  return makePage([path, '--stage=frame']);
}

pageTest('a command that the page suggests can be pasted', pageWithQuotedNames, async (page) => {
  await page.click('#panel .chip.base');
  const story = pasted(await page.textContent('#panel .note code'));
  assert.match(story, /%"a b" is live across ♦8/);
});
