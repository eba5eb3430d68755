// The game on the table: its moves, the position that is shown, and whose turn it is.

import { Analysis } from "./analysis.js";
import * as api from "./api.js";
import { Board } from "./board.js";
import { byId, field } from "./dom.js";
import { Entry } from "./entry.js";
import { blankView, emptyGame, withMoves, withVariation } from "./game.js";
import { drawMoves } from "./moves.js";
import { clearProblem, complain } from "./problems.js";
import { botTitle, chosenBot, chosenStrength, showVariant } from "./settings.js";
import { Shelf } from "./shelf.js";
import { drawButtons, drawStatus } from "./status.js";
import { remember } from "./storage.js";

/** @import { Setup, Side, View } from "./api.js" */
/** @import { Game } from "./game.js" */

/** The bot waits this long at least, so that the eye can follow. */
const PAUSE_MS = 200;
const HINT_SIMULATIONS = 20000;

export class Table {
  /** @type {Promise<unknown>} Commands wait for one another, so each sees the game as the last one left it. */
  queue = Promise.resolve();
  /** Counts changes of position, so that a search or an animation of an earlier one is dropped. */
  epoch = 0;
  hasBotFailed = false;
  /** Whether the position came from the person's move. The bot answers that even in the middle of the game's record. */
  awaitsReply = false;
  /** Is called when the menus must agree with the game again. */
  onMenus = () => {};
  /** Is called when the game or the position has changed. */
  onChange = () => {};

  /**
   * The board stays empty until a game is opened.
   * @param {Setup} setup
   * @param {Game} game
   */
  constructor(setup, game) {
    this.setup = setup;
    this.game = game;
    /** The end of the game. */
    this.whole = blankView(game.line.variant);
    /** The position that is on the board, or on its way there. */
    this.view = this.whole;
    this.board = new Board(setup.variants[game.line.variant]);
    this.board.layOut(this.board.variant, game.bottom);
    this.entry = new Entry(this.board, (move, rest) => this.run(() => this.play(move.move, rest)));
    this.analysis = new Analysis(this);
    this.shelf = new Shelf(this);
  }

  /**
   * Every change of the game or the position goes through here. One that fails changes nothing.
   * @param {() => unknown} command
   */
  run(command) {
    const queue = this.queue.then(command).catch((error) => {
      this.drawMenus();
      this.draw();
      complain(error, error instanceof api.Outage ? () => this.run(command) : undefined);
    });
    this.queue = queue;
    byId("board").setAttribute("aria-busy", "true");
    void queue.then(() => queue === this.queue && byId("board").setAttribute("aria-busy", "false"));
  }

  /**
   * @param {Game} game
   * @param {string} [cause] Why the present game goes on the shelf, if it does.
   */
  async open(game, cause) {
    const { line, shown, fault } = game;
    const whole = fault ? blankView(line.variant) : await api.view(line);
    const view = shown < line.moves.length ? await api.view(line, shown) : whole;
    if (cause) this.shelf.put(cause);
    Object.assign(this, { game: { ...game }, whole });
    this.board.layOut(this.setup.variants[line.variant], game.bottom);
    this.drawMenus();
    this.show(view);
    if (fault) complain(fault);
  }

  /** @param {number} variant */
  async newGame(variant) {
    const line = api.lineOf(await api.newGame(variant));
    const { first } = this.setup.variants[variant];
    const { side, source } = this.game;
    const hasSameRules = variant === this.game.line.variant;
    // Both sides of a loaded game were given to the person, who did not ask for them.
    const keepsSide = side === "both" ? !source : hasSameRules;
    const game = emptyGame(variant, keepsSide ? side : first, first);
    const fixed = line.moves.length;
    await this.open({ ...game, line, fixed, shown: fixed }, hasSameRules ? "New game" : "a change of rules");
  }

  /** @param {number} plies */
  async goTo(plies) {
    const shown = Math.max(0, Math.min(plies, this.whole.plies.length));
    if (shown === this.view.plies.length) return;
    const view = await api.view(this.game.line, shown);
    if (shown === this.view.plies.length + 1) void this.arrive(view);
    else this.show(view);
  }

  /**
   * Plays the person's move from the position shown.
   * @param {string} text
   * @param {number[]} [rest] The squares still to travel, if the piece is already on its way.
   */
  async play(text, rest) {
    if (!this.mayMove()) throw new Error(this.view.verdict ?? "It is not your turn.");
    this.follow(await api.viewAfter(this.view, text), rest);
    this.awaitsReply = true;
  }

