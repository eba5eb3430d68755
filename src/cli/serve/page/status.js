// The line above the board, and the buttons that the position leaves idle.

import { byId, capital } from "./dom.js";

/** @import { Table } from "./table.js" */

/** @param {Table} table */
export function drawStatus(table) {
  const { verdict } = table.view;
  byId("status").textContent = verdict ?? prompt(table);
  byId("status").classList.toggle("over", verdict !== null);
}

/** @param {Table} table */
export function drawButtons(table) {
  const { view, whole, game } = table;
  const [isFirst, isLast] = [view.plies.length === 0, view.plies.length === whole.plies.length];
  const undo = table.beforeOwnMove() < game.fixed;
  const idle = { first: isFirst, back: isFirst, forward: isLast, last: isLast, undo, hint: !table.mayMove() };
  for (const [id, isIdle] of Object.entries(idle)) byId(id).setAttribute("aria-disabled", String(isIdle));
}

/** @param {Table} table */
function prompt(table) {
  const { plies, turn, legal } = table.view;
  if (table.isBotToMove()) return `${capital(turn)} ${table.hasBotFailed ? "could not move." : "is thinking…"}`;
  const last = plies.at(-1);
  const { giveaway, breakthrough } = table.board.variant;
  const goal = giveaway ? "Lose every piece to win.\n" : breakthrough ? "The first king wins.\n" : "";
  const news = last ? `${turn === "white" ? "Black" : "White"} played ${last.text}.\n` : goal;
  const mustCapture = legal.every((move) => move.victims.length > 0);
  if (table.game.side === turn) return news + (mustCapture ? "You must capture." : "Your move.");
  if (!table.mayMove()) return `${news}Step forward (›) to go on.`;
  return `${news}${capital(turn)} ${mustCapture ? "must capture" : "to move"}.`;
}
