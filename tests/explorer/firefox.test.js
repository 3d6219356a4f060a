// The page in Firefox: it loads, follows a value and steps. page.test.js has the rest, in Chromium.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { launch } from 'puppeteer-core';
import { findBrowser, makePage } from './browser.js';

test('the page loads, follows and steps in Firefox', async (context) => {
  const address = makePage(['tests/explorer/cursor.ll', '--run']);
  const executablePath = findBrowser('firefox-esr', 'FIREFOX');
  const browser = await launch({ browser: 'firefox', executablePath });
  context.after(() => browser.close());
  const page = await browser.newPage();
  const complaints = [];
  page.on('pageerror', (error) => complaints.push(error));
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  const textOf = (selector) => page.$eval(selector, (element) => element.textContent);
  await page.setViewport({ width: 1366, height: 768 });
  await page.goto(address);

  await page.click('#left .name.derived');
  assert.match(await textOf('#panel'), /%cursor is derived from %array/);
  const halo = await page.waitForSelector('#right .halo.around-lit');
  assert.ok((await halo.boundingBox()).width > 0);

  await page.keyboard.press('3');
  const first = await textOf('#caption');
  await page.keyboard.press('ArrowRight');
  assert.match(await textOf('#step-count'), /^2 of/);
  assert.notEqual(await textOf('#caption'), first);
  assert.ok(await page.$('.scene .lit'));

  await page.reload();
  assert.match(await textOf('#step-count'), /^2 of/);
  assert.deepEqual(complaints, []);
});
