// The games that were replaced or cut short, and the dialog that brings one back.

import { byId, capital, dialog, make } from "./dom.js";
import { contains, headline, isWorthKeeping } from "./game.js";
import { recall, remember } from "./storage.js";

/** @import { Ply, Setup } from "./api.js" */
/** @import { Game } from "./game.js" */
/** @typedef {{game: Game, title: string, cause: string}} Shelved */

const MAX_GAMES = 50;

export class Shelf {
  /** @type {Shelved[]} The newest is first. */
  items = recall("shelf") ?? [];

  /**
   * @param {Setup} setup
   * @param {(item: Shelved) => void} onRestore
   */
  constructor(setup, onRestore) {
    this.setup = setup;
    this.onRestore = onRestore;
    byId("open-shelf").addEventListener("click", () => this.items.length > 0 && dialog("shelf").showModal());
    byId("close-shelf").addEventListener("click", () => dialog("shelf").close());
    this.draw();
  }

  /**
   * @param {Game} game
   * @param {Ply | undefined} last Its last move.
   * @param {string} cause What is about to replace it.
   */
  put(game, last, cause) {
    // Undo after Undo loses nothing that the first did not put here.
    if (!isWorthKeeping(game) || (this.items[0] && contains(this.items[0].game, game))) return;
    const { variant, moves } = game.line;
    const length = moves.length === 1 ? "1 ply" : `${moves.length} plies`;
    const end = last ? `, to ${last.number}${last.reply ? "…" : "."} ${last.text}` : "";
    const title = `${capital(this.setup.variants[variant].name)}, ${length}${end}`;
    const items = [{ game: { ...game }, title, cause }, ...this.items.filter((item) => !contains(game, item.game))];
    if (items.length > MAX_GAMES) {
      // Leafing through a long file must not push out the games that exist nowhere else.
      const spare = items.findLastIndex((item, age) => age > 0 && item.game.isAsLoaded);
      items.splice(spare < 0 ? MAX_GAMES : spare, 1);
    }
    this.keep(items);
  }

  /** @param {Shelved} taken */
  remove(taken) {
    this.keep(this.items.filter((item) => item !== taken));
  }

  /** @param {Shelved[]} items */
  keep(items) {
    this.items = items;
    remember("shelf", items);
    this.draw();
  }

  draw() {
    const count = this.items.length;
    byId("open-shelf").textContent = count > 0 ? `Restore (${count})` : "Restore";
    byId("open-shelf").setAttribute("aria-disabled", String(count === 0));
    const buttons = this.items.map((item) => {
      const details = [`Before ${item.cause}`, headline(item.game.remarks)].filter(Boolean).join(" · ");
      const button = make("button", "", item.title, make("small", "", details));
      button.addEventListener("click", () => {
        dialog("shelf").close();
        this.onRestore(item);
      });
      return button;
    });
    byId("shelved").replaceChildren(...buttons);
  }
}
