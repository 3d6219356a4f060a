// usage: node bundle.js ENGINE.mjs FOLDER LICENCE...
// Makes the playground's folder of static files. CMake runs this once it has built the engine.
import { copyFileSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const [engine, folder, ...licences] = process.argv.slice(2);
const wasm = engine.replace(/mjs$/, 'wasm');
const here = dirname(fileURLToPath(import.meta.url));
const read = (path) => readFileSync(path, 'utf8');
const filesIn = (path, ending) =>
  readdirSync(join(here, path))
    .filter((name) => name.endsWith(ending))
    .sort()
    .map((name) => join(here, path, name));

const settings = {
  absWorkingDir: here,
  bundle: true,
  minify: true,
  format: 'esm',
  alias: { engine },
  logLevel: 'warning',
};

async function tablesOfTheTool() {
  const outfile = join(dirname(engine), 'ask.mjs');
  await build({ ...settings, entryPoints: ['script/engine.js'], outfile });
  const { ask } = await import(pathToFileURL(outfile).href);
  globalThis.self ??= { location: { href: '' } }; // The engine expects to be in a worker.
  return (await ask(await WebAssembly.compile(readFileSync(wasm)), { job: 'tables' })).result;
}

/** An example may ask for options. Every program is run here, so `--run` says nothing. */
function exampleAt(path) {
  const text = read(path);
  const options = /^; explore with: (.*)/m.exec(text)?.[1].replace('--run', '').trim() ?? '';
  return { name: basename(path, '.ll'), text, options };
}

/** Those of the npm packages that went into the bundle. */
function licencesOfPackages(inputs) {
  const packages = new Set(
    inputs.flatMap((path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  packages.delete('node_modules/@viz-js/viz'); // It has no such file; see licences/.
  return [...packages].sort().map((path) => join(here, path, 'LICENSE'));
}

const { palette, ...tables } = await tablesOfTheTool();
tables.examples = filesIn('../tutorials/examples', '.ll').map(exampleAt);

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
const { metafile } = await build({
  ...settings,
  entryPoints: ['script/main.js', 'script/worker.js'],
  outdir: folder,
  splitting: true,
  chunkNames: '[name]', // With hashes, old copies would pile up in a site that is built again.
  metafile: true,
  define: { TABLES: JSON.stringify(tables) },
});
await build({
  ...settings,
  entryPoints: ['script/book.js'],
  outfile: join(folder, '../book/ir.js'),
  format: 'iife',
});

const sheets = [...filesIn('../viz/explorer/styles', '.css'), ...filesIn('.', '.css')];
writeFileSync(join(folder, 'styles.css'), palette + sheets.map(read).join(''));
licences.push(...licencesOfPackages(Object.keys(metafile.inputs)), ...filesIn('licences', '.txt'));
const headed = (path) =>
  `==== ${/.*\/(?:node_modules|sources|_deps|lib|licences)\/(.*)/.exec(path)?.[1] ?? 'rootwalk'} ====\n\n${read(path)}\n`;
writeFileSync(
  join(folder, 'licences.txt'),
  [join(here, '../LICENSE'), ...licences].map(headed).join(''),
);
copyFileSync(wasm, join(folder, 'engine.wasm'));
copyFileSync(join(here, 'index.html'), join(folder, 'index.html'));
