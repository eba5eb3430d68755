// The public API.

import { gather, Instance } from "./instance.js";
import { Pool } from "./pool.js";

/** @typedef {"white" | "black"} Side */
/** @typedef {{side: Side, king: boolean}} Piece */

/**
 * @typedef {object} Square
 * @property {string} name What players call it, such as "32" or "c3". It is always a string, and never the index.
 * @property {number} file From 0 on White's left.
 * @property {number} rank From 0 on White's side.
 */

/**
 * @typedef {object} Rules
 * @property {string} name
 * @property {number} size The squares along one side of the board.
 * @property {Square[]} squares The played squares. Elsewhere, a string is a square's name, and a number is an index
 *   into this list, from 0.
 * @property {Side} first The side that starts.
 * @property {boolean} giveaway Whether losing every piece wins.
 * @property {boolean} breakthrough Whether the first king wins.
 */

/**
 * @typedef {object} Move
 * @property {string} move Its unique name: `32-28`, or a capture's start, end and victims.
 * @property {string} text Its name as players write it.
 * @property {string[]} path The names of its first square and of those that it lands on.
 * @property {string[]} captured The names of the squares whose pieces it takes.
 * @property {number} from An index, as are all that follow.
 * @property {number} to
 * @property {number[]} victims
 * @property {number[][]} routes The squares that it lands on, by each way that it can go.
 */

/**
 * A game as plain data, from {@link Game.toJSON}.
 * @typedef {{variant: string, start: string, moves: string[]}} SavedGame
 */

/**
 * @typedef {object} Thought
 * @property {string} move The move to play, by its unique name.
 * @property {string[]} line That move and the expected replies, as players write them.
 * @property {{win: number, draw: number, loss: number} | null} chances The mover's, or null if it did not look ahead.
 * @property {number} simulations
 * @property {number} evaluations
 */

/**
 * What is left out is as the bot was exported. A search ends at the first limit that it reaches.
 * @typedef {object} ThinkOptions
 * @property {number} [simulations]
 * @property {number} [timeMs]
 * @property {number} [level] From 1, a beginner, to 10, full strength.
 * @property {number} [elo] A whole number in the bot's `eloRange`, in place of `level`.
 * @property {number} [variety] From 0 to 1: how much its openings vary. They vary a little unless it is 0.
 * @property {"mcts" | "alphabeta"} [search]
 * @property {number} [seed] A whole number. With one, a level and variety make the same choices each time.
 * @property {(thought: Thought) => unknown} [onProgress] Is called 20 times a second. Returning false stops the search.
 */

/**
 * Loads a file of `damzero export`.
 * @param {string | URL | Uint8Array | ArrayBuffer} file Its bytes or its URL, or in Node its path.
 * @returns {Promise<Bot>}
 */
export async function loadBot(file) {
  const isPlace = typeof file === "string" || file instanceof URL;
  if (!isPlace && !(file instanceof Uint8Array || file instanceof ArrayBuffer)) {
    throw new TypeError("loadBot takes a path, a URL, a Uint8Array or an ArrayBuffer");
  }
  const source = await gather(isPlace ? file : new Uint8Array(file));
  try {
    return new Bot(source);
  } catch (error) {
    throw isPlace ? new Error(`${file}: ${/** @type {Error} */ (error).message}`) : error;
  }
}

/** A trained bot and its rules. {@link loadBot} makes one. */
export class Bot {
  /** @param {any} source */
  constructor(source) {
    const instance = new Instance(source);
    /** @private A proxy such as Vue's cannot reach a `#` field, and leaves a frozen object alone. */
    this._engine = Object.freeze({ instance, pool: new Pool(source) });
    /** @readonly @type {Rules} */
    this.rules = instance.call("setup").variants[0];
    const ratings = instance.call("ratings", { variant: 0, bot: { index: 0 } });
    /** @readonly @type {[number, number] | null} The lowest and highest `elo`, if the bot is calibrated. */
    this.eloRange = ratings && ratings.range;
    /** @readonly @type {number[] | null} The ratings of levels 1 to 10, if the bot is calibrated. */
    this.levelElos = ratings && ratings.levels;
    /** @readonly @type {string} The checksum of its file. */
    this.sha256 = instance.facts.sha256;
  }

