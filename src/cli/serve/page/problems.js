// Saying what went wrong, and offering to try again.

import { byId, notify } from "./dom.js";

/** @param {unknown} error */
export const wordsOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {unknown} error
 * @param {() => unknown} [retry] Without it, an earlier offer to try again stands.
 */
export function complain(error, retry) {
  notify("problem", wordsOf(error));
  if (!retry) return;
  byId("retry").hidden = false;
  byId("retry").onclick = () => {
    clearProblem();
    retry();
  };
}

export function clearProblem() {
  notify("problem", "");
  byId("retry").hidden = true;
}
