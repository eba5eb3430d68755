// The record of the game: who played, the moves and their comments.

import { byId, make } from "./dom.js";
import { headline } from "./game.js";

/** @import { Remarks } from "./api.js" */
/** @import { Table } from "./table.js" */

/** @param {Table} table */
export function drawMoves(table) {
  const { remarks, warnings = [] } = table.game;
  const shown = table.view.plies.length;
  const list = byId("moves");
  const hadFocus = list.contains(document.activeElement);
  /** @type {HTMLElement[]} */
  const rows = [];
  const buttons = table.whole.plies.map(({ text, number, reply }, index) => {
    const button = make("button", reply ? "reply" : "", text + (remarks.notes[index]?.[0] ?? ""));
    button.setAttribute("aria-current", String(index + 1 === shown));
    button.tabIndex = index + 1 === Math.max(shown, 1) ? 0 : -1;
    button.addEventListener("click", () => table.run(() => table.goTo(index + 1)));
    if (!reply || index === 0) rows.push(make("li", "", `${number}.`));
    rows[rows.length - 1].append(button);
    return button;
  });
  list.replaceChildren(...rows);

  byId("players").textContent = headline(remarks);
  byId("warnings").textContent = warnings.join("\n");
  byId("comment").textContent = commentAt(remarks, shown);

  const current = buttons[Math.max(shown - 1, 0)];
  list.scrollTop = (current?.offsetTop ?? 0) - list.clientHeight / 2;
  if (hadFocus) current?.focus({ preventScroll: true });
}

/**
 * All that the record says of the last move shown, with a line for each part.
 * @param {Remarks} remarks
 * @param {number} shown
 */
function commentAt({ comment, notes, glyphs, variations }, shown) {
  const ply = shown - 1;
  const marks = (glyphs[ply] ?? []).map((glyph) => `$${glyph}`);
  const note = [...marks, shown === 0 ? comment : notes[ply]?.[1]].filter(Boolean).join(" ");
  const alternatives = (variations[ply] ?? []).map((text) => `(${text})`);
  return [note, ...alternatives].filter(Boolean).join("\n");
}
