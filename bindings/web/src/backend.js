// The back end of an exported site, in place of the page's own file of this name.

import { gather, Instance } from "./instance.js";
import { Pool } from "./pool.js";

/** No server is there to fail. */
export class Outage extends Error {}

const MAX_FILE_BYTES = 4 << 20;

const engine = gather(new URL("./bot.safetensors", import.meta.url)).then((source) => ({
  bot: source.bot,
  here: new Instance(source),
  pool: new Pool(source),
}));

/** @type {Pool | undefined} The module for files is fetched only when a game is first loaded or saved. */
let files;

/**
 * @param {string} path
 * @param {Blob | object} [body]
 * @returns {Promise<any>}
 */
export async function call(path, body = {}) {
  const { bot, here, pool } = await engine;
  if (["setup", "new", "game", "ratings"].includes(path)) return here.call(path, body);
  if (["move", "analysis"].includes(path)) return pool.call(path, body);
  if (body instanceof Blob && body.size > MAX_FILE_BYTES) throw new Error("The file is larger than 4 MiB: split it.");
  files ??= new Pool(await gather(bot, new URL("./files.wasm", import.meta.url)));
  return files.call(path, body instanceof Blob ? new Uint8Array(await body.arrayBuffer()) : body);
}
