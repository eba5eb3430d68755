// A game with all that the page knows of it, as plain data that can be stored.

/** @import { Line, Ply, Remarks, Side, View } from "./api.js" */

/**
 * @typedef {object} Game
 * @property {Line} line
 * @property {Remarks} remarks
 * @property {number} fixed The plies of a ballot, which cannot be taken back.
 * @property {number} shown The plies that are on the board.
 * @property {Side | "both"} side Whom the person plays.
 * @property {Side} bottom
 * @property {{file: number, index: number}} [source] The file that it was loaded from, and its place there.
 * @property {boolean} [isAsLoaded] Whether its moves are still those of the file.
 * @property {(string | null)[]} [bots] For each ply that a bot chose, that bot and its level.
 * @property {string[]} [warnings] What was guessed or skipped in reading it.
 * @property {string} [fault] Why the file's game could not be read.
 */

/** These tags describe the end of a game, so other moves make them false. The server counts PlyCount afresh. */
const ENDING_TAG =
  /^(Result|Termination|End(Date|Time)|(White|Black)(RatingDiff|Clock|Time)|FinalFEN|CurrentPosition)$/i;

/**
 * A game that has no position yet.
 * @param {number} variant
 * @param {Game["side"]} side
 * @param {Side} first The side that moves first under these rules.
 * @returns {Game}
 */
export function emptyGame(variant, side, first) {
  const remarks = { tags: [], result: null, comment: "", notes: [], glyphs: [], variations: [] };
  const line = { variant, start: "", moves: [] };
  return { line, remarks, fixed: 0, shown: 0, side, bottom: side === "both" ? first : side };
}

/**
 * The game with other moves. Only the remarks on its first `kept` plies remain, and the other ways to go on from there.
 * @param {Game} game
 * @param {Line} line
 * @param {number} kept
 * @returns {Game}
 */
export function withMoves(game, line, kept) {
  const { tags, comment, notes, glyphs, variations } = game.remarks;
  const remarks = {
    tags: tags.filter(([name]) => !ENDING_TAG.test(name)),
    result: null,
    comment,
    notes: notes.slice(0, kept),
    glyphs: glyphs.slice(0, kept),
    variations: variations.slice(0, kept + 1),
  };
  return { ...game, line, remarks, bots: game.bots?.slice(0, kept), isAsLoaded: false };
}

/**
 * The remarks, with the game's moves from one ply on, and all that is said of them, as the first variation there.
 * @type {(remarks: Remarks, plies: Ply[], first: number) => Remarks}
 */
export function withVariation(remarks, plies, first) {
  const words = plies.slice(first).flatMap(({ number, reply, text }, index) => {
    const ply = first + index;
    const [mark = "", comment = ""] = remarks.notes[ply] ?? [];
    return [
      reply ? index === 0 && `${number}...` : `${number}.`,
      text + mark,
      ...(remarks.glyphs[ply] ?? []).map((glyph) => `$${glyph}`),
      comment && `{${comment.replaceAll("{", "(").replaceAll("}", ")")}}`,
      ...((index > 0 && remarks.variations[ply]) || []).map((variation) => `(${variation})`),
    ];
  });
  const variations = plies.map((_, ply) => remarks.variations[ply] ?? []);
  variations[first] = [words.filter(Boolean).join(" "), ...variations[first]];
  return { ...remarks, variations };
}

/** @type {(game: Game) => boolean} */
export const isWorthKeeping = ({ line, fixed, source, fault }) => !fault && (line.moves.length > fixed || !!source);

/**
 * Whether all of `part` is also in `whole`.
 * @param {Game} whole
 * @param {Game} part
 */
export function contains(whole, part) {
  const origin = (/** @type {Game} */ { line, source }) => JSON.stringify([line.variant, line.start, source]);
  const hasMoves = part.line.moves.every((move, ply) => move === whole.line.moves[ply]);
  return origin(whole) === origin(part) && hasMoves && (whole.isAsLoaded || !part.isAsLoaded);
}

/**
 * Who played, where, and with what result.
 * @param {Remarks} remarks
 */
export function headline({ tags, result }) {
  const tag = (/** @type {string} */ name) => tags.find(([own]) => own.toLowerCase() === name.toLowerCase())?.[1];
  const players = ["White", "Black"].map((side) => tag(side) && `${side}: ${tag(side)}`);
  return [...players, tag("Event"), result].filter(Boolean).join(" · ");
}

/**
 * An empty board, which stands in for a game that cannot be shown.
 * @param {number} variant
 * @returns {View}
 */
export function blankView(variant) {
  const verdict = "The game cannot be shown.";
  return { variant, start: "", plies: [], fen: "", turn: "white", pieces: [], legal: [], verdict, winner: null };
}
