// The playground and the site, as a visitor uses them. Build the site first:
//
//     scripts/book --site build/site
//
// ROOTWALK_SITE names another folder. The site is served from a subfolder, as GitHub Pages serves it.
/* global document, Worker */
import assert from 'node:assert/strict';
import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { deflateSync } from 'node:zlib';
import { attempt, dataOf, launch, root, rootwalk, scratch } from './browser.js';
import { serve, settled, visit } from './site.js';

const built = process.env.ROOTWALK_SITE ?? join(root, 'build/site');
cpSync(built, join(scratch, 'host/project'), { recursive: true });
// The server looks for this, to tell that a folder holds a site.
cpSync(join(built, 'play/engine.wasm'), join(scratch, 'host/play/engine.wasm'));
const site = `${await serve(join(scratch, 'host'))}project/`;
const browser = await launch();
after(() => browser.close());

const read = (path) => readFileSync(join(root, path), 'utf8');
const list = read('tutorials/examples/list.ll');
const linkTo = (text) => `program=${deflateSync(text).toString('base64url')}`;

/** A test with a visitor who has never been here. `open` gives a tab, once it has settled. */
const visitor = (name, body, viewport = { width: 1440, height: 860 }) =>
  test(name, async () => {
    const context = await browser.newContext({ viewport });
    const pages = [];
    await body(async (hash = '') => {
      pages.push(await visit(context, `${site}play/#${hash}`));
      await settled(pages.at(-1));
      return pages.at(-1);
    }, context);
    assert.deepEqual(
      pages.flatMap((page) => page.complaints),
      [],
    );
    await context.close();
  });

async function type(page, text) {
  await page.focus('.cm-content');
  await page.keyboard.press('Control+a');
  await page.keyboard.insertText(text);
}

async function edit(page, text) {
  await type(page, text);
  return settled(page);
}

async function choose(page, menu, choice) {
  await page.selectOption(menu, choice);
  return settled(page);
}

const has = async (page, selector, pattern) =>
  assert.match(await page.textContent(selector), pattern);

visitor('an edit is drawn and run, and the view stays', async (open) => {
  const page = await open();
  await has(page, '#outcome pre', /^7\n$/);
  await choose(page, '#right-stage', 'liveness');
  await page.click('#right-picture text:text-matches("%best$") >> nth=0');
  const edited = list.replace('i64 7', 'i64 41').replaceAll('%winner', '%tail');
  assert.equal(
    await edit(
      page,
      edited.replace(/(define[^\n]*@largest[^\n]*\n[^\n]*\n)/, '$1  %new = add i64 1, 2\n'),
    ),
    'Up to date',
  );
  await has(page, '#outcome pre', /^41\n$/);
  await has(page, '#right-picture', /%tail/);
  assert.equal(await page.inputValue('#right-stage'), 'liveness');
  await has(page, '#panel h2', /%best$/);
});

visitor('an error is marked where it is, until it is mended', async (open) => {
  const page = await open();
  const text = (name) => `define i64 @f() {\n  %"é😀" = add i64 1, ${name}\n  ret i64 0\n}\n`;
  assert.equal(await edit(page, text('%missing')), 'It does not compile');
  assert.deepEqual(await page.locator('.cm-lintRange-error').allTextContents(), ['%missing']);
  await has(page, '#messages', /error at line 2: .*%missing/);
  await has(page, '#excuse', /last version/);
  assert.equal(await edit(page, text('2')), 'Up to date');
  assert.equal(await page.locator('.cm-lintRange-error, .message').count(), 0);
  await has(page, '#outcome', /not run.*main/);

  await choose(page, '#program', 'hidden');
  await has(page, '#messages .warning', /\[-W[\w-]+\]/);
});

visitor(
  'a run is stepped through, and a link brings another visitor to that step',
  async (open) => {
    const page = await open();
    await edit(page, list.replace('i64 7', 'i64 41'));
    await page.click('#open-run');
    const first = await page.textContent('#caption');
    for (let step = 0; step < 3; ++step) await page.keyboard.press('ArrowRight');
    await has(page, '#step-count', /^4 of/);
    assert.notEqual(await page.textContent('#caption'), first);

    const other = await visit(browser, page.url());
    await settled(other);
    await has(other, '#outcome pre', /^41\n$/);
    assert.equal(await other.textContent('#caption'), await page.textContent('#caption'));
    await other.close();
  },
);

