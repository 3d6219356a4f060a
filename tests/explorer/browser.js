// Making pages with the tool, and opening them in headless Chromium as local files.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const scratch = mkdtempSync(join(tmpdir(), 'rootwalk-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

const tool = process.env.ROOTWALK_TOOL ?? join(root, 'build/rootwalk');

/** Gives what the tool printed. Throws, with its `status` and `stderr`, if it fails. */
export const rootwalk = (words, input = '') =>
  execFileSync(tool, words, { cwd: root, input, encoding: 'utf8', stdio: 'pipe' });

/** Runs a `rootwalk` command as a shell reads it. */
export const pasted = (line) =>
  execFileSync('sh', ['-c', `rootwalk() { "$0" "$@"; }; ${line}`, tool], { encoding: 'utf8' });

let pageCount = 0;

/** Gives the page's address. */
export function makePage(words, input) {
  const path = join(scratch, `${++pageCount}.html`);
  rootwalk(['viz', '-o', path, ...words], input);
  return pathToFileURL(path).href;
}

export function launch() {
  const places = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  if (!executablePath) throw new Error('cannot find chromium; install it, or set CHROMIUM');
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
