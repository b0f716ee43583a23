// Draws what a camera sees of a board. The work depends on the view, never on the board's size.
/** @import { Board } from "./board.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Run } from "./wire.js" */
import { clamp, RIM } from "./camera.js";
import { element } from "./dom.js";
import {
  colourOf,
  discOf,
  drawDisc,
  drawSocket,
  isNumbered,
  numberWriter,
  penOf,
} from "./pieces.js";

/** Below these sizes of a cell, pieces are plain squares, and have no numbers. */
const DISC_CELL_MIN = 17;
const NUMBER_CELL_MIN = 20;
const CORNER = 16;

/**
 * @typedef {object} Scene
 * @property {Board} board
 * @property {number} ply How many of its pieces are shown.
 * @property {number} [lift] How many rows the last piece has yet to fall.
 * @property {{col: number, player: number}} [aim] The chosen column, and who may drop there, or 0.
 */

export class Painter {
  #pen;
  #camera;
  #style;
  /** @type {Map<number, HTMLCanvasElement>} At the present size. */
  #discs = new Map();
  #mosaic = element("canvas", {});
  /** A cell's side. This and all lengths here are in device pixels. */
  #size = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   */
  constructor(canvas, camera) {
    this.#pen = penOf(canvas);
    this.#camera = camera;
    this.#style = getComputedStyle(canvas);
  }

  /** @param {Scene} scene */
  paint({ board, ply, lift = 0, aim }) {
    const camera = this.#camera;
    const last = board.pieces[ply - 1];
    const settled = lift ? ply - 1 : ply;
    this.#prepare();

    this.#paintPlate();
    if (aim) this.#paintAim(aim.col, board.height(aim.col), aim.player);
    if (camera.cell < DISC_CELL_MIN) this.#paintMosaic(board, settled);
    else this.#paintDiscs(board, settled);
    if (last && lift) this.#paintPiece(last.player, last.col, last.row + lift);
    else if (last?.line) this.#paintRun(last.line, last.player);
    if (last && !lift) this.#paintRing(last.col, last.row);
    this.#trim();
    if (camera.rulerHeight) this.#paintRuler(aim?.col);
  }

