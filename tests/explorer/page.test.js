// The page in a browser, used as a reader would use it.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { launch, makePage, open, pasted, root, rootwalk, scratch } from './browser.js';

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
    assert.deepEqual(page.complaints, []); // A step that fails would be tried for ever.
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
    assert.match((await captions(page)).at(-1), /%cursor is at home in slot\d: no further store/);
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
      /Collection 3 begins.*finds record 2.*%cursor .* is derived from %array.*Copy object #2.*Rewrite the pair.*Scan the copy of #2.*Copy object #1.*Rewrite #2's field.*2 objects moved/s,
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
  ['invoke_throw', 'throw', /throws a reference.*drops 4 frames.*catches the exception/],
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
  assert.match((await captions(page)).join(), /no stack map record.*collection 3 rewrote.*gave up/);
});

pageTest(
  'what is left out is said, with the way to see it',
  runOf('tests/programs/bintrees.ll'),
  async (page) => {
    await assertSays(page, '#panel', /Left out: \d+ collections. rootwalk viz .* --collection=31/);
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

// Commands.

/** Writes a file in the scratch folder, and gives its path. */
function saved(name, text) {
  writeFileSync(join(scratch, name), text);
  return join(scratch, name);
}

const contentsOf = (name) => readFileSync(join(scratch, name), 'utf8');
const dataOf = (name) => JSON.parse(/id="data".*?>(.*)<\/script>/.exec(contentsOf(name))[1]);
const commandIn = (page, where, text) =>
  page.locator(`${where} code`, { hasText: text }).first().textContent();

const repeated = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('\n');

// It is past most of the page's limits, has roots only with --gc, and needs its arguments.
const sprawlingModule = `declare void @rw_collect()
declare ptr addrspace(1) @rw_alloc(i64, i64)
declare i32 @puts(ptr)
define i32 @main(i32 %argc, ptr %argv) {
  ${repeated(90, (n) => `%p${n} = call ptr addrspace(1) @rw_alloc(i64 0, i64 8)`)}
  ${repeated(90, (n) => `store volatile i64 1, ptr addrspace(1) %p${n}`)}
  %at = getelementptr ptr, ptr %argv, i64 1
  %argument = load ptr, ptr %at
  call i32 @puts(ptr %argument)
  ret i32 0
}`;
const oddWord = "it's  a `word` $HOME\té";
const sprawlingOptions = ['--gc=statepoint-example', '--gc-registers=2'];
const sprawlingPath = () => saved('a `sprawl`.ll', sprawlingModule);
const sprawlingPage = () =>
  makePage([
    sprawlingPath(),
    ...sprawlingOptions,
    '--stage=liveness',
    '--run',
    '--gc-stress=2',
    '--',
    oddWord,
  ]);

pageTest('each command has the file and the options', sprawlingPage, async (page) => {
  const direct = (...words) => rootwalk([...words, sprawlingPath(), ...sprawlingOptions]);
  const paste = async (where, text) => pasted(await commandIn(page, where, text));
  const shown = (stage) => direct('show', `--stage=${stage}`);
  assert.equal(await paste('#right .notes', 'rootwalk show'), shown('liveness'));

  await page.selectOption('#right-stage', 'rewritten');
  await paste('#right .notes', 'rootwalk viz');
  direct('viz', '--stage=rewritten', '-o', join(scratch, 'direct.svg'));
  assert.equal(contentsOf('picture.svg'), contentsOf('direct.svg'));
  assert.equal(await paste('#right .listing', 'rootwalk show'), shown('rewritten'));

  await clickName(page, '#left', '%p0');
  assert.equal(await paste('#panel', 'rootwalk explain'), direct('explain', '--value=p0'));
  await page.keyboard.press('Escape');
  await page.keyboard.press('2');
  assert.equal(await paste('#right .notes', 'rootwalk show'), shown('liveness'));

  await page.keyboard.press('3');
  await paste('#panel', '--collection=31');
  const { run } = dataOf('collection-31.html');
  assert.deepEqual([run.collections[0].number, run.collection_count], [31, 45]);
  await page.click('#episode-collection-30');
  const log = pasted(`${await commandIn(page, '#right', '--gc-log')} 2>&1`);
  assert.ok(log.includes(oddWord));
  assert.match(log, /collection 45\b/);
  assert.doesNotMatch(log, /collection 46\b/);
});

const cursorModule = readFileSync(join(root, source), 'utf8');

pageTest(
  'standard input is saved for the commands',
  () => `${makePage(['-'], cursorModule)}#view=run`,
  async (page) => {
    await assertSays(page, '#right', /once the input is saved as input.ll/);
    const [download] = await Promise.all([page.waitForEvent('download'), page.click('#save')]);
    await download.saveAs(join(scratch, download.suggestedFilename()));
    pasted(await commandIn(page, '#right', 'rootwalk viz'));
    assert.equal(dataOf('run.html').run.output, '42\n');
  },
);

const hugeModule = repeated(
  12,
  (f) =>
    `define i64 @"f ${f}"(i64 %v0) {
    ${repeated(3010, (n) => `%v${n + 1} = mul i64 %v${n}, %v0`)}
    ret i64 %v3010
  }`,
);

pageTest(
  'values and functions that are left out have their commands',
  () => makePage([saved('huge.ll', hugeModule), '--stage=frame']),
  async (page) => {
    assert.equal(pasted(await commandIn(page, '#left', 'rootwalk opt')), hugeModule);
    assert.match(pasted(await commandIn(page, '#panel', 'rootwalk explain')), /^%v3000 in @"f 0"/);
    pasted(await commandIn(page, '#panel', 'rootwalk viz'));
    const [{ name }] = dataOf('function.html').functions;
    assert.equal(name, `@"f ${(await optionsOf(page, '#function')).length}"`);
  },
);

// A story's headings.

pageTest(
  'a heading opens something that has the value',
  () => makePage(['tests/programs/interp.ll', '--function=eval', '--stage=stackmap']),
  async (page) => {
    const { opened, lacking } = await page.$eval('body', async (body) => {
      const result = { opened: 0, lacking: [] };
      const chips = [...body.querySelectorAll('#panel .chip')].filter((_, n) => n % 6 === 0);
      for (const value of chips.map((chip) => chip.dataset.v)) {
        body.querySelector(`#left .name[data-v="${value}"]`)?.click();
        for (const heading of body.querySelectorAll('.story .link')) {
          heading.click();
          await null; // Lighting up comes next.
          ++result.opened;
          if (!body.querySelector('#right .lit')) result.lacking.push(`${value} ${heading.id}`);
        }
      }
      return result;
    });
    assert.ok(opened > 20);
    assert.deepEqual(lacking, []);
  },
);

pageTest(
  'a heading opens the text if the picture lacks the value',
  () => makePage(['tutorials/examples/list.ll', '--stage=selected']),
  async (page) => {
    await clickName(page, '#left', '%high');
    await page.click('#chapter-selected');
    assert.ok((await page.locator('#right svg .lit').count()) > 0);
    await page.click('#chapter-ir');
    await assertSays(page, '#right .notes', /no picture of this stage/);
    await assertSays(page, '#right .line.lit', /%high = load/);
    await page.click('#right-later');
    assert.equal(await page.getAttribute('#right-form-picture', 'aria-pressed'), 'true');
  },
);

// The user's own source.

const program = `#include "rootwalk.h"
typedef long RW_GC* Array;
struct Pair { long p; };

long sum(Array array, int n) {
  struct Pair pair = {0};
  for (Array p = array; n-- > 0; ++p) {
    rw_collect();  // Moves p <blink>
    pair.p += *p;
  }
  for (int p = 0; p < 2; ++p) pair.p += p;
  return pair.p;
}

int main(void) { return sum(rw_alloc(0, 32), 4); }
`;
const programPage = () => makePage([saved('sum.c', program), '--run', '--stage=stackmap']);
const litLines = (page) =>
  page.$$eval('#left [data-variable].lit', (names) =>
    names.map((name) => Number(name.closest('.line').firstChild.textContent)),
  );

pageTest('a variable is clicked, searched for and followed', programPage, async (page) => {
  await assertSays(page, '#left .line', /^5long sum/);
  await page.locator('#left [data-variable]:text-is("p")').first().click();
  assert.deepEqual(await litLines(page), [7, 7, 9]);
  await assertSays(page, '#panel .bar', /^p@sum, sum.c:7/);
  await assertSays(page, '#panel details[open]', /p \(%\S+\) is live across ♦1/);
  await page.locator('#panel summary', { hasText: '%incdec.ptr' }).click();
  await page.waitForSelector('#panel details + details[open] .story');
  assert.ok((await page.locator('#right .lit:has-text("p (%")').count()) > 0);

  await page.keyboard.press('/');
  await page.keyboard.type('p');
  await page.locator('.results [role=option]', { hasText: 'variable in @sum, sum.c:11' }).click();
  assert.deepEqual(await litLines(page), [11, 11, 11, 11]);

  await page.click('#left .comment');
  await assertSays(page, '#panel', /sum.c:8 \(IR line \d+\).*live across this call/i);
  await page.selectOption('#right-stage', 'source');
  await assertSays(page, '#right .lit', /call void @rw_collect/);

  await page.keyboard.press('3');
  const marked = await page.locator('.here').allTextContents();
  assert.match(marked.join('\n'), /^8 +rw_collect\(\);.*\n\d+ +call void @rw_collect/);
});

function pageWithoutItsSource() {
  const module = rootwalk(['opt', saved('changed.c', program), '--as-read']);
  saved('changed.c', `// A line more.\n${program}`);
  return makePage(['-', '--gc=statepoint-example', '--stage=frame'], module);
}

pageTest('a source that has changed is not shown', pageWithoutItsSource, async (page) => {
  await assertSays(page, '#left .listing', /changed.c is not shown.*changed since.*define .*@sum/);
  await page.click('#panel [data-variable]:text-is("array")');
  assert.ok((await page.locator('#left .lit').count()) > 0);
});

// What the page opens on.

for (const [example, name] of [
  ['lanes.ll', '@mixed'],
  ['deopt.ll', '@fast'],
  ['patch.ll', '@site'],
  ['tree.c', '@insert'],
]) {
  const address = () => makePage([`tutorials/examples/${example}`, '--stage=frame']);
  pageTest(`${example} opens on ${name}`, address, async (page) => {
    assert.equal(await page.inputValue('#function'), name);
  });
}

pageTest(
  'a run that failed opens on its fault',
  () => makePage(['tutorials/examples/list.ll', '--run', '--passes=none']),
  async (page) => {
    assert.match(await page.inputValue('#episode'), /^stale/);
    const named = await page.textContent('.cards');
    await page.keyboard.press('1');
    assert.ok(named.includes(await page.inputValue('#function')));
    assert.equal(await page.inputValue('#right-stage'), 'ir');
  },
);

// A laptop, a link, the keys and a phone.

const laptop = { viewport: { width: 1366, height: 768 } };
const phone = { viewport: { width: 390, height: 844 }, hasTouch: true };
const widthOf = async (page, selector) => (await page.locator(selector).boundingBox()).width;
const scaleOf = (page, side) =>
  page.$eval(`#${side} svg`, (svg) => svg.width.baseVal.value / svg.viewBox.baseVal.width);

pageTest(
  'a DAG beside the input is whole, and can be read',
  `${listPage}#left=ir&right=dag&layout=beside`,
  async (page) => {
    for (const side of ['left', 'right']) {
      assert.ok((await scaleOf(page, side)) > 1.09);
      const hidden = (view) => [
        view.scrollWidth - view.clientWidth,
        view.scrollHeight - view.clientHeight,
      ];
      assert.deepEqual(await page.$eval(`#${side}-picture`, hidden), [0, 0]);
    }
  },
  laptop,
);

pageTest('a link keeps the layout, divider, panel, zoom and theme', listPage, async (page) => {
  await page.selectOption('#right-stage', 'dag');
  await page.click('#sidebar');
  assert.ok(await page.isHidden('#panel'));
  const { x, y, width } = await page.locator('#divider').boundingBox();
  await page.mouse.move(x + width / 2, y + 3);
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y - 150, { steps: 3 });
  await page.mouse.up();
  assert.ok(Math.abs((await page.locator('#divider').boundingBox()).y - (y - 153)) < 10);
  await page.click('#right-in');
  const scale = await scaleOf(page, 'right');
  await page.click('#right-on');
  assert.equal((await scaleOf(page, 'right')).toFixed(2), scale.toFixed(2));
  await page.click('#theme');

  const again = await open(browser, page.url(), { viewport: { width: 1920, height: 860 } });
  assert.equal((await scaleOf(again, 'right')).toFixed(2), scale.toFixed(2));
  assert.ok(await again.isVisible('.dark .stacked'));
  assert.ok(await again.isHidden('#panel'));
  assert.ok((await again.locator('#divider').boundingBox()).y < y - 100);
  await again.close();
});

pageTest('each view keeps its step', listPage, async (page) => {
  for (const key of ['3', 'ArrowRight', 'ArrowRight', '2', 'ArrowRight', '1', '3']) {
    await page.keyboard.press(key);
  }
  await assertSays(page, '#step-count', /^3 of/);
  await page.reload();
  await page.keyboard.press('2');
  await assertSays(page, '#step-count', /^2 of/);
});

pageTest('arrows pan, and the focus stays', `${listPage}#left=ir&rightZoom=4`, async (page) => {
  const offset = () => page.$eval('#right-picture', (view) => [view.scrollLeft, view.scrollTop]);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Shift+ArrowRight');
  assert.deepEqual(await offset(), [60, 60]);
  await page.focus('#right-picture');
  await page.keyboard.press('ArrowRight');
  assert.deepEqual(await offset(), [120, 60]);

  await page.click('#left-earlier');
  assert.equal(await page.textContent(':focus'), '›');
  for (const key of ['ArrowLeft', 'ArrowRight', 'ArrowRight']) await page.keyboard.press(key);
  assert.equal(await page.inputValue('#left-stage'), 'liveness');
});

pageTest(
  'search knows stages, callees and blocks, and says when it stops',
  listPage,
  async (page) => {
    const find = async (text) => {
      await page.keyboard.press('/');
      await page.keyboard.type(text);
      await page.keyboard.press('Enter');
    };
    for (const stage of ['asm', 'stackmap', 'ir']) {
      await find(stage);
      assert.equal(await page.inputValue('#right-stage'), stage);
    }
    await find('compare');
    await assertSays(page, '#left .line.lit', /^51 /);
    await find('rw_alloc');
    await assertSays(page, '#left .line.lit', /call .*@rw_alloc/);
    await page.fill('#search', 'e');
    await assertSays(page, '.results', /And \d+ more/);
    for (let press = 0; press < 15; ++press) await page.keyboard.press('ArrowDown');
    assert.ok(await page.isVisible('.results [aria-selected=true]'));
  },
);

pageTest(
  'a phone has room for the results, the descriptions and the story',
  listPage,
  async (page) => {
    const assertInSight = async (selector) => {
      const { x, y, width, height } = await page.locator(selector).first().boundingBox();
      assert.ok(x >= 0 && x + width <= 390 && y >= 0 && y + height <= 844, selector);
    };
    await page.fill('#search', 'e');
    await assertInSight('.results');
    await page.keyboard.press('Escape');
    assert.ok((await widthOf(page, '#right .idea:visible')) > 300);
    await page.locator('#left .name.derived').first().tap();
    await assertInSight('.story li');
    await page.tap('#chapter-ir');
    await assertInSight('#right-stage');
    for (const view of ['1', '2', '3']) {
      await page.keyboard.press(view);
      assert.equal(await page.$eval('html', (html) => html.scrollWidth), 390);
    }
  },
  phone,
);
