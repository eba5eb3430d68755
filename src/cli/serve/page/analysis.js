// The evaluation, and the search's choice of moves beside the network's.

import * as api from "./api.js";
import { Chart } from "./chart.js";
import { byId, field, make, onAttention } from "./dom.js";
import { complain } from "./problems.js";
import { chosenBot } from "./settings.js";

/** @import { Candidate, Report, View } from "./api.js" */
/** @import { Table } from "./table.js" */

/** @param {number} share */
const percent = (share) => `${Math.round(100 * share)}%`;

export class Analysis {
  /** Searches wait for one another, and those that have gone stale are skipped. */
  queue = Promise.resolve();
  latest = 0;

  /** @param {Table} table */
  constructor(table) {
    this.table = table;
    this.chart = new Chart((plies) => table.run(() => table.goTo(plies)));
  }

  /** Analyses the position that is shown, and then the rest of its game. */
  follow() {
    const { view, whole } = this.table;
    this.chart.follow(whole, view.plies.length);
    const simulations = Number(field("effort").value);
    const turn = ++this.latest;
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
      complain(error, () => this.table.run(() => this.table.refresh()));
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
    const { table } = this;
    const legal = view.legal.find((one) => one.move === move);
    const score = proof ?? (win === undefined ? "–" : percent(win + draw / 2));
    const bars = [bar("search", simulations > 0 ? visits / simulations : 1), bar("network", policy)];
    const row = make("tr", "", make("td", "", make("button", "", line[0])), make("td", "", score), ...bars);
    onAttention(row, (isOn) => {
      if (view !== table.view) return;
      table.board.point(isOn ? legal : undefined);
      byId("expected").textContent = line.join("  ");
    });
    const choose = () => table.run(() => view === table.view && table.mayMove() && table.play(move));
    row.querySelector("button")?.addEventListener("click", choose);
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
