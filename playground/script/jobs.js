// The work that is done off the page's thread, and the workers that do it.
//
// There are three *lanes*, each a worker with a queue, so that a long run holds up neither the next
// compilation nor a picture. WebAssembly can't be interrupted. So a job that passes its time limit,
// or that drags on after an edit has made it pointless, is ended by replacing its lane's worker.
/** @import {Page} from '../../viz/explorer/script/data.js' */

/**
 * @typedef {{name: string, text: string, options: string[]}} Input
 * @typedef {{line: number, column: number}} Place  Lines count from 1, and columns from 0.
 * @typedef {{severity: 'error' | 'warning' | 'note', text: string, places: Place[]}} Message
 * @typedef {{status: 'not-started' | 'failing' | 'passing', problem: string}} Verdict
 */

const secondsAllowed = 20;
const graceMilliseconds = 400; // A new worker costs more than the end of a short job.

/** @type {Promise<WebAssembly.Module> | undefined} */
let engine;

/** The engine is fetched and compiled once, for all the workers. After a failure, it is tried again. */
export function loadEngine() {
  engine ??= WebAssembly.compileStreaming(fetch('engine.wasm')).catch((error) => {
    engine = undefined;
    throw new Error(`the compiler could not be loaded (${error.message})`);
  });
  return engine;
}

function makeLane() {
  /** @type {Worker | undefined} */
  let worker;
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  const hire = () => (worker ??= new Worker('worker.js', { type: 'module' }));

  /** @param {object} request @param {AbortSignal} signal */
  async function perform(request, signal) {
    const module = await loadEngine();
    signal.throwIfAborted();
    /** @type {number[]} */
    const timers = [];
    return new Promise((resolve, reject) => {
      /** @param {string} reason */
      const dismiss = (reason) => {
        worker?.terminate();
        worker = undefined;
        reject(new Error(reason));
      };
      const late = `the time limit of ${secondsAllowed} seconds was reached`;
      timers.push(setTimeout(dismiss, 1000 * secondsAllowed, late));
      signal.addEventListener('abort', () => {
        if (timers.length) timers.push(setTimeout(dismiss, graceMilliseconds, 'it was called off'));
      });
      const hired = hire();
      hired.onerror = () => dismiss('a worker could not be started');
      hired.onmessage = ({ data }) =>
        'failure' in data ? dismiss(data.failure) : resolve(data.result);
      hired.postMessage({ module, request });
    }).finally(() => timers.splice(0).forEach(clearTimeout));
  }

  /** @param {object} request @param {AbortSignal} signal @returns {Promise<any>} */
  return (request, signal) => {
    const result = queue.then(() => perform(request, signal));
    queue = result.catch(() => {});
    return result;
  };
}

const compiling = makeLane();
const running = makeLane();
const drawing = makeLane();

/**
 * There is no page if there is an error.
 * @param {Input} input @param {AbortSignal} signal
 * @returns {Promise<{page: Page | null, messages: Message[]}>}
 */
export async function compile(input, signal) {
  const { page, messages } = await compiling({ job: 'compile', ...input }, signal);
  return { page: JSON.parse(page), messages };
}

/** @param {Input} input @param {AbortSignal} signal @returns {Promise<NonNullable<Page['run']>>} */
export const record = async (input, signal) =>
  JSON.parse(await running({ job: 'run', ...input }, signal));

/** @param {string} exercise @param {string} text @param {AbortSignal} signal @returns {Promise<Verdict>} */
export const grade = (exercise, text, signal) => running({ job: 'grade', exercise, text }, signal);

/** Most edits leave most pictures as they were. @type {Map<string, string>} */
const recentPictures = new Map();
const mostPictures = 40;

/** @param {string} graph @param {AbortSignal} signal @returns {Promise<string>} */
export async function layOut(graph, signal) {
  const svg = recentPictures.get(graph) ?? (await drawing({ job: 'lay out', graph }, signal));
  recentPictures.delete(graph);
  recentPictures.set(graph, svg);
  if (recentPictures.size > mostPictures) recentPictures.delete([...recentPictures.keys()][0]);
  return svg;
}