  /**
   * Goes one move on. If the game went on differently, it ends with this move now, and the rest becomes a variation.
   * @param {View} view
   * @param {number[]} [rest]
   * @param {string} [bot] Who chose the move, if it was not the person.
   */
  follow(view, rest, bot) {
    const ply = this.view.plies.length;
    const { plies } = this.whole;
    if (plies[ply]?.move !== view.plies[ply].move) {
      const { remarks } = this.game;
      this.cut(view, ply, "another move", ply < plies.length ? withVariation(remarks, plies, ply) : remarks);
      this.game.bots = view.plies.map((_, index) => (index === ply ? bot : this.game.bots?.[index]) ?? null);
    }
    void this.arrive(view, rest);
  }

  /**
   * Makes a view the end of the game, which keeps its first `kept` plies.
   * @param {View} view
   * @param {number} kept
   * @param {string} cause
   */
  cut(view, kept, cause, remarks = this.game.remarks) {
    if (kept < this.whole.plies.length || this.game.isAsLoaded) this.shelf.put(cause);
    this.whole = view;
    this.game = withMoves({ ...this.game, remarks }, api.lineOf(view), kept);
  }

  /** The plies that remain when the person's last move is taken back. */
  beforeOwnMove() {
    return this.view.plies.length - (this.game.side === this.view.turn ? 2 : 1);
  }

  async undo() {
    const kept = this.beforeOwnMove();
    if (kept < this.game.fixed) return;
    const tried = this.shelf.beforeTrial(this.game, kept);
    const { side, bottom } = this.game;
    if (tried) return this.shelf.restore(tried, "Undo", { shown: kept, side, bottom });
    const view = await api.view(this.game.line, kept);
    this.cut(view, kept, "Undo");
    this.show(view);
  }

  async hint() {
    const { view } = this;
    if (!this.mayMove()) return;
    const report = await api.analysis(api.lineOf(view), chosenBot(), HINT_SIMULATIONS);
    const best = view.legal.find(({ move }) => move === report.lines[0]?.move);
    if (view !== this.view || !best) return;
    this.board.point(best);
    byId("status").textContent = `Try ${best.text}.`;
  }

  /** @param {Game["side"]} side */
  takeSide(side) {
    this.game.side = side;
    this.drawMenus();
    if (side !== "both") this.turnBoard(side);
    this.refresh();
  }

  /** @param {Side} bottom */
  turnBoard(bottom) {
    this.game.bottom = bottom;
    remember("game", this.game);
    this.board.layOut(this.board.variant, bottom);
    this.draw();
  }

  isBlank() {
    return this.view.start === "";
  }

  mayMove() {
    return !this.view.verdict && [this.view.turn, "both"].includes(this.game.side);
  }

  isBotToMove() {
    const isAtEnd = this.view.plies.length === this.whole.plies.length;
    return !this.view.verdict && !this.mayMove() && (isAtEnd || this.awaitsReply);
  }

  /** Starts the analysis and the bot's search again. */
  refresh() {
    if (!this.isBlank()) this.show(this.view);
  }

  /** @param {View} view */
  show(view) {
    this.adopt(view);
    this.present();
  }

  /**
   * Animates the last move of a view. Commands see the new position at once.
   * @param {View} view
   * @param {number[]} [rest]
   */
  async arrive(view, rest) {
    const { from, routes, victims } = view.plies[view.plies.length - 1];
    if (!rest) {
      this.board.draw(this.view);
      this.entry.offer(this.view.pieces, []);
    }
    this.adopt(view);
    const { epoch } = this;
    await this.board.slide(from, rest ?? [from, ...routes[0]], victims);
    if (epoch === this.epoch) this.present();
  }

  /** @param {View} view */
  adopt(view) {
    this.epoch++;
    this.view = view;
    this.hasBotFailed = false;
    this.awaitsReply = false;
    this.game.shown = view.plies.length;
    clearProblem();
    remember("game", this.game);
    drawButtons(this);
    this.analysis.follow();
    this.onChange();
  }

  present() {
    this.draw();
    if (this.isBotToMove()) void this.reply();
  }

  async reply() {
    const { epoch, view } = this;
    const pause = new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    try {
      const strength = await chosenStrength();
      const title = botTitle(this.setup, strength);
      // The same move gets the reply that the record has.
      const thought = this.whole.plies[view.plies.length] ?? api.botMove(api.lineOf(view), chosenBot(), strength);
      const [{ move }] = await Promise.all([thought, pause]);
      const next = await api.viewAfter(view, move);
      this.run(() => epoch === this.epoch && this.follow(next, undefined, title));
    } catch (error) {
      if (epoch !== this.epoch) return;
      this.hasBotFailed = true;
      drawStatus(this);
      complain(error, () => this.run(() => this.refresh()));
    }
  }

  draw() {
    const { view } = this;
    this.board.draw(view);
    this.entry.offer(view.pieces, this.mayMove() ? view.legal : []);
    drawMoves(this);
    drawStatus(this);
    drawButtons(this);
  }

  drawMenus() {
    showVariant(this.setup, this.game.line.variant);
    field("side").value = this.game.side;
    this.onMenus();
  }
}
