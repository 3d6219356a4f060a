// Serving a built site with the project's own server, and visiting its playground.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { root } from './browser.js';

/** Gives the site's address. The server ends with this process. */
export async function serve(folder) {
  const server = spawn(join(root, 'scripts/book'), ['--serve', folder, '--port', '0'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  process.on('exit', () => server.kill());
  const [said] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
  if (!Buffer.isBuffer(said)) throw new Error(`no site; run scripts/book --site ${folder}`);
  server.stdout.unref();
  server.unref();
  return /http:\S+/.exec(said)[0];
}

/** The page's `complaints` are its errors, and its requests to any other site or for no file. */
export async function visit(context, address) {
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  page.complaints = [];
  page.on(
    'console',
    (message) => message.type() === 'error' && page.complaints.push(message.text()),
  );
  page.on('pageerror', (error) => page.complaints.push(error.stack));
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(address).origin)
      page.complaints.push(request.url());
  });
  await page.goto(address);
  return page;
}

/** Waits until the playground has nothing left to do, and gives its status. */
export async function settled(page) {
  await page.waitForSelector('body:has(#status:not(.working)):not(:has([aria-busy=true]))');
  return page.textContent('#status');
}
