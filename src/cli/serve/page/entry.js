// Entering a move by click, drag, touch or keyboard. It only ever narrows down the server's list of legal moves.

import { mark } from "./board.js";
import { byId, make, onAttention } from "./dom.js";

/** @import { Move, View } from "./api.js" */
/** @import { Board } from "./board.js" */

/** @type {Record<string, number[][]>} For each key, the steps to try in order. */
const STEPS = {
  ArrowLeft: [[-2, 0]],
  ArrowRight: [[2, 0]],
  ArrowUp: [
    [1, -1],
    [-1, -1],
  ],
  ArrowDown: [
    [1, 1],
    [-1, 1],
  ],
};

export class Entry {
  /** @type {View["pieces"]} */
  pieces = [];
  /** @type {Move[]} */
  legal = [];
  /** @type {number[]} The chosen piece's square, then those it has landed on. */
  path = [];
  isDragging = false;

  /**
   * @param {Board} board
   * @param {(move: Move, rest: number[]) => void} onMove Gets the squares that the piece has still to travel.
   */
  constructor(board, onMove) {
    this.board = board;
    this.onMove = onMove;
    const element = byId("board");
    element.addEventListener("pointerdown", (event) => this.press(event));
    window.addEventListener("pointermove", (event) => this.drag(event));
    window.addEventListener("pointerup", (event) => this.release(event));
    window.addEventListener("pointercancel", (event) => this.release(event));
    element.addEventListener("keydown", (event) => this.steer(event));
    // A click without a press comes from the keyboard or a screen reader.
    element.addEventListener("click", ({ detail, target }) => {
      if (detail === 0) this.pick(board.squares.findIndex((square) => square === target));
    });
    window.addEventListener("keydown", ({ key }) => key === "Escape" && this.select([]));
  }

  /**
   * @param {View["pieces"]} pieces
   * @param {Move[]} legal The moves that the person may make now.
   */
  offer(pieces, legal) {
    Object.assign(this, { pieces, legal, path: [], isDragging: false });
    this.select([]);
  }

  /** The moves and routes that begin with the path so far. */
  candidates() {
    const all = this.legal.flatMap((move) => move.routes.map((route) => ({ move, squares: [move.from, ...route] })));
    return all.filter(
      ({ squares }) => this.path.length > 0 && this.path.every((square, hop) => squares[hop] === square),
    );
  }

  /** @param {number[]} path */
  select(path) {
    const { board } = this;
    this.rest(this.path[0], this.path[0]);
    this.path = path;
    this.rest(path[0], path[path.length - 1]);
    const candidates = this.candidates();
    const hops = candidates.map(({ squares }) => squares[path.length]);
    const ends = candidates.map(({ move }) => move.to).filter((end) => !hops.includes(end));
    const movable = this.legal.map((move) => move.from);
    mark(board.squares, "path", path);
    mark(board.squares, "hop", hops);
    mark(board.squares, "end", ends);
    mark(board.squares, "movable", [...movable, ...path.slice(-1)]);
    mark(board.pieces, "lifted", path.slice(0, 1));
    mark(
      board.pieces,
      "able",
      path.length > 0 ? [] : this.legal.filter((move) => move.victims.length > 0).map((move) => move.from),
    );
    mark(board.pieces, "taken", board.jumped(path, candidates[0]?.move.victims ?? []));
    board.squares.forEach((element, square) => {
      const piece = this.pieces[square];
      const roles = [
        piece ? `${piece.side} ${piece.king ? "king" : "man"}` : "empty",
        square === path.at(-1) ? "selected" : movable.includes(square) && "can move",
        hops.includes(square) ? "move here" : ends.includes(square) && "capture ends here",
      ];
      element.setAttribute("aria-label", [element.dataset.name, ...roles].filter(Boolean).join(", "));
    });
    byId("choices").hidden = true;
  }

