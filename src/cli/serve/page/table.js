// The game on the table: its moves, the position that is shown, and whose turn it is.

import { Analysis } from "./analysis.js";
import * as api from "./api.js";
import { Board } from "./board.js";
import { byId, capital, field, guarded, notify } from "./dom.js";
import { Entry } from "./entry.js";
import { drawMoves } from "./moves.js";
import { botTitle, chosenBot, chosenLevel, chosenSide, showVariant } from "./settings.js";

/** @import { Move, Remarks, Setup, Side, View } from "./api.js" */

/** The bot waits this long at least, so that the eye can follow. */
const PAUSE_MS = 200;
const HINT_SIMULATIONS = 20000;

/** @returns {Remarks} */
const noRemarks = () => ({ tags: [], result: null, comment: "", notes: [] });

export class Table {
  remarks = noRemarks();
  /** The plies of a ballot, which cannot be taken back. */
  fixed = 0;
  /** Counts changes of position, so that an answer about an earlier one is dropped. */
  epoch = 0;
  /** Whether the game was loaded, and the person was given both sides for it. */
  isLoaded = false;

  /**
   * @param {Setup} setup
   * @param {View} view
   */
  constructor(setup, view) {
    this.setup = setup;
    /** The end of the game. */
    this.whole = view;
    /** The position on the board. */
    this.view = view;
    /** The plies that are on the board, or are on their way there. */
    this.shown = view.plies.length;
    this.board = new Board(setup.variants[view.variant]);
    this.entry = new Entry(
      this.board,
      guarded((move, rest) => this.play(move.move, rest)),
    );
    const choose = guarded((/** @type {Move} */ move) => this.mayMove() && this.play(move.move));
    this.analysis = new Analysis((move) => this.board.point(move), choose);
  }

  /**
   * @param {View} view
   * @param {Remarks} remarks
   */
  open(view, remarks = noRemarks(), fixed = 0) {
    const variant = this.setup.variants[view.variant];
    Object.assign(this, { whole: view, remarks, fixed });
    showVariant(this.setup, view.variant);
    this.board.layOut(variant, chosenSide() === "both" ? variant.first : /** @type {Side} */ (chosenSide()));
    this.show(view);
  }

  /** @param {number} variant */
  async newGame(variant) {
    const view = await this.ask(api.newGame(variant));
    if (!view) return;
    if (this.isLoaded && chosenSide() === "both") field("side").value = this.setup.variants[variant].first;
    this.isLoaded = false;
    byId("games").hidden = true;
    this.open(view, noRemarks(), view.plies.length);
  }

  /**
   * Shows a loaded game from its start, with the person moving both sides.
   * @param {View} view
   * @param {Remarks} remarks
   */
  async study(view, remarks) {
    field("side").value = "both";
    this.isLoaded = true;
    this.open(view, remarks);
    await this.goTo(0);
  }

  /**
   * The answer to a request that changes the position, unless another has been made since.
   * @template T
   * @param {Promise<T>} request
   */
  async ask(request) {
    const epoch = ++this.epoch;
    notify("problem", "");
    try {
      const answer = await request;
      return epoch === this.epoch ? answer : null;
    } catch (error) {
      if (epoch === this.epoch) this.draw();
      throw error;
    }
  }

  /** @param {number} plies */
  async goTo(plies) {
    this.shown = Math.max(0, Math.min(plies, this.whole.plies.length));
    const line = api.lineOf({ ...this.whole, plies: this.whole.plies.slice(0, this.shown) });
    const view = await this.ask(api.view(line));
    if (view && view.plies.length === this.view.plies.length + 1) await this.arrive(view);
    else if (view) this.show(view);
  }

  /**
   * Plays a move from the position shown. If the game went on differently, the rest of it is dropped.
   * @param {string} text
   * @param {number[]} [rest] The squares still to travel, if the piece is already on its way.
   */
  async play(text, rest) {
    const line = api.lineOf(this.view);
    const ply = line.moves.length;
    const view = await this.ask(api.view({ ...line, moves: [...line.moves, text] }));
    if (!view) return;
    if (this.whole.plies[ply]?.move !== view.plies[ply].move) this.cut(view, ply);
    await this.arrive(view, rest);
  }

  /**
   * Makes a view the end of the game, and keeps the remarks on its first plies.
   * @param {View} view
   * @param {number} kept
   */
  cut(view, kept) {
    this.whole = view;
    this.remarks = { ...this.remarks, result: null, notes: this.remarks.notes.slice(0, kept) };
  }

