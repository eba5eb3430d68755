// White's expected score over the game. A click goes to that move.

import * as api from "./api.js";
import { byId } from "./dom.js";
import { chosenBot } from "./settings.js";

/** @import { Report, View } from "./api.js" */

/** The search for a position that has not been on the board. */
const SIMULATIONS = 2000;

export class Chart {
  /** @type {{key: string, score?: number}[]} For each position, what leads to it from the one before. */
  points = [];

  /** @param {(plies: number) => void} onSelect */
  constructor(onSelect) {
    byId("chart").addEventListener("click", ({ clientX }) => {
      const { left, width } = byId("chart").getBoundingClientRect();
      onSelect(Math.round(((clientX - left) / width) * (this.points.length - 1)));
    });
  }

  /** @type {(whole: View, shown: number) => void} Keeps the scores as far as the game and the bot are the same. */
  follow(whole, shown) {
    const keys = [JSON.stringify([whole.variant, whole.start, chosenBot()]), ...whole.plies.map(({ move }) => move)];
    const changed = keys.findIndex((key, ply) => key !== this.points[ply]?.key);
    this.points = keys.map((key, ply) => (changed < 0 || ply < changed ? this.points[ply] : { key }));
    if (whole.verdict) this.points[keys.length - 1].score = whole.winner ? Number(whole.winner === "white") : 0.5;
    byId("chart").toggleAttribute("hidden", keys.length < 2);
    byId("chart").style.setProperty("--shown", String(shown / Math.max(keys.length - 1, 1)));
    this.draw();
  }

  /** @type {(plies: number, report: Report) => void} */
  note(plies, { turn, lines: [{ win = 0, draw = 1 } = {}] }) {
    this.points[plies].score = turn === "white" ? win + draw / 2 : 1 - win - draw / 2;
    this.draw();
  }

  /** @type {(whole: View, isWanted: () => boolean) => Promise<void>} Searches the positions that have no score. */
  async fill(whole, isWanted) {
    const line = api.lineOf(whole);
    for (let plies = 0; plies <= line.moves.length && isWanted(); plies++) {
      if (this.points[plies].score !== undefined) continue;
      const report = await api.analysis({ ...line, moves: line.moves.slice(0, plies) }, chosenBot(), SIMULATIONS);
      if (isWanted()) this.note(plies, report);
    }
  }

  draw() {
    const last = Math.max(this.points.length - 1, 1);
    const known = this.points.flatMap(({ score }, ply) => (score === undefined ? [] : [[ply / last, 1 - score]]));
    byId("scores").setAttribute("points", [[0, 1], ...known, [known.at(-1)?.[0] ?? 0, 1]].join(" "));
  }
}
