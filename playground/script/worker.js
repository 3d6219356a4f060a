// A worker: it does one job for each message, and answers as engine.cpp does. See jobs.js.
import { ask } from './engine.js';

/** Only the lane that draws ever loads it. @type {import('@viz-js/viz').Viz | undefined} */
let graphviz;

/** @param {WebAssembly.Module} module @param {{job: string, graph: string}} request */
async function perform(module, request) {
  if (request.job !== 'lay out') return ask(module, request);
  graphviz ??= await (await import('@viz-js/viz')).instance();
  const svg = graphviz.renderString(request.graph, { format: 'svg' });
  return ask(module, { job: 'compact', svg });
}

onmessage = async ({ data }) => {
  try {
    postMessage(await perform(data.module, data.request));
  } catch (error) {
    postMessage({ failure: `it broke down (${error})` });
  }
};