  /**
   * @param {string | SavedGame} [from] A FEN or a saved game. Without it, the game starts as its rules say.
   * @returns {Game}
   */
  newGame(from) {
    const { instance } = this._engine;
    const show = (/** @type {object} */ line) => instance.call("game", { variant: 0, ...line });
    if (from === undefined) return new Game(this.rules, show, instance.call("new", { variant: 0, seed: freshSeed() }));
    if (typeof from === "string") return new Game(this.rules, show, show({ start: from, moves: [] }));
    if (!Array.isArray(from?.moves)) throw new TypeError("newGame takes a FEN, a saved game or nothing");
    return new Game(this.rules, show, show(lineOf(from, this.rules)));
  }

  /**
   * Chooses a move in another thread, and does not play it. Once `signal` aborts, it gives the best move so far.
   * @param {Game} game
   * @param {ThinkOptions & {signal?: AbortSignal}} [options]
   * @returns {Promise<Thought>}
   */
  async think(game, options = {}) {
    const { signal, onProgress } = options;
    if (signal !== undefined && !(signal instanceof AbortSignal))
      throw new TypeError("signal takes an AbortController's signal");
    const request = requestFor(this.rules, game, options);
    const thought = await this._engine.pool.call("think", request, { signal, watch: onProgress });
    return thought ?? this._engine.instance.call("think", { ...request, simulations: 1 });
  }

  /**
   * As {@link think}, in this thread.
   * @param {Game} game
   * @param {ThinkOptions} [options]
   * @returns {Thought}
   */
  thinkSync(game, options = {}) {
    const request = requestFor(this.rules, game, options);
    if ("signal" in options) throw new TypeError("a signal cannot stop this thread: return false from onProgress");
    return this._engine.instance.call("think", request, options.onProgress);
  }

  /** Ends the idle threads of {@link think}, which a browser would otherwise keep. The bot stays usable. */
  close() {
    this._engine.pool.close();
  }
}

const freshSeed = () => Math.floor(Math.random() * 2 ** 53);

const CONTROLS = ["signal", "onProgress"];
const NUMBERS = ["simulations", "timeMs", "level", "elo", "variety", "seed"];

/** @type {(rules: Rules, game: Game, options: Record<string, unknown>) => object} */
function requestFor(rules, game, options) {
  if (!(game instanceof Game)) throw new TypeError("think takes a game from newGame");
  if (typeof options !== "object") throw new TypeError("think takes options such as { timeMs: 200 }");
  const given = Object.entries(options).filter(([key, value]) => value !== undefined && !CONTROLS.includes(key));
  for (const [key, value] of given.filter(([key]) => key !== "search")) {
    if (!NUMBERS.includes(key)) throw new TypeError(`there is no option ${key}: use search, ${NUMBERS.join(", ")}`);
    const isReal = ["timeMs", "variety"].includes(key);
    if (!(isReal ? Number.isFinite(value) : Number.isSafeInteger(value)) || (key !== "elo" && Number(value) < 0)) {
      throw new RangeError(
        `${key} is ${typeof value === "string" ? `the string "${value}"` : value}: use a ${isReal ? "" : "whole "}number${key === "elo" ? "" : " from 0 up"}`,
      );
    }
  }
  const line = lineOf(game.toJSON(), rules);
  return { seed: freshSeed(), ...Object.fromEntries(given), line };
}

/** @type {(saved: SavedGame, rules: Rules) => object} */
function lineOf({ variant, start, moves }, rules) {
  if (variant !== rules.name) throw new Error(`the game is of ${variant}, and this bot plays ${rules.name}`);
  return { variant: 0, start, moves };
}

