// The games that were replaced or cut short, and the dialog that brings one back.

import { byId, capital, dialog, make } from "./dom.js";
import { contains, headline, isWorthKeeping } from "./game.js";
import { recall, remember } from "./storage.js";

/** @import { Game } from "./game.js" */
/** @import { Table } from "./table.js" */
/** @typedef {{game: Game, title: string, cause: string}} Shelved */

const MAX_GAMES = 50;

export class Shelf {
  /** @type {Shelved[]} The newest is first. */
  items = recall("shelf") ?? [];

  /** @param {Table} table */
  constructor(table) {
    this.table = table;
    byId("open-shelf").addEventListener("click", () => this.items.length > 0 && dialog("shelf").showModal());
    byId("close-shelf").addEventListener("click", () => dialog("shelf").close());
    this.draw();
  }

  /** @param {string} cause What is about to replace the game on the table. */
  put(cause) {
    const { game, whole, setup } = this.table;
    // Undo after Undo loses nothing that the first did not put here.
    if (!isWorthKeeping(game) || (this.items[0] && contains(this.items[0].game, game))) return;
    const { variant, moves } = game.line;
    const length = moves.length === 1 ? "1 ply" : `${moves.length} plies`;
    const last = whole.plies.at(-1);
    const end = last ? `, to ${last.number}${last.reply ? "…" : "."} ${last.text}` : "";
    const title = `${capital(setup.variants[variant].name)}, ${length}${end}`;
    const items = [{ game: { ...game }, title, cause }, ...this.items.filter((item) => !contains(game, item.game))];
    if (items.length > MAX_GAMES) {
      // Leafing through a long file must not push out the games that exist nowhere else.
      const spare = items.findLastIndex((item, age) => age > 0 && item.game.isAsLoaded);
      items.splice(spare < 0 ? MAX_GAMES : spare, 1);
    }
    this.keep(items);
  }

  /** @type {(taken: Shelved, cause: string, changes?: Partial<Game>) => Promise<void>} */
  async restore(taken, cause, changes) {
    await this.table.open({ ...taken.game, ...changes }, cause);
    this.keep(this.items.filter((item) => item !== taken));
  }

  /** @type {(game: Game, ply: number) => Shelved | undefined} The game as it was before it took another move there. */
  beforeTrial(game, ply) {
    if (game.isAsLoaded || !game.remarks.variations[ply]?.length) return undefined;
    const { line } = game;
    const shared = { ...game, line: { ...line, moves: line.moves.slice(0, ply) } };
    const parts = (/** @type {Game} */ old) => ![undefined, line.moves[ply]].includes(old.line.moves[ply]);
    return this.items.find((item) => item.cause !== "Undo" && contains(item.game, shared) && parts(item.game));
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
        this.table.run(() => this.restore(item, "restoring another game"));
      });
      return button;
    });
    byId("shelved").replaceChildren(...buttons);
  }
}
