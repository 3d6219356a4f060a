// usage: node tests/explorer/screenshot.js OUT.png [instructions]
// Makes the README's picture: a derived pointer has just been rewritten, and is being followed.
// With `instructions`, it is seen among the instructions of a simulated run.
import { launch, makePage, open } from './browser.js';

const browser = await launch();
const isSimulated = process.argv[3] === 'instructions';
const words = ['tutorials/examples/list.ll', '--run', ...(isSimulated ? ['--simulate'] : [])];
const address = `${makePage(words)}#view=run`;
const page = await open(browser, address, {
  viewport: { width: 1320, height: 740 },
  deviceScaleFactor: 1.5,
});
if (isSimulated) await page.click('#episode-instructions-2');
while (!/^(Rewrite the pair|The base)/.test(await page.textContent('#caption')))
  await page.click('#step-on');
await page.locator('#caption').getByText('%best', { exact: true }).click();
await page.mouse.move(0, 0);
await page.screenshot({ path: process.argv[2] ?? 'explorer.png' });
await browser.close();
