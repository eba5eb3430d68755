// One bot in one instance of the WebAssembly module. `../engine/src/host.rs` is the other side.

/**
 * What it takes to make an instance, in any thread.
 * @typedef {{module: WebAssembly.Module, bot: Uint8Array}} Source
 * @typedef {(progress: any) => unknown} Watcher Returning false stops the search.
 */

/**
 * One of Node's own modules, or nothing elsewhere. Bundlers leave this alone, as it is not an import.
 * @type {(name: string) => any}
 */
export const nodeModule = (name) => /** @type {any} */ (globalThis).process?.getBuiltinModule?.(name);

/**
 * @param {string | URL} place
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
async function read(place) {
  const files = nodeModule("node:fs/promises");
  if (files && !/^(https?|data|blob):/.test(String(place))) {
    return files.readFile(String(place).startsWith("file:") ? new URL(place) : place);
  }
  const response = await fetch(place).catch((error) => {
    throw new Error(`cannot load ${place}: ${error.message}`);
  });
  if (!response.ok) throw new Error(`cannot load ${place}: the server answers ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** @type {Map<string, WebAssembly.Module>} */
const compiled = new Map();

/**
 * The module is not compiled as it streams in, since that fails on a host that gives it the wrong media type.
 * @param {string | URL | Uint8Array} bot
 * @param {URL} [place] The module's.
 * @returns {Promise<Source>}
 */
export async function gather(bot, place = new URL("./damzero.wasm", import.meta.url)) {
  const refuse = (/** @type {Error} */ cause) => {
    throw new Error(`${place} is not damzero's module, or this browser is too old for it`, { cause });
  };
  const compile = async () => compiled.get(place.href) ?? WebAssembly.compile(await read(place)).catch(refuse);
  const [module, bytes] = await Promise.all([compile(), bot instanceof Uint8Array ? bot : read(bot)]);
  compiled.set(place.href, module);
  return { module, bot: new Uint8Array(bytes) };
}

export class Instance {
  #source;
  /** @type {any} The module's exports, or nothing after a crash. */
  #exports;
  /** @type {Uint8Array[]} */
  #request = [];
  #answer = "";
  /** @type {(text: string) => boolean} */
  #watch = () => true;

  /** @param {Source} source */
  constructor(source) {
    this.#source = source;
    /** @type {{sha256: string}} */
    this.facts = this.#start();
  }

  #start() {
    /** @type {(place: number, length: number) => Uint8Array} */
    const memory = (place, length) => new Uint8Array(this.#exports.memory.buffer, place >>> 0, length);
    /** @type {(place: number, length: number) => string} */
    const text = (place, length) => new TextDecoder().decode(memory(place, length));
    /** @type {Record<string, (place: number, length: number) => unknown>} */
    const script = {
      read_request: (place) => {
        const [name, body] = this.#request;
        memory(place, name.length).set(name);
        memory(place + name.length, body.length).set(body);
      },
      write_answer: (place, length) => (this.#answer = text(place, length)),
      show_progress: (place, length) => this.#watch(text(place, length)),
      now: () => performance.now(),
    };
    this.#exports = new WebAssembly.Instance(this.#source.module, { script }).exports;
    return this.call("load", this.#source.bot);
  }

  /**
   * @param {string} name
   * @param {Uint8Array | object} [body]
   * @param {Watcher} [watch]
   * @returns {any}
   */
  call(name, body = {}, watch) {
    if (!this.#exports) this.#start();
    const encoder = new TextEncoder();
    this.#request = [encoder.encode(name), body instanceof Uint8Array ? body : encoder.encode(JSON.stringify(body))];
    const outer = this.#watch;
    /** @type {unknown[]} An error must not unwind through the module, so it waits here. */
    const errors = [];
    this.#watch = (text) => {
      try {
        return watch?.(JSON.parse(text)) !== false;
      } catch (error) {
        errors.push(error);
        return false;
      }
    };
    const hasSucceeded = this.#run();
    this.#watch = outer;
    if (errors.length > 0) throw errors[0];
    if (!hasSucceeded) throw new Error(this.#answer);
    return JSON.parse(this.#answer);
  }

  #run() {
    try {
      return this.#exports.call(...this.#request.map((part) => part.length));
    } catch (cause) {
      this.#exports = undefined;
      throw new Error("damzero stopped, most likely for lack of memory", { cause });
    }
  }
}
