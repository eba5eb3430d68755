// The evaluation, and the search's choice of moves beside the network's.

import * as api from "./api.js";
import { Chart } from "./chart.js";
import { byId, field, make, onAttention } from "./dom.js";
import { chosenBot } from "./settings.js";

/** @import { Candidate, Move, Report, View } from "./api.js" */

/** @param {number} share */
const percent = (share) => `${Math.round(100 * share)}%`;

export class Analysis {
  /** @type {View | null} The position on the board. */
  view = null;
  /** Searches wait for one another, and those that have gone stale are skipped. */
  queue = Promise.resolve();
  latest = 0;

  /**
   * @param {(move: Move | undefined) => void} onPreview
   * @param {(move: Move) => void} onChoose
   * @param {(plies: number) => void} onSelect
   * @param {(error: unknown) => void} onFailure
   */
  constructor(onPreview, onChoose, onSelect, onFailure) {
    this.chart = new Chart(onSelect);
    this.onPreview = onPreview;
    this.onChoose = onChoose;
    this.onFailure = onFailure;
  }

  /** @type {(view: View, whole: View) => void} Analyses the position that is shown, and then the rest of its game. */
  follow(view, whole) {
    this.chart.follow(whole, view.plies.length);
    const simulations = Number(field("effort").value);
    const turn = ++this.latest;
    this.view = view;
    byId("analysis").hidden = simulations === 0;
    byId("analysis").setAttribute("aria-busy", "true");
    const search = async () => {
      if (turn !== this.latest || simulations === 0) return;
      const report = view.verdict ? null : await api.analysis(api.lineOf(view), chosenBot(), simulations);
      if (turn !== this.latest) return;
      this.draw(view, report);
      if (report) this.chart.note(view.plies.length, report);
      await this.chart.fill(whole, () => turn === this.latest);
    };
    this.queue = this.queue.then(search).catch((error) => {
      if (turn !== this.latest) return;
      this.draw(view, null);
      this.onFailure(error);
    });
  }

  /**
   * @param {View} view
   * @param {Report | null} report
   */
  draw(view, report) {
    const lines = report?.lines ?? [];
    const { win = 0, draw = 0, loss = 0 } = lines[0] ?? {};
    const shares = view.turn === "white" ? [win, draw, loss] : [loss, draw, win];
    byId("gauge").hidden = !report;
    byId("gauge")
      .querySelectorAll("span")
      .forEach((part, index) => part.style.setProperty("--share", String(100 * shares[index])));
    const labels = ["White", "Draw", "Black"].map((name, index) =>
      make("span", "", `${name} ${percent(shares[index])}`),
    );
    byId("chances").replaceChildren(...(report ? labels : [view.verdict ?? "The analysis failed."]));
    byId("lines").replaceChildren(...lines.map((line) => this.row(view, line, report?.simulations ?? 0)));
    byId("expected").textContent = lines[0]?.line.join("  ") ?? "";
    byId("analysis").setAttribute("aria-busy", "false");
  }

  /**
   * @param {View} view
   * @param {Candidate} candidate
   * @param {number} simulations
   */
  row(view, { move, line, win, draw = 0, proof, visits, policy }, simulations) {
    const legal = view.legal.find((one) => one.move === move);
    const score = proof ?? (win === undefined ? "–" : percent(win + draw / 2));
    const bars = [bar("search", simulations > 0 ? visits / simulations : 1), bar("network", policy)];
    const row = make("tr", "", make("td", "", make("button", "", line[0])), make("td", "", score), ...bars);
    onAttention(row, (isOn) => {
      if (view !== this.view) return;
      this.onPreview(isOn ? legal : undefined);
      byId("expected").textContent = line.join("  ");
    });
    row.querySelector("button")?.addEventListener("click", () => legal && view === this.view && this.onChoose(legal));
    return row;
  }
}

/**
 * @param {string} kind
 * @param {number} share
 */
function bar(kind, share) {
  const fill = make("span", "", percent(share));
  fill.style.setProperty("--share", String(share));
  return make("td", kind, fill);
}
