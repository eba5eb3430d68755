// Starts the page and connects its controls.

import * as api from "./api.js";
import { byId, field, guarded } from "./dom.js";
import { connectFiles } from "./files.js";
import { chosenSide, fillSettings, showCheckpoints, showVariant } from "./settings.js";
import { Table } from "./table.js";

/** @import { Setup } from "./api.js" */

const KEPT_MENUS = ["side", "level", "effort", "bot", "checkpoint"];

/** @type {(id: string, event: string, action: (event: Event) => unknown) => void} */
const on = (id, event, action) => byId(id).addEventListener(event, guarded(action));

/** @param {Table} table */
function connectControls(table) {
  const { setup } = table;
  /** @type {Record<string, () => unknown>} */
  const buttons = {
    first: () => table.goTo(0),
    back: () => table.goTo(table.shown - 1),
    forward: () => table.goTo(table.shown + 1),
    last: () => table.goTo(Infinity),
    undo: () => table.undo(),
    hint: () => table.hint(),
    flip: () => table.turnBoard(table.board.bottom === "white" ? "black" : "white"),
    new: () => table.newGame(table.view.variant),
  };
  for (const [id, action] of Object.entries(buttons)) on(id, "click", action);

  on("variant", "change", () => {
    const variant = Number(field("variant").value);
    if (chosenSide() !== "both") field("side").value = setup.variants[variant].first;
    return table.newGame(variant);
  });
  on("side", "change", () => {
    const side = chosenSide();
    if (side === "white" || side === "black") table.turnBoard(side);
    table.show(table.view);
  });
  on("bot", "change", () => {
    field("checkpoint").value = "";
    showCheckpoints(setup);
  });
  for (const id of ["bot", "checkpoint", "level", "effort"]) on(id, "change", () => table.goTo(table.shown));
  on("typing", "submit", async (event) => {
    event.preventDefault();
    if (!table.mayMove()) throw new Error(table.view.verdict ?? "It is not your turn.");
    const text = field("typed").value;
    field("typed").value = "";
    await table.play(text);
  });

  /** @type {Record<string, string>} */
  const keys = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last" };
  window.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
    if (!(event.key in keys) || isTyping || event.defaultPrevented || event.altKey || event.metaKey) return;
    event.preventDefault();
    byId(keys[event.key]).click();
  });
}

/**
 * Indices mean the same only to a server with the same rule sets and bots.
 * @param {Setup} setup
 */
const storageKey = ({ variants, bots, variant }) =>
  JSON.stringify([variant, [...variants, ...bots].map(({ name }) => name)]);

/**
 * Keeps the game for as long as the tab lives, so that a reload loses nothing.
 * @param {Table} table
 */
function keep({ setup, whole, remarks, fixed }) {
  const menus = KEPT_MENUS.map((id) => field(id).value);
  try {
    sessionStorage.setItem(storageKey(setup), JSON.stringify({ line: api.lineOf(whole), remarks, fixed, menus }));
  } catch {
    // Storage may be full or forbidden, and the game goes on without it.
  }
}

/**
 * @param {Table} table
 * @returns {Promise<boolean>} Whether there was a game to go on with.
 */
async function resume(table) {
  try {
    const { line, remarks, fixed, menus } = JSON.parse(sessionStorage.getItem(storageKey(table.setup)) ?? "");
    const view = await api.view(line);
    showVariant(table.setup, view.variant);
    KEPT_MENUS.forEach((id, index) => {
      field(id).value = menus[index];
      showCheckpoints(table.setup);
    });
    table.open(view, remarks, fixed);
    return true;
  } catch {
    return false;
  }
}

await guarded(async () => {
  const setup = await api.setup();
  const view = await api.newGame(setup.variant);
  const table = new Table(setup, view);
  fillSettings(setup);
  field("side").value = setup.variants[setup.variant].first;
  connectControls(table);
  connectFiles(table);
  if (!(await resume(table))) table.open(view, undefined, view.plies.length);
  window.addEventListener("pagehide", () => keep(table));
})();