/** A position and the moves that led to it, which the draw rules need. {@link Bot.newGame} makes one. */
export class Game {
  /**
   * @param {Rules} rules
   * @param {(line: object) => any} show
   * @param {any} view
   */
  constructor(rules, show, view) {
    /** @readonly The name of its rules. */
    this.variant = rules.name;
    /** @private */
    this._rules = rules;
    /** @private */
    this._show = show;
    /** @private A proxy such as Vue's cannot reach a `#` field, and sees a change only if this is replaced. */
    this._view = withNames(view, rules);
  }

  /** @returns {string} */
  get fen() {
    return this._view.fen;
  }

  /** @returns {string} */
  get startFen() {
    return this._view.start;
  }

  /** @returns {Side} */
  get turn() {
    return this._view.turn;
  }

  /** @returns {readonly (Piece | null)[]} What stands on each of the rules' `squares`. */
  get pieces() {
    return this._view.pieces;
  }

  /**
   * @param {string} square Its name.
   * @returns {Piece | null}
   */
  pieceAt(square) {
    return this.pieces[indexOf(square, this._rules)];
  }

  /** @returns {readonly Move[]} There are none once the game is over. */
  get legalMoves() {
    return this.result ? [] : this._view.legal;
  }

  /** @returns {readonly Move[]} */
  get history() {
    return this._view.plies;
  }

  /** @returns {{winner: Side | null, text: string} | null} How the game ended, if it has. */
  get result() {
    const { verdict, winner } = this._view;
    return verdict === null ? null : { winner, text: verdict };
  }

  /**
   * Plays a move, or throws and changes nothing.
   * @param {string | {move: string}} move Either of its names, a legal move, a thought, or the name of its first square.
   * @param {string} [to] After its first square, the name of its last.
   * @returns {Move}
   */
  play(move, to) {
    if (this.result) throw new Error(`the game is over. ${this.result.text}`);
    if (to !== undefined) [move, to].forEach((square) => indexOf(square, this._rules));
    const name = to !== undefined ? `${move}-${to}` : typeof move === "string" ? move : move?.move;
    if (typeof name !== "string")
      throw new TypeError("play takes a move's name, a legal move, a thought or two squares");
    this._replay([...this.toJSON().moves, name]);
    return this.history[this.history.length - 1];
  }

  /** @returns {Move | undefined} The move that is taken back, if there was one. */
  undo() {
    const last = this.history.at(-1);
    this._replay(this.toJSON().moves.slice(0, -1));
    return last;
  }

  /** @returns {Game} A game that goes on by itself. */
  copy() {
    return new Game(this._rules, this._show, this._view);
  }

  /** @returns {SavedGame} What `JSON.stringify` writes, and {@link Bot.newGame} restores. */
  toJSON() {
    return { variant: this.variant, start: this.startFen, moves: this.history.map(({ move }) => move) };
  }

  /** @private @param {string[]} moves */
  _replay(moves) {
    this._view = withNames(this._show({ start: this.startFen, moves }), this._rules);
  }
}

/** @type {(view: any, rules: Rules) => any} */
function withNames(view, { squares }) {
  const names = (/** @type {number[]} */ indices) => indices.map((index) => squares[index].name);
  const named = (/** @type {Move} */ move) => ({
    ...move,
    path: names([move.from, ...move.routes[0]]),
    captured: names(move.victims),
  });
  return { ...view, legal: view.legal.map(named), plies: view.plies.map(named) };
}

/** @type {(name: unknown, rules: Rules) => number} A number could be meant as a name or as an index, so it is refused. */
function indexOf(name, { squares }) {
  const index = squares.findIndex((square) => square.name === name);
  if (index >= 0) return index;
  throw new RangeError(`${JSON.stringify(name)} is no square: use its name, a string such as "${squares[0].name}"`);
}
