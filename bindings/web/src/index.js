// The public API.

import { gather, Instance } from "./instance.js";
import { Pool } from "./pool.js";

/** @typedef {"white" | "black"} Side */
/** @typedef {{side: Side, king: boolean}} Piece */

/**
 * @typedef {object} Square
 * @property {string} name Its number, or its algebraic name where that is the custom.
 * @property {number} file From 0 on White's left.
 * @property {number} rank From 0 on White's side.
 */

/**
 * @typedef {object} Rules
 * @property {string} name
 * @property {number} size The squares along one side of the board.
 * @property {Square[]} squares The played squares. Everywhere else, a square is an index into this list.
 * @property {Side} first The side that starts.
 * @property {boolean} giveaway Whether losing every piece wins.
 * @property {boolean} breakthrough Whether the first king wins.
 */

/**
 * @typedef {object} Move
 * @property {string} move Its unique name: `32-28`, or a capture's start, end and victims.
 * @property {string} text Its name as players write it.
 * @property {number} from
 * @property {number} to
 * @property {number[]} victims
 * @property {number[][]} routes The squares that it lands on, by each way that it can go.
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
 * @property {number} [variety] From 0 to 1: how much its openings vary.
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
  #instance;
  #pool;

  /** @param {any} source */
  constructor(source) {
    this.#instance = new Instance(source);
    this.#pool = new Pool(source);
    /** @readonly @type {Rules} */
    this.rules = this.#instance.call("setup").variants[0];
    /** @readonly @type {[number, number] | null} The lowest and highest `elo`, if the bot is calibrated. */
    this.eloRange = this.#instance.facts.eloRange;
    /** @readonly @type {string} The checksum of its file. */
    this.sha256 = this.#instance.facts.sha256;
  }

  /**
   * @param {string} [fen] Without it, the game starts as its rules say.
   * @returns {Game}
   */
  newGame(fen) {
    const show = (/** @type {object} */ line) => this.#instance.call("game", { variant: 0, ...line });
    if (fen !== undefined && typeof fen !== "string")
      throw new TypeError("newGame takes a FEN as a string, or nothing");
    return new Game(
      this.rules.name,
      show,
      fen === undefined ? this.#instance.call("new", { variant: 0 }) : show({ start: fen, moves: [] }),
    );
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
    const thought = await this.#pool.call("think", request, { signal, watch: onProgress });
    return thought ?? this.#instance.call("think", { ...request, simulations: 1 });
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
    return this.#instance.call("think", request, options.onProgress);
  }

  /** Ends the idle threads of {@link think}, which a browser would otherwise keep. The bot stays usable. */
  close() {
    this.#pool.close();
  }
}

const CONTROLS = ["signal", "onProgress"];
const NUMBERS = ["simulations", "timeMs", "level", "elo", "variety", "seed"];

/** @type {(rules: Rules, game: Game, options: Record<string, unknown>) => object} */
function requestFor(rules, game, options) {
  if (!(game instanceof Game)) throw new TypeError("think takes a game from newGame");
  if (game.variant !== rules.name) throw new Error(`the game is of ${game.variant}, and this bot plays ${rules.name}`);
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
  const moves = game.history.map(({ move }) => move);
  return { seed: Math.floor(Math.random() * 2 ** 53), ...Object.fromEntries(given), start: game.startFen, moves };
}

/** A position and the moves that led to it, which the draw rules need. {@link Bot.newGame} makes one. */
export class Game {
  #show;
  #view;

  /**
   * @param {string} variant
   * @param {(line: object) => any} show
   * @param {any} view
   */
  constructor(variant, show, view) {
    /** @readonly The name of its rules. */
    this.variant = variant;
    this.#show = show;
    this.#view = view;
  }

  /** @returns {string} */
  get fen() {
    return this.#view.fen;
  }

  /** @returns {string} */
  get startFen() {
    return this.#view.start;
  }

  /** @returns {Side} */
  get turn() {
    return this.#view.turn;
  }

  /** @returns {readonly (Piece | null)[]} What stands on each of the rules' `squares`. */
  get pieces() {
    return this.#view.pieces;
  }

  /** @returns {readonly Move[]} There are none once the game is over. */
  get legalMoves() {
    return this.result ? [] : this.#view.legal;
  }

  /** @returns {readonly Move[]} */
  get history() {
    return this.#view.plies;
  }

  /** @returns {{winner: Side | null, text: string} | null} How the game ended, if it has. */
  get result() {
    const { verdict, winner } = this.#view;
    return verdict === null ? null : { winner, text: verdict };
  }

  /**
   * Plays a move, or throws and changes nothing.
   * @param {string | {move: string}} move Either of its names, a legal move or a thought.
   * @returns {Move}
   */
  play(move) {
    const name = typeof move === "string" ? move : move?.move;
    if (typeof name !== "string") throw new TypeError("play takes a move's name, a legal move or a thought");
    if (this.result) throw new Error(`the game is over. ${this.result.text}`);
    this.#replay([...this.history.map((ply) => ply.move), name]);
    return this.history[this.history.length - 1];
  }

  /** @returns {Move | undefined} The move that is taken back, if there was one. */
  undo() {
    const last = this.history.at(-1);
    this.#replay(this.history.slice(0, -1).map((ply) => ply.move));
    return last;
  }

  /** @param {string[]} moves */
  #replay(moves) {
    this.#view = this.#show({ start: this.startFen, moves });
  }
}