  /**
   * Sets the piece from `home` down on a square.
   * @param {number} home
   * @param {number} square
   */
  rest(home, square) {
    const piece = this.board.pieces[home];
    if (piece) this.board.put(piece, this.board.place(square));
  }

  /**
   * Takes a square as the next hop, else as the end of a capture, else as another piece.
   * @param {number} square
   */
  pick(square, wasDropped = false) {
    const { path } = this;
    const onward = this.candidates().filter(({ squares }) => squares[path.length] === square);
    const ending =
      onward.length > 0
        ? onward.filter(({ squares }) => squares.length === path.length + 1)
        : this.candidates().filter(({ move }) => move.to === square);
    const distinct = ending.filter(({ move }, index) => ending.findIndex((other) => other.move === move) === index);
    if (distinct.length === 1) {
      this.finish(distinct[0], wasDropped);
    } else if (distinct.length > 1) {
      this.ask(distinct);
    } else if (onward.length > 0) {
      this.select([...path, square]);
      if (!wasDropped) void this.board.slide(path[0], this.path.slice(-2), []);
    } else if (wasDropped || square === path.at(-1)) {
      this.select(path);
    } else {
      this.select(this.legal.some((move) => move.from === square) ? [square] : []);
    }
  }

  /** @param {{move: Move, squares: number[]}} chosen */
  finish({ move, squares }, wasDropped = false) {
    const travelled = wasDropped ? squares : this.path;
    this.select([]);
    this.offer(this.pieces, []);
    this.rest(move.from, travelled[travelled.length - 1]);
    mark(this.board.pieces, "taken", this.board.jumped(travelled, move.victims));
    this.onMove(move, squares.slice(travelled.length - 1));
  }

  /** @param {{move: Move, squares: number[]}[]} choices Captures that share their ends. */
  ask(choices) {
    this.select(this.path);
    const buttons = choices.map((choice) => {
      const victims = choice.move.victims.map((victim) => this.board.variant.squares[victim].name);
      const button = make("button", "", `Take ${victims.join(", ")}`);
      button.addEventListener("click", () => {
        this.board.squares[choice.move.to].focus();
        this.finish(choice);
      });
      onAttention(button, (isOn) => this.board.point(isOn ? choice.move : undefined));
      return button;
    });
    byId("choices").replaceChildren("Which capture?", ...buttons);
    byId("choices").hidden = false;
    buttons[0].focus();
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button !== 0) return;
    // The browser would move the focus to the square, and away from a choice of captures.
    event.preventDefault();
    // A menu that kept the focus would be changed by the next key.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const square = this.board.squareAt(this.board.pointed(event));
    // A capture can end where it began, so a press on the chosen piece can be a move.
    this.pick(square);
    this.isDragging = square === this.path.at(-1) && byId("choices").hidden === true;
  }

  /** @param {PointerEvent} event */
  drag(event) {
    const piece = this.isDragging && this.board.pieces[this.path[0]];
    if (piece) this.board.put(piece, this.board.pointed(event));
  }

  /** @param {PointerEvent} event */
  release(event) {
    if (!this.isDragging) return;
    this.isDragging = false;
    const square = this.board.squareAt(this.board.pointed(event));
    if (event.type === "pointercancel" || square === this.path.at(-1)) this.select(this.path);
    else this.pick(square, true);
  }

  /** @param {KeyboardEvent} event */
  steer(event) {
    const { board } = this;
    const from = board.squares.findIndex((square) => square === event.target);
    if (!(event.key in STEPS) || from < 0) return;
    event.preventDefault();
    const [x, y] = board.place(from);
    // Going up or down zigzags within one pair of columns.
    const steps = x % 2 === 0 ? STEPS[event.key] : STEPS[event.key].toReversed();
    const to = steps.map(([across, down]) => board.squareAt([x + across, y + down])).find((square) => square >= 0);
    if (to === undefined) return;
    board.squares.forEach((square, index) => (square.tabIndex = index === to ? 0 : -1));
    board.squares[to].focus();
  }
}
