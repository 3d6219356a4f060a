// Making pages with the tool, and opening them in headless Chromium as local files.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const scratch = mkdtempSync(join(tmpdir(), 'rootwalk-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

const tool = resolve(process.env.ROOTWALK_TOOL ?? join(root, 'build/rootwalk'));

/** Gives what the tool printed. Throws, with its `status` and `stderr`, if it fails. */
export const rootwalk = (words, input = '') =>
  execFileSync(tool, words, { cwd: root, input, encoding: 'utf8', stdio: 'pipe' });

/** The same, but gives the `status` and `stderr` whether or not it fails. */
export const attempt = (words) =>
  spawnSync(tool, words, { cwd: root, input: '', encoding: 'utf8', maxBuffer: 1 << 28 });

/** Runs a `rootwalk` command as a shell reads it, in the scratch folder. */
export const pasted = (line) =>
  execFileSync('sh', ['-c', `rootwalk() { "$0" "$@"; }; ${line}`, tool], {
    cwd: scratch,
    encoding: 'utf8',
    stdio: 'pipe',
    maxBuffer: Infinity,
  });

let pageCount = 0;

/** Gives the page's address. */
export function makePage(words, input) {
  const path = join(scratch, `${++pageCount}.html`);
  rootwalk(['viz', '-o', path, ...words], input);
  return pathToFileURL(path).href;
}

/** The data that a page is made of. */
export function dataOf(words, input) {
  const html = readFileSync(new URL(makePage(words, input)), 'utf8');
  return JSON.parse(/type="application\/json">(.*?)<\/script>/s.exec(html)[1]);
}

/** The program that the environment's variable names, or else the one on the PATH. */
export function findBrowser(name, variable) {
  const places = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  const path = process.env[variable] ?? places.find(existsSync);
  if (!path) throw new Error(`cannot find ${name}; install it, or set ${variable}`);
  return path;
}

export function launch() {
  const executablePath = findBrowser('chromium', 'CHROMIUM');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** The page's `complaints` are its errors, and its requests for anything but itself. */
export async function open(browser, address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, ...options });
  page.setDefaultTimeout(20_000);
  page.complaints = [];
  page.on('console', (message) => page.complaints.push(message.text()));
  page.on('pageerror', (error) => page.complaints.push(error.stack));
  page.on('request', (request) => {
    if (request.url().split('#')[0] !== address.split('#')[0]) page.complaints.push(request.url());
  });
  await page.goto(address);
  return page;
}
