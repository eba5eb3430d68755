// What a reload must not lose. It is kept for as long as the tab lives.

import { byId } from "./dom.js";

/** @import { Setup } from "./api.js" */
/** @typedef {"game" | "shelf" | "file" | "settings"} Part */

let scope = "";
/** @type {Set<Part>} The parts that the browser refused to store. */
const refused = new Set();

/**
 * A game names its rules by index, which means the same only to a server with the same rule sets. Sites in
 * other folders of one host keep their own.
 * @param {Setup} setup
 */
export function scopeStorage({ variants }) {
  scope = JSON.stringify([new URL(".", location.href).pathname, variants.map(({ name }) => name)]);
}

/**
 * @param {Part} part
 * @param {unknown} value
 */
export function remember(part, value) {
  try {
    sessionStorage.setItem(part + scope, JSON.stringify(value));
    refused.delete(part);
  } catch {
    refused.add(part);
  }
  byId("storage-problem").hidden = refused.size === 0;
}

/**
 * @param {Part} part
 * @returns {any} What was remembered, or null.
 */
export function recall(part) {
  try {
    return JSON.parse(sessionStorage.getItem(part + scope) ?? "null");
  } catch {
    return null;
  }
}

/**
 * A file as text for the storage. It is compressed, because the largest files would not fit otherwise.
 * @param {Blob} file
 */
export async function pack(file) {
  const packed = await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  return btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
}

/** @param {string} text */
export function unpack(text) {
  const packed = new Blob([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).blob();
}