  #prepare() {
    const { canvas } = this.#pen;
    const width = Math.round(this.#camera.width * devicePixelRatio);
    const height = Math.round(this.#camera.height * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.#pen.clearRect(0, 0, width, height);

    const size = this.#camera.cell * devicePixelRatio;
    if (size !== this.#size) this.#discs.clear();
    this.#size = size;
  }

  /** @param {string} name */
  #colour(name) {
    return this.#style.getPropertyValue(`--${name}`);
  }

  /** @param {number} col */
  #x(col) {
    // The small addition makes every cell round the same way when they all fall on half a pixel.
    return Math.round(this.#camera.xOf(col) * devicePixelRatio + 0.001);
  }

  /** @param {number} row */
  #y(row) {
    return Math.round(this.#camera.yOf(row) * devicePixelRatio + 0.001);
  }

  /** The rectangle around the cells in view. */
  #field() {
    const { left, right, low, high } = this.#camera.visibleCells();
    const [cols, rows] = [right - left + 1, high - low + 1];
    const [width, height] = [cols * this.#size, rows * this.#size];
    return { x: this.#x(left), y: this.#y(high), width, height, cols, rows };
  }

  /** Gives the view a rounded edge, and erases what is outside it. A clip would slow every piece. */
  #trim() {
    const pen = this.#pen;
    const { width, height } = pen.canvas;
    const outline = new Path2D();
    outline.roundRect(
      0,
      0,
      width,
      Math.round(this.#camera.bottom * devicePixelRatio),
      CORNER * devicePixelRatio,
    );
    pen.globalCompositeOperation = "source-atop";
    pen.strokeStyle = pen.fillStyle = this.#colour("plate");
    pen.lineWidth = 0.12 * this.#size;
    pen.stroke(outline);
    outline.rect(0, 0, width, height);
    pen.globalCompositeOperation = "destination-out";
    pen.fill(outline, "evenodd");
    pen.globalCompositeOperation = "source-over";
  }

  #paintPlate() {
    const pen = this.#pen;
    const { x, y, width, height } = this.#field();
    const rim = RIM * this.#size;
    pen.fillStyle = this.#colour("plate");
    pen.beginPath();
    pen.roundRect(x - rim, y - rim, width + 2 * rim, height + 2 * rim, 2 * rim);
    pen.fill();
    if (this.#camera.cell < DISC_CELL_MIN) return;

    const socket = drawSocket(
      Math.round(this.#size),
      this.#colour("plate"),
      this.#colour("socket"),
    );
    const sockets = /** @type {CanvasPattern} */ (pen.createPattern(socket, "repeat"));
    sockets.setTransform({ e: x, f: y });
    pen.fillStyle = sockets;
    pen.fillRect(x, y, width, height);
  }

  /**
   * @param {Board} board
   * @param {number} ply
   * @param {(player: number, across: number, down: number) => void} visit From the field's corner.
   */
  #eachVisible(board, ply, visit) {
    const { left, right, low, high } = this.#camera.visibleCells();
    for (let across = 0; across <= right - left; across++) {
      const column = board.columns.get(left + across) ?? [];
      const top = Math.min(high, column.length - 1);
      for (let row = low; row <= top && column[row].ply <= ply; row++) {
        visit(column[row].player, across, high - row);
      }
    }
  }

  /**
   * Sets one pixel for each piece, and stretches the picture over the field.
   * @param {Board} board
   * @param {number} ply
   */
  #paintMosaic(board, ply) {
    const { x, y, width, height, cols, rows } = this.#field();
    const image = new ImageData(cols, rows);
    const pixels = new DataView(image.data.buffer);
    this.#eachVisible(board, ply, (player, across, down) => {
      pixels.setInt32(4 * (down * cols + across), (colourOf(player) << 8) | 0xff);
    });
    Object.assign(this.#mosaic, { width: cols, height: rows });
    penOf(this.#mosaic).putImageData(image, 0, 0);
    this.#pen.imageSmoothingEnabled = false;
    this.#pen.drawImage(this.#mosaic, x, y, width, height);
  }

  /**
   * @param {Board} board
   * @param {number} ply
   */
  #paintDiscs(board, ply) {
    const { x, y } = this.#field();
    const size = Math.round(this.#size);
    const writeNumber = this.#camera.cell >= NUMBER_CELL_MIN && numberWriter(this.#pen, size);
    this.#eachVisible(board, ply, (player, across, down) => {
      this.#pen.drawImage(this.#disc(player), x + across * size, y + down * size);
      if (writeNumber && isNumbered(player))
        writeNumber(player, x + across * size, y + down * size);
    });
  }

  /** @param {number} player */
  #disc(player) {
    const model = discOf(player);
    let disc = this.#discs.get(model);
    if (!disc) this.#discs.set(model, (disc = drawDisc(model, Math.round(this.#size))));
    return disc;
  }

  /**
   * @param {number} player
   * @param {number} col
   * @param {number} row
   */
  #paintPiece(player, col, row) {
    const [x, y] = [this.#x(col), this.#y(row)];
    this.#pen.drawImage(this.#disc(player), x, y);
    if (isNumbered(player)) numberWriter(this.#pen, this.#size)(player, x, y);
  }

  /**
   * @param {number} col
   * @param {number} row
   * @param {number} player
   */
  #paintAim(col, row, player) {
    const pen = this.#pen;
    const { y, height } = this.#field();
    pen.globalAlpha = 0.13;
    pen.fillStyle = this.#colour("accent");
    pen.beginPath();
    pen.roundRect(this.#x(col), y, this.#size, height, this.#size / 2);
    pen.fill();
    pen.globalAlpha = 0.5;
    if (player && row < this.#camera.rows) this.#paintPiece(player, col, row);
    pen.globalAlpha = 1;
  }

  /**
   * @param {number} col
   * @param {number} row
   */
  #paintRing(col, row) {
    const pen = this.#pen;
    const half = this.#size / 2;
    const radius = Math.max(0.44 * this.#size, 5 * devicePixelRatio);
    pen.beginPath();
    pen.arc(this.#x(col) + half, this.#y(row) + half, radius, 0, 2 * Math.PI);
    pen.strokeStyle = this.#colour("ink");
    pen.lineWidth = Math.max(0.05 * this.#size, 2 * devicePixelRatio);
    pen.stroke();
  }

  /**
   * Strings a winning run's pieces together like beads.
   * @param {Run} run
   * @param {number} player
   */
  #paintRun([[fromCol, fromRow], [toCol, toRow]], player) {
    const pen = this.#pen;
    const half = this.#size / 2;
    pen.beginPath();
    pen.moveTo(this.#x(fromCol) + half, this.#y(fromRow) + half);
    pen.lineTo(this.#x(toCol) + half, this.#y(toRow) + half);
    pen.strokeStyle = this.#colour("ink");
    pen.lineWidth = Math.max(0.14 * this.#size, 2 * devicePixelRatio);
    pen.stroke();
    if (this.#camera.cell < DISC_CELL_MIN) return;

    // A run can be a million long, so only its stretch across the view is walked.
    const { left, right, low, high } = this.#camera.visibleCells();
    const [across, up] = [Math.sign(toCol - fromCol), Math.sign(toRow - fromRow)];
    const length = Math.max(Math.abs(toCol - fromCol), Math.abs(toRow - fromRow));
    const edges = across
      ? [left, right].map((col) => across * (col - fromCol))
      : [low, high].map((row) => up * (row - fromRow));
    const lastStep = Math.min(Math.max(...edges), length);
    for (let step = Math.max(Math.min(...edges), 0); step <= lastStep; step++) {
      const [col, row] = [fromCol + step * across, fromRow + step * up];
      this.#paintPiece(player, col, row);
      this.#paintRing(col, row);
    }
  }

  /** @param {number} [chosen] */
  #paintRuler(chosen) {
    const pen = this.#pen;
    const camera = this.#camera;
    const { left, right } = camera.visibleCells();
    const floor = Math.min(camera.yOf(-1 - RIM), camera.bottom);
    const y = (floor + camera.rulerHeight / 2 + 1) * devicePixelRatio;
    pen.font = `600 ${12 * devicePixelRatio}px ${this.#style.fontFamily}`;
    pen.textAlign = "center";
    pen.textBaseline = "middle";

    const widest = Math.max(...[left, right].map((col) => pen.measureText(String(col)).width));
    const room = widest + 12 * devicePixelRatio;
    const step = roundStep(room / this.#size);
    const middleOf = (/** @type {number} */ col) => this.#x(col) + this.#size / 2;
    const inView = (/** @type {number} */ x) => clamp(x, widest / 2, pen.canvas.width - widest / 2);
    const chosenX =
      chosen !== undefined && chosen >= left && chosen <= right && inView(middleOf(chosen));

    pen.fillStyle = this.#colour("muted");
    for (let col = left - (left % step); col <= right; col += step) {
      const x = middleOf(col);
      const isCovered = chosenX !== false && Math.abs(x - chosenX) < room;
      if (col >= left && x === inView(x) && !isCovered) pen.fillText(String(col), x, y);
    }
    pen.fillStyle = this.#colour("accent");
    if (chosenX !== false) pen.fillText(String(chosen), chosenX, y);
  }
}

/**
 * The first of 1, 2, 5, 10, 20, 50… that is at least `least`.
 * @param {number} least
 */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
}
