// The back end, which knows the rules. A square is an index into its variant's `squares`.

import { call } from "./backend.js";

export { Outage } from "./backend.js";

/**
 * @typedef {"white" | "black"} Side
 * @typedef {{name: string, file: number, rank: number}} Square
 * @typedef {{name: string, size: number, squares: Square[], first: Side, giveaway: boolean, breakthrough: boolean}} Variant
 * @typedef {{name: string, variants: number[], generations: number[]}} Bot
 * @typedef {{variants: Variant[], bots: Bot[], variant: number, level: number, elo: number | null}} Setup
 * @typedef {{level?: number, elo?: number}} Strength
 * @typedef {{index: number, generation: number | null}} BotChoice
 * @typedef {{variant: number, start: string, moves: string[]}} Line
 * @typedef {{move: string, text: string, from: number, to: number, victims: number[], routes: number[][]}} Move
 * @typedef {Move & {number: number, reply: boolean}} Ply
 * @typedef {{side: Side, king: boolean}} Piece
 * @typedef {{variant: number, start: string, plies: Ply[], fen: string, turn: Side, pieces: (Piece | null)[],
 *   legal: Move[], verdict: string | null, winner: Side | null}} View
 * @typedef {{tags: [string, string][], result: string | null, comment: string, notes: [string, string][],
 *   glyphs: number[][], variations: string[][]}} Remarks
 * @typedef {{win: number, draw: number, loss: number}} Chances
 * @typedef {Partial<Chances> & {move: string, line: string[], proof: string | null, visits: number,
 *   policy: number}} Candidate
 * @typedef {{turn: Side, simulations: number, lines: Candidate[], network: Chances}} Report
 * @typedef {{titles: string[], problem?: string, usable?: number | null, view?: View, remarks?: Remarks,
 *   warnings?: string[]}} Loaded
 * @typedef {{range: [number, number], levels: number[]}} Ratings
 */

const freshSeed = () => Math.floor(Math.random() * 2 ** 53);

/** @type {() => Promise<Setup>} */
export const setup = () => call("setup");

/** @type {(variant: number) => Promise<View>} */
export const newGame = (variant) => call("new", { variant, seed: freshSeed() });

/**
 * The position after a line, or after its first `plies`.
 * @type {(line: Line, plies?: number) => Promise<View>}
 */
export const view = (line, plies) => call("game", { ...line, moves: line.moves.slice(0, plies) });

/** @type {(before: View, move: string) => Promise<View>} */
export function viewAfter(before, move) {
  const line = lineOf(before);
  return view({ ...line, moves: [...line.moves, move] });
}

/** @type {(variant: number, bot: BotChoice) => Promise<Ratings | null>} */
export const ratings = (variant, bot) => call("ratings", { variant, bot });

/** @type {(line: Line, bot: BotChoice, strength: Strength) => Promise<{move: string}>} */
export const botMove = (line, bot, strength) => call("move", { line, bot, ...strength, seed: freshSeed() });

/** @type {(line: Line, bot: BotChoice, simulations: number) => Promise<Report>} */
export const analysis = (line, bot, simulations) => call("analysis", { line, bot, simulations });

/** @type {(file: Blob, variant: number, game: number) => Promise<Loaded>} */
export const importFile = (file, variant, game) => call(`import/${variant}/${game}`, file);

/** @type {(line: Line, remarks: Remarks) => Promise<{pdn: string}>} */
export const exportGame = (line, remarks) => call("export", { line, remarks });

/**
 * The moves that lead to a view.
 * @type {(view: View) => Line}
 */
export const lineOf = ({ variant, start, plies }) => ({ variant, start, moves: plies.map((ply) => ply.move) });