visitor('no reload, example or link loses an edit', async (open) => {
  const page = await open();
  await type(page, `; mine\n${list}`);
  await page.reload();
  await settled(page);
  await has(page, '.cm-content', /^; mine/);

  await choose(page, '#program', 'list');
  await has(page, '.cm-content', /^; Builds/);
  await page.goBack();
  await page.waitForSelector('.cm-line:text-is("; mine"), .ir-comment:text-is("; mine")');
  await page.goto(`${site}play/#name=list&${linkTo(`; theirs\n${list}`)}`);
  await page.waitForSelector('.ir-comment:text-is("; theirs")');
  await edit(page, `; theirs, changed\n${list}`);

  const later = await open();
  const drafts = later.locator('optgroup[label="Your edits"] option');
  assert.equal(await drafts.count(), 2);
  await choose(later, '#program', await drafts.last().getAttribute('value'));
  await has(later, '.cm-content', /^; mine/);
});

visitor('options and planted bugs come from the menus', async (open) => {
  const page = await open('example=list&right=asm');
  const before = await page.textContent('#right .listing');
  await page.click('#open-options');
  await page.fill('#option--gc-registers', 'many');
  await page.keyboard.press('Enter');
  assert.equal(await settled(page), 'It does not compile');
  await has(page, '#messages', /--gc-registers takes a whole number/);
  await page.fill('#option--gc-registers', '2');
  await page.click('#done');
  await settled(page);
  assert.notEqual(await page.textContent('#right .listing'), before);
  assert.match(page.url(), /gc-registers/);

  await choose(page, '#program', 'remembered');
  await has(page, '#words', /--collector=generational/);
  await has(page, '#outcome pre', /^42\n$/);

  await choose(page, '#program', 'list');
  await choose(page, '#option--sabotage', { index: 1 });
  await has(page, '#outcome .failure', /status 3/);
  await has(page, '#view-run', /⚠/);
});

visitor('each exercise in IR gets the verdicts that the tool gives', async (open) => {
  const workspace = join(scratch, 'workspace');
  rootwalk(['learn', 'init', workspace]);
  const names = readdirSync(workspace)
    .filter((file) => file.endsWith('.ll'))
    .map((file) => file.slice(0, -3));
  const page = await open();
  assert.equal(await page.locator('optgroup[label=Exercises] option').count(), names.length);
  for (const name of names) {
    await choose(page, '#program', { label: `Exercise: ${name}` });
    await has(page, '#verdict', /^Not started/);
    await has(page, '#exercise', /Hint 1 of/);
    const solution = rootwalk(['learn', 'solution', name]);
    const wrong = solution.replace(/^define/m, 'defin');
    writeFileSync(join(workspace, `${name}.ll`), wrong);
    const [verdict] = JSON.parse(
      attempt(['learn', 'check', name, '--json', '--workspace', workspace]).stdout,
    );
    await edit(page, wrong);
    assert.equal(await page.textContent('#verdict'), `Failing.${verdict.problem}`);
    await edit(page, solution);
    await has(page, '#verdict', /^Passing/);
  }
  const again = await open(`exercise=${names[0]}`);
  await has(again, '#verdict', /^Passing/);
});

visitor('text from a link stays text', async (open) => {
  const markup = '<img src=x onerror=alert(1)></script><a href=//example.invalid>';
  const text = list
    .replaceAll('%best', `%"${markup}"`)
    .replace(/%"([^"]*)"([.\w]+)/g, '%"$1$2"')
    .replaceAll('@largest', `@"${markup}"`);
  const page = await open(`${linkTo(text)}&name=${encodeURIComponent(markup)}`);
  assert.equal(await settled(page), 'Up to date');
  await has(page, '#function', /<img src=x/);
  for (const stage of await page.locator('#right-stage option').all()) {
    await choose(page, '#right-stage', await stage.getAttribute('value'));
    assert.equal(
      await page.locator('#explorer :is(img, script, a), .note:has-text("laid out")').count(),
      0,
    );
  }
  const other = await open(`options=${encodeURIComponent(markup)}`);
  await has(other, '#messages', /no option '<img'/);
  assert.equal(await other.locator('img[onerror]').count(), 0);
});

