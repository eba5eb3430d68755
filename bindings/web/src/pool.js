// Requests in other threads. A search is stopped by ending its thread, which needs no shared memory and so no special
// headers from the web host.

import { nodeModule } from "./instance.js";

/** @import { Source, Watcher } from "./instance.js" */
/** @typedef {{answer?: any, progress?: any, error?: string}} News */

const MOST_IDLE = 2;

class Thread {
  /** @type {(news: News) => void} */
  hear = () => {};
  isBroken = false;

  /** @param {Source} source */
  constructor(source) {
    /** @type {Source | undefined} It is sent with the first request. */
    this.source = source;
    const fail = (/** @type {{message?: string}} */ { message }) => {
      this.isBroken = true;
      this.hear({ error: `damzero's worker failed: ${message ?? "worker.js cannot be loaded"}` });
    };
    const threads = typeof Worker === "undefined" && nodeModule("node:worker_threads");
    /** @type {any} */
    this.worker = threads
      ? new threads.Worker(new URL("./worker.js", import.meta.url), { execArgv: [] })
      : new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    if (threads) this.worker.on("message", (/** @type {News} */ news) => this.hear(news)).on("error", fail);
    else Object.assign(this.worker, { onmessage: (/** @type {any} */ { data }) => this.hear(data), onerror: fail });
  }
}

export class Pool {
  #source;
  /** @type {Thread[]} */
  #idle = [];

  /** @param {Source} source */
  constructor(source) {
    this.#source = source;
  }

  /**
   * @param {string} name
   * @param {Uint8Array | object} body
   * @param {{signal?: AbortSignal, watch?: Watcher}} [control]
   * @returns {Promise<any>} The answer or, if it was stopped, the last progress if there was any.
   */
  async call(name, body, { signal, watch } = {}) {
    if (signal?.aborted) return undefined;
    const thread = this.#idle.pop() ?? new Thread(this.#source);
    let isFree = false;
    let stop = () => {};
    try {
      return await new Promise((resolve, reject) => {
        /** @type {unknown} */
        let last;
        stop = () => resolve(last);
        signal?.addEventListener("abort", stop);
        thread.hear = ({ answer, progress, error }) => {
          isFree = !progress && !thread.isBroken;
          if (!progress) return error === undefined ? resolve(answer) : reject(new Error(error));
          last = progress;
          try {
            if (watch?.(progress) === false) stop();
          } catch (thrown) {
            reject(thrown);
          }
        };
        thread.worker.ref?.();
        thread.worker.postMessage({ source: thread.source, name, body });
        thread.source = undefined;
      });
    } finally {
      signal?.removeEventListener("abort", stop);
      thread.hear = () => {};
      // An idle thread must not keep Node from exiting.
      thread.worker.unref?.();
      if (isFree && this.#idle.length < MOST_IDLE) this.#idle.push(thread);
      else thread.worker.terminate();
    }
  }

  close() {
    for (const thread of this.#idle.splice(0)) thread.worker.terminate();
  }
}
