// Drawing the board and moving its pieces.

import { byId, make } from "./dom.js";

/** @import { Move, Side, Variant, View } from "./api.js" */

const HOP_MS = 210;

export class Board {
  /** @type {Side} */
  bottom = "white";
  /** @type {HTMLElement[]} */
  squares = [];
  /** @type {(HTMLElement | null)[]} */
  pieces = [];

  /** @param {Variant} variant */
  constructor(variant) {
    this.variant = variant;
  }

  /**
   * @param {Variant} variant
   * @param {Side} bottom
   */
  layOut(variant, bottom) {
    this.variant = variant;
    this.bottom = bottom;
    byId("board").style.setProperty("--size", String(variant.size));
    byId("arrows").setAttribute("viewBox", `-0.5 -0.5 ${variant.size} ${variant.size}`);
    this.squares = variant.squares.map(({ name }, index) => {
      const square = make("button", "square");
      square.dataset.name = name;
      square.tabIndex = index === variant.squares.length / 2 ? 0 : -1;
      return this.put(square, this.place(index));
    });
    byId("squares").replaceChildren(...this.squares);
  }

  /**
   * A square's column and row on the screen.
   * @param {number} square
   */
  place(square) {
    const { file, rank } = this.variant.squares[square];
    const last = this.variant.size - 1;
    return this.bottom === "white" ? [file, last - rank] : [last - file, rank];
  }

  /**
   * The column and row under a pointer, with whole numbers at the centres of squares.
   * @param {PointerEvent} event
   */
  pointed({ clientX, clientY }) {
    const { left, top, width } = byId("board").getBoundingClientRect();
    return [clientX - left, clientY - top].map((offset) => (offset / width) * this.variant.size - 0.5);
  }

  /**
   * The played square at a column and row, or -1.
   * @param {number[]} place
   */
  squareAt(place) {
    return this.squares.findIndex((_, square) =>
      this.place(square).every((own, axis) => own === Math.round(place[axis])),
    );
  }

  /**
   * @param {HTMLElement} element
   * @param {number[]} place
   */
  put(element, [x, y]) {
    element.style.setProperty("--x", String(x));
    element.style.setProperty("--y", String(y));
    return element;
  }

  /** @param {View} view */
  draw({ pieces, plies }) {
    this.pieces = pieces.map(
      (piece, square) =>
        piece && this.put(make("div", `piece ${piece.side}${piece.king ? " king" : ""}`), this.place(square)),
    );
    byId("pieces").replaceChildren(...this.pieces.filter((piece) => piece !== null));
    const last = plies.at(-1);
    mark(this.squares, "moved", last ? [last.from, ...last.routes[0]] : []);
    this.point(undefined);
  }

  /**
   * Draws an arrow along a move, or none.
   * @param {Move | undefined} move
   */
  point(move) {
    const path = move ? [move.from, ...move.routes[0]] : [];
    byId("arrow").setAttribute("points", path.map((square) => this.place(square)).join(" "));
  }

  /**
   * The victims that lie between the squares of a path.
   * @param {number[]} path
   * @param {number[]} victims
   */
  jumped(path, victims) {
    const places = path.map((square) => this.place(square));
    return victims.filter((victim) => {
      const [x, y] = this.place(victim);
      return places.slice(1).some((to, hop) => {
        const [backX, backY] = [places[hop][0] - x, places[hop][1] - y];
        const [onX, onY] = [to[0] - x, to[1] - y];
        // The two ends are in line with the victim, and on opposite sides of it.
        return backX * onY === backY * onX && backX * onX + backY * onY < 0;
      });
    });
  }

  /**
   * Slides the piece that was drawn on `home` along a path, and dims each victim as it is passed.
   * @param {number} home
   * @param {number[]} path
   * @param {number[]} victims
   */
  async slide(home, path, victims) {
    const piece = this.pieces[home];
    const isStill = document.hidden || matchMedia("(prefers-reduced-motion: reduce)").matches;
    piece?.classList.add("lifted");
    for (let hop = 1; piece?.isConnected && hop < path.length; hop++) {
      const ends = path.slice(hop - 1, hop + 1);
      const frames = ends.map((square) => ({
        translate: this.place(square)
          .map((cells) => `${cells * 100}%`)
          .join(" "),
      }));
      this.put(piece, this.place(path[hop]));
      for (const victim of this.jumped(ends, victims)) this.pieces[victim]?.classList.add("taken");
      if (!isStill) await piece.animate(frames, { duration: HOP_MS, easing: "ease-in-out" }).finished;
    }
  }
}

/**
 * Gives a class to the elements at these squares, and takes it from the others.
 * @param {(HTMLElement | null)[]} elements
 * @param {string} name
 * @param {number[]} squares
 */
export function mark(elements, name, squares) {
  elements.forEach((element, square) => element?.classList.toggle(name, squares.includes(square)));
}