visitor('a bad link gets a message', async (open) => {
  await has(await open(linkTo(list).slice(0, 300)), '#notice', /damaged/);
  await has(await open(linkTo(' '.repeat(20_000_000))), '#notice', /larger than 1 MB/);
  await has(await open('example=nothing'), '#notice', /no example 'nothing'/);
});

visitor('a program that never ends, or goes wild, is a report', async (open) => {
  const page = await open();
  await edit(page, 'define i32 @main() {\nentry:\n  br label %loop\nloop:\n  br label %loop\n}\n');
  await has(page, '#outcome', /instructions/);
  await edit(
    page,
    'define i32 @main() {\n  store i32 1, ptr inttoptr (i64 81985529216 to ptr)\n  ret i32 0\n}\n',
  );
  await has(page, '#outcome', /invalid memory access/);
  await edit(page, list);
  await has(page, '#outcome pre', /^7\n$/);
});

visitor('a worker that passes the time limit is replaced', async (open, context) => {
  await context.route(
    '**/worker.js',
    (route) => route.fulfill({ contentType: 'text/javascript', body: '' }),
    { times: 1 },
  );
  await context.clock.install();
  const opening = open();
  const page = await context.waitForEvent('page');
  await page.waitForEvent('worker');
  await context.clock.fastForward(21_000);
  await opening;
  await has(page, '#status', /time limit/);
  assert.equal(await edit(page, `${list}\n`), 'Up to date');
});

visitor(
  'it fits a phone',
  async (open) => {
    const page = await open();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    assert.ok(await page.isVisible('#right-picture svg'));
  },
  { width: 390, height: 800 },
);

visitor("the book's IR is coloured, and its examples open here", async (_, context) => {
  const page = await visit(context, `${site}tutorials/03-liveness.html`);
  assert.ok((await page.locator('code.language-llvm .ir-local').count()) > 0);
  const link = page.locator('a[href*="#example="]').first();
  const name = await link.textContent();
  await link.click();
  assert.equal(await settled(page), 'Up to date');
  assert.equal(`${await page.inputValue('#program')}.ll`, name);
  assert.deepEqual(page.complaints, []);
});

/** In the page: what a worker makes of the text, as listings by function and stage. */
async function compileInWorker([text, options]) {
  globalThis.module ??= await WebAssembly.compileStreaming(fetch('engine.wasm'));
  const worker = (globalThis.worker ??= new Worker('worker.js', { type: 'module' }));
  worker.postMessage({
    module: globalThis.module,
    request: { job: 'compile', name: 'a.ll', text, options },
  });
  const { data } = await new Promise((resolve) => (worker.onmessage = resolve));
  const page = JSON.parse(data.result.page);
  return (
    page && [
      page.function_count,
      ...page.functions.map(({ listings: { stackmap, asm } }) => ({ stackmap, asm })),
    ]
  );
}

visitor("its stack maps and code are the native tool's", async (open) => {
  const page = await open();
  let compared = 0;
  for (const folder of ['tutorials/examples', 'tests/programs']) {
    for (const file of readdirSync(join(root, folder)).filter((name) => name.endsWith('.ll'))) {
      const path = `${folder}/${file}`;
      const options = compared % 2 ? ['--gc-registers=2'] : [];
      const ours = await page.evaluate(compileInWorker, [read(path), options]);
      // With --stage, the page has few pictures, but still every listing.
      const native = dataOf([path, '--stage=calls', ...options]);
      assert.deepEqual(
        ours,
        [
          native.function_count,
          ...native.functions.map(({ listings: { stackmap, asm } }) => ({ stackmap, asm })),
        ],
        path,
      );
      compared += 1;
    }
  }
  assert.ok(compared > 70);
});
