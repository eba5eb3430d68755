// A thread of the pool. It answers one request at a time.

import { Instance, nodeModule } from "./instance.js";

const port = nodeModule("node:worker_threads")?.parentPort ?? globalThis;

/** @type {Instance | undefined} */
let instance;

port.addEventListener("message", (/** @type {MessageEvent} */ { data: { source, name, body } }) => {
  try {
    instance ??= new Instance(source);
    port.postMessage({ answer: instance.call(name, body, (progress) => port.postMessage({ progress })) });
  } catch (error) {
    port.postMessage({ error: /** @type {Error} */ (error).message });
  }
});
