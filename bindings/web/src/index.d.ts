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
export function loadBot(file: string | URL | Uint8Array | ArrayBuffer): Promise<Bot>;
/** A trained bot and its rules. {@link loadBot} makes one. */
export class Bot {
    /** @param {any} source */
    constructor(source: any);
    /** @readonly @type {Rules} */
    readonly rules: Rules;
    /** @readonly @type {[number, number] | null} The lowest and highest `elo`, if the bot is calibrated. */
    readonly eloRange: [number, number] | null;
    /** @readonly @type {number[] | null} The ratings of levels 1 to 10, if the bot is calibrated. */
    readonly levelElos: number[] | null;
    /** @readonly @type {string} The checksum of its file. */
    readonly sha256: string;
    /**
     * @param {string | SavedGame} [from] A FEN or a saved game. Without it, the game starts as its rules say.
     * @returns {Game}
     */
    newGame(from?: string | SavedGame): Game;
    /**
     * Chooses a move in another thread, and does not play it. Once `signal` aborts, it gives the best move so far.
     * @param {Game} game
     * @param {ThinkOptions & {signal?: AbortSignal}} [options]
     * @returns {Promise<Thought>}
     */
    think(game: Game, options?: ThinkOptions & {
        signal?: AbortSignal;
    }): Promise<Thought>;
    /**
     * As {@link think}, in this thread.
     * @param {Game} game
     * @param {ThinkOptions} [options]
     * @returns {Thought}
     */
    thinkSync(game: Game, options?: ThinkOptions): Thought;
    /** Ends the idle threads of {@link think}, which a browser would otherwise keep. The bot stays usable. */
    close(): void;
}
/** A position and the moves that led to it, which the draw rules need. {@link Bot.newGame} makes one. */
export class Game {
    /**
     * @param {Rules} rules
     * @param {(line: object) => any} show
     * @param {any} view
     */
    constructor(rules: Rules, show: (line: object) => any, view: any);
    /** @readonly The name of its rules. */
    readonly variant: string;
    /** @returns {string} */
    get fen(): string;
    /** @returns {string} */
    get startFen(): string;
    /** @returns {Side} */
    get turn(): Side;
    /** @returns {readonly (Piece | null)[]} What stands on each of the rules' `squares`. */
    get pieces(): readonly (Piece | null)[];
    /**
     * @param {string} square Its name.
     * @returns {Piece | null}
     */
    pieceAt(square: string): Piece | null;
    /** @returns {readonly Move[]} There are none once the game is over. */
    get legalMoves(): readonly Move[];
    /** @returns {readonly Move[]} */
    get history(): readonly Move[];
    /** @returns {{winner: Side | null, text: string} | null} How the game ended, if it has. */
    get result(): {
        winner: Side | null;
        text: string;
    } | null;
    /**
     * Plays a move, or throws and changes nothing.
     * @param {string | {move: string}} move Either of its names, a legal move, a thought, or the name of its first square.
     * @param {string} [to] After its first square, the name of its last.
     * @returns {Move}
     */
    play(move: string | {
        move: string;
    }, to?: string): Move;
    /** @returns {Move | undefined} The move that is taken back, if there was one. */
    undo(): Move | undefined;
    /** @returns {Game} A game that goes on by itself. */
    copy(): Game;
    /** @returns {SavedGame} What `JSON.stringify` writes, and {@link Bot.newGame} restores. */
    toJSON(): SavedGame;
}
export type Side = "white" | "black";
export type Piece = {
    side: Side;
    king: boolean;
};
export type Square = {
    /**
     * What players call it, such as "32" or "c3". It is always a string, and never the index.
     */
    name: string;
    /**
     * From 0 on White's left.
     */
    file: number;
    /**
     * From 0 on White's side.
     */
    rank: number;
};
export type Rules = {
    name: string;
    /**
     * The squares along one side of the board.
     */
    size: number;
    /**
     * The played squares. Elsewhere, a string is a square's name, and a number is an index
     * into this list, from 0.
     */
    squares: Square[];
    /**
     * The side that starts.
     */
    first: Side;
    /**
     * Whether losing every piece wins.
     */
    giveaway: boolean;
    /**
     * Whether the first king wins.
     */
    breakthrough: boolean;
};
export type Move = {
    /**
     * Its unique name: `32-28`, or a capture's start, end and victims.
     */
    move: string;
    /**
     * Its name as players write it.
     */
    text: string;
    /**
     * The names of its first square and of those that it lands on.
     */
    path: string[];
    /**
     * The names of the squares whose pieces it takes.
     */
    captured: string[];
    /**
     * An index, as are all that follow.
     */
    from: number;
    to: number;
    victims: number[];
    /**
     * The squares that it lands on, by each way that it can go.
     */
    routes: number[][];
};
/**
 * A game as plain data, from {@link Game.toJSON}.
 */
export type SavedGame = {
    variant: string;
    start: string;
    moves: string[];
};
export type Thought = {
    /**
     * The move to play, by its unique name.
     */
    move: string;
    /**
     * That move and the expected replies, as players write them.
     */
    line: string[];
    /**
     * The mover's, or null if it did not look ahead.
     */
    chances: {
        win: number;
        draw: number;
        loss: number;
    } | null;
    simulations: number;
    evaluations: number;
};
/**
 * What is left out is as the bot was exported. A search ends at the first limit that it reaches.
 */
export type ThinkOptions = {
    simulations?: number | undefined;
    timeMs?: number | undefined;
    /**
     * From 1, a beginner, to 10, full strength.
     */
    level?: number | undefined;
    /**
     * A whole number in the bot's `eloRange`, in place of `level`.
     */
    elo?: number | undefined;
    /**
     * From 0 to 1: how much its openings vary. They vary a little unless it is 0.
     */
    variety?: number | undefined;
    search?: "mcts" | "alphabeta" | undefined;
    /**
     * A whole number. With one, a level and variety make the same choices each time.
     */
    seed?: number | undefined;
    /**
     * Is called 20 times a second. Returning false stops the search.
     */
    onProgress?: ((thought: Thought) => unknown) | undefined;
};