  /**
   * Animates the last move of a view, and then shows it.
   * @param {View} view
   * @param {number[]} [rest]
   */
  async arrive(view, rest) {
    const { epoch } = this;
    const { from, routes, victims } = view.plies[view.plies.length - 1];
    this.shown = view.plies.length;
    if (!rest) {
      this.board.draw(this.view);
      this.entry.offer(this.view.pieces, []);
    }
    await this.board.slide(from, rest ?? [from, ...routes[0]], victims);
    if (epoch === this.epoch) this.show(view);
  }

  /** The plies that remain when the person's last move is taken back. */
  beforeOwnMove() {
    return this.view.plies.length - (chosenSide() === this.view.turn ? 2 : 1);
  }

  async undo() {
    const kept = this.beforeOwnMove();
    if (kept < this.fixed) return;
    const view = await this.ask(api.view(api.lineOf({ ...this.view, plies: this.view.plies.slice(0, kept) })));
    if (!view) return;
    this.cut(view, kept);
    this.show(view);
  }

  async hint() {
    const { view } = this;
    const report = await api.analysis(api.lineOf(view), chosenBot(), HINT_SIMULATIONS);
    const best = view.legal.find(({ move }) => move === report.lines[0]?.move);
    if (view !== this.view || !best) return;
    this.board.point(best);
    byId("status").textContent = `Try ${best.text}.`;
  }

  /** @param {Side} bottom */
  turnBoard(bottom) {
    this.board.layOut(this.board.variant, bottom);
    this.draw();
  }

  async pdn() {
    const name = (/** @type {string} */ side) => (side === chosenSide() ? "Human" : botTitle(this.setup));
    /** @type {Remarks["tags"]} */
    const players =
      chosenSide() === "both"
        ? []
        : [
            ["White", name("white")],
            ["Black", name("black")],
          ];
    const tags = this.remarks.tags.length > 0 ? this.remarks.tags : players;
    return (await api.exportGame(api.lineOf(this.whole), { ...this.remarks, tags })).pdn;
  }

  mayMove() {
    return !this.view.verdict && [this.view.turn, "both"].includes(chosenSide());
  }

  isBotToMove() {
    return !this.view.verdict && !this.mayMove() && this.view.plies.length === this.whole.plies.length;
  }

  /** @param {View} view */
  show(view) {
    this.epoch++;
    this.view = view;
    this.draw();
    this.analysis.follow(view);
    if (this.isBotToMove()) void guarded(() => this.reply())();
  }

  async reply() {
    const { epoch } = this;
    const pause = new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    const [{ move }] = await Promise.all([api.botMove(api.lineOf(this.view), chosenBot(), chosenLevel()), pause]);
    if (epoch === this.epoch) await this.play(move);
  }

  draw() {
    const { view, whole } = this;
    this.shown = view.plies.length;
    this.board.draw(view);
    this.entry.offer(view.pieces, this.mayMove() ? view.legal : []);
    drawMoves(
      whole.plies,
      this.remarks,
      this.shown,
      guarded((plies) => this.goTo(plies)),
    );
    byId("status").textContent = view.verdict ?? this.prompt();
    byId("status").classList.toggle("over", view.verdict !== null);
    const [isFirst, isLast] = [this.shown === 0, this.shown === whole.plies.length];
    const undo = this.beforeOwnMove() < this.fixed;
    const idle = { first: isFirst, back: isFirst, forward: isLast, last: isLast, undo, hint: view.verdict !== null };
    for (const [id, isIdle] of Object.entries(idle)) byId(id).setAttribute("aria-disabled", String(isIdle));
  }

  prompt() {
    const { plies, turn, legal } = this.view;
    if (this.isBotToMove()) return `${capital(turn)} is thinking…`;
    const last = plies.at(-1);
    const goal = this.board.variant.giveaway ? "Lose every piece to win.\n" : "";
    const news = last ? `${turn === "white" ? "Black" : "White"} played ${last.text}.\n` : goal;
    const mustCapture = legal.every((move) => move.victims.length > 0);
    if (chosenSide() === turn) return news + (mustCapture ? "You must capture." : "Your move.");
    return `${news}${capital(turn)} ${mustCapture ? "must capture" : "to move"}.`;
  }
}
