// usage: node tests/explorer/screenshot.js OUT.png
// Makes the README's picture: a derived pointer has just been rewritten, and is being followed.
import { launch, makePage, open } from './browser.js';

const browser = await launch();
const address = `${makePage(['tutorials/examples/list.ll', '--run'])}#view=run`;
const page = await open(browser, address, {
  viewport: { width: 1320, height: 740 },
  deviceScaleFactor: 1.5,
});
while (!(await page.textContent('#caption')).startsWith('Rewrite the pair'))
  await page.click('#step-on');
await page.locator('#caption').getByText('%best', { exact: true }).click();
await page.mouse.move(0, 0);
await page.screenshot({ path: process.argv[2] ?? 'explorer.png' });
await browser.close();
