// The record of the game: who played, the moves and their comments.

import { byId, make } from "./dom.js";

/** @import { Ply, Remarks } from "./api.js" */

/**
 * @param {Ply[]} plies
 * @param {Remarks} remarks
 * @param {number} shown The number of plies that are on the board.
 * @param {(plies: number) => void} onSelect
 */
export function drawMoves(plies, remarks, shown, onSelect) {
  const list = byId("moves");
  const hadFocus = list.contains(document.activeElement);
  /** @type {HTMLElement[]} */
  const rows = [];
  const buttons = plies.map(({ text, number, reply }, index) => {
    const button = make("button", reply ? "reply" : "", text + (remarks.notes[index]?.[0] ?? ""));
    button.setAttribute("aria-current", String(index + 1 === shown));
    button.tabIndex = index + 1 === Math.max(shown, 1) ? 0 : -1;
    button.addEventListener("click", () => onSelect(index + 1));
    if (!reply || index === 0) rows.push(make("li", "", `${number}.`));
    rows[rows.length - 1].append(button);
    return button;
  });
  list.replaceChildren(...rows);

  const tag = (/** @type {string} */ name) =>
    remarks.tags.find(([own]) => own.toLowerCase() === name.toLowerCase())?.[1];
  const players = ["White", "Black"].map((side) => tag(side) && `${side}: ${tag(side)}`);
  byId("players").textContent = [...players, tag("Event"), remarks.result].filter(Boolean).join(" · ");
  byId("comment").textContent = shown === 0 ? remarks.comment : (remarks.notes[shown - 1]?.[1] ?? "");

  const current = buttons[Math.max(shown - 1, 0)];
  list.scrollTop = (current?.offsetTop ?? 0) - list.clientHeight / 2;
  if (hadFocus) current?.focus({ preventScroll: true });
}
