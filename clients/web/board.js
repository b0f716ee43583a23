// The pieces that the server has placed. It judges nothing.
/** @import { Run } from "./wire.js" */

/** @typedef {{ply: number, player: number, col: number, row: number, line?: Run}} Piece */

export class Board {
  /** @type {Piece[]} In the order of play. */
  pieces = [];
  /** @type {Map<number, Piece[]>} Each from the bottom up. */
  columns = new Map();

  /** @param {Omit<Piece, "ply">} move */
  add({ player, col, row, line }) {
    const piece = { ply: this.pieces.length + 1, player, col, row, line };
    this.pieces.push(piece);
    const column = this.columns.get(col);
    if (column) column.push(piece);
    else this.columns.set(col, [piece]);
  }

  /** @param {number} ply How many pieces stay. */
  rewind(ply) {
    for (const { col } of this.pieces.splice(ply)) {
      this.columns.get(col)?.pop();
      if (this.height(col) === 0) this.columns.delete(col);
    }
  }

  /** @param {number} col */
  height(col) {
    return this.columns.get(col)?.length ?? 0;
  }

  /** The box around every piece, or around column 0 if there is none. */
  extent() {
    let left = this.pieces[0]?.col ?? 0;
    let right = left;
    let height = 0;
    for (const [col, column] of this.columns) {
      left = Math.min(left, col);
      right = Math.max(right, col);
      height = Math.max(height, column.length);
    }
    return { left, right, height };
  }
}
