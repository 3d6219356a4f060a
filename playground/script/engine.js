// Calling engine.cpp, from a worker or from the build.
// @ts-expect-error: Emscripten writes this module, and bundle.js says where.
import instantiate from 'engine';

/**
 * Each job gets a new instance, so the memory of a large one is given back.
 * @param {WebAssembly.Module} module @param {object} request
 * @returns {Promise<{result: any} | {failure: string}>}
 */
export async function ask(module, request) {
  const engine = await instantiate({
    locateFile: () => '',
    /** @param {WebAssembly.Imports} imports @param {(instance: WebAssembly.Instance) => void} take */
    instantiateWasm: (imports, take) => WebAssembly.instantiate(module, imports).then(take),
  });
  // Half of a surrogate pair has no UTF-8.
  const json = JSON.stringify(request, (_, value) => value?.toWellFormed?.() ?? value);
  return JSON.parse(engine.UTF8ToString(engine._answer(engine.stringToNewUTF8(json))));
}
