// Starts the page and connects its controls.

import * as api from "./api.js";
import { byId, field } from "./dom.js";
import { connectFiles } from "./files.js";
import { emptyGame } from "./game.js";
import { complain } from "./problems.js";
import { connectSettings } from "./settings.js";
import { recall, scopeStorage } from "./storage.js";
import { Table } from "./table.js";

/** @import { Setup } from "./api.js" */
/** @import { Game } from "./game.js" */

/** @type {Record<string, string>} The button that each key presses. */
const KEYS = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last" };

/** @param {Table} table */
function connectControls(table) {
  /** @type {Record<string, () => unknown>} */
  const commands = {
    first: () => table.goTo(0),
    back: () => table.goTo(table.view.plies.length - 1),
    forward: () => table.goTo(table.view.plies.length + 1),
    last: () => table.goTo(Infinity),
    undo: () => table.undo(),
    flip: () => table.turnBoard(table.game.bottom === "white" ? "black" : "white"),
    new: () => table.newGame(table.game.line.variant),
  };
  for (const [id, command] of Object.entries(commands)) byId(id).addEventListener("click", () => table.run(command));
  byId("hint").addEventListener("click", () => table.hint().catch(complain));

  byId("variant").addEventListener("change", () => {
    const variant = Number(field("variant").value);
    table.run(() => table.newGame(variant));
  });
  byId("side").addEventListener("change", () => {
    const side = /** @type {Game["side"]} */ (field("side").value);
    table.run(() => table.takeSide(side));
  });
  byId("typing").addEventListener("submit", (event) => {
    event.preventDefault();
    const text = field("typed").value;
    field("typed").value = "";
    table.run(() => table.play(text));
  });
}

/**
 * These keys step through the game even from a menu, which they would otherwise change. It still has Up and Down.
 * @param {KeyboardEvent} event
 */
function stepByKey(event) {
  const isTyping = event.target instanceof Element && event.target.closest("input, textarea, dialog");
  if (!(event.key in KEYS) || isTyping || event.defaultPrevented || event.altKey || event.metaKey) return;
  event.preventDefault();
  byId(KEYS[event.key]).click();
}

/** @param {Setup} setup */
function start(setup) {
  scopeStorage(setup);
  const { first } = setup.variants[setup.variant];
  /** @type {Game | null} */
  const kept = recall("game");
  const table = new Table(setup, kept ?? emptyGame(setup.variant, first, first));
  connectSettings(setup, () => table.run(() => table.refresh()));
  connectControls(table);
  connectFiles(table);
  window.addEventListener("keydown", stepByKey);
  table.drawMenus();
  table.run(() => (kept?.line.start || kept?.fault ? table.open(kept) : table.newGame(setup.variant)));
}

try {
  start(await api.setup());
} catch (error) {
  byId("status").textContent = "";
  complain(error, () => location.reload());
}
