// usage: node measure_playground.js SITE
// Prints the three figures of the benchmark `playground`. Each time is the median of five, by the
// page's own clock, up to the frame that has the picture.
/* global document, MutationObserver, requestAnimationFrame, window */
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { launch } from './browser.js';
import { serve, settled, visit } from './site.js';

const site = process.argv[2];
const folder = join(site, 'play');
const sizes = readdirSync(folder).map((name) => gzipSync(readFileSync(join(folder, name))).length);

/** In the page: notes when the latest key went down, and when each new picture was painted. */
function watch() {
  let latest;
  window.painted = [];
  document.addEventListener('keydown', (event) => (window.pressed = event.timeStamp), true);
  new MutationObserver(() => {
    const text = document.querySelector('#right-picture svg')?.textContent;
    if (!text || text === latest) return;
    latest = text;
    requestAnimationFrame(() => setTimeout(() => window.painted.push(performance.now())));
  }).observe(document, { childList: true, subtree: true });
}

const address = `${await serve(site)}play/`;
const browser = await launch();
const [loads, edits] = [[], []];
for (let run = 0; run < 5; ++run) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 860 } }); // No cache.
  await context.addInitScript(watch);
  const page = await visit(context, address);
  await settled(page);
  loads.push(await page.evaluate(() => window.painted[0]));

  // A new first line renumbers the lines that the picture names, so it must be laid out again.
  await page.click('.cm-line');
  await page.keyboard.press('Control+Home');
  await page.keyboard.press('Enter');
  await page.waitForFunction(() => window.painted.length > 1);
  edits.push(await page.evaluate(() => window.painted[1] - window.pressed));
  await context.close();
}
await browser.close();

const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];
console.log(sizes.reduce((a, b) => a + b) / 1e6, median(loads), median(edits));
