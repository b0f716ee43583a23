// Which part of the board is in view. Lengths are in CSS pixels, and y grows downwards.

/** @typedef {{rows?: number, cols?: number}} Bounds */

/** The most cells along the view's longer side, which bounds the work of a frame. */
const CELLS_ACROSS_MAX = 1200;
const CELL_MAX = 112;
const CELL_COMFORTABLE = 28;
const FIXED_SIDE_MAX = 10;
/** How much of an endless board is shown at first, at least. */
const OPENING_VIEW = { cols: 9, rows: 8, cell: 64 };
/** The plate's border around a bounded board, in cells. */
export const RIM = 0.16;

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Camera {
  width = 0;
  height = 0;
  /** The strip under the board that holds the columns' numbers. */
  rulerHeight = 26;
  // The view's middle is a whole column and a fraction, since near 2^53 one number cannot hold both.
  #col = 0;
  #fraction = 0.5;
  /** The row at the bottom of the view. */
  #row = 0;
  #zoom = OPENING_VIEW.cell;

  /** @param {Bounds} bounds */
  constructor({ rows = Infinity, cols }) {
    this.rows = rows;
    this.firstCol = cols ? 0 : -Number.MAX_SAFE_INTEGER;
    this.lastCol = cols ? cols - 1 : Number.MAX_SAFE_INTEGER;
  }

  /** A cell's side: whole device pixels once it is large, so that pieces are copied unscaled. */
  get cell() {
    if (this.#zoom < 8) return this.#zoom;
    return Math.floor(this.#zoom * devicePixelRatio) / devicePixelRatio;
  }

  /** Where the ruler begins. */
  get bottom() {
    return this.height - this.rulerHeight;
  }

  /** Whether the board is small enough to be always whole in view, with nowhere to go. */
  get isFixed() {
    return Math.max(this.#cols, this.rows) <= FIXED_SIDE_MAX;
  }

  /** @param {number} col Its left edge. */
  xOf(col) {
    return this.width / 2 + (col - this.#col - this.#fraction) * this.cell;
  }

  /** @param {number} row Its top edge. */
  yOf(row) {
    return this.bottom - (row + 1 - this.#row) * this.cell;
  }

  /** @param {number} x The result may be off the board. */
  colAt(x) {
    return this.#col + Math.floor(this.#fraction + (x - this.width / 2) / this.cell);
  }

  /** @param {number} col */
  nearestCol(col) {
    return clamp(col, this.firstCol, this.lastCol);
  }

  /** The cells that are at least partly in view, ends included. */
  visibleCells() {
    return {
      left: this.nearestCol(this.colAt(0)),
      right: this.nearestCol(this.colAt(this.width)),
      low: Math.max(Math.floor(this.#row), 0),
      high: Math.min(Math.floor(this.#row + this.bottom / this.cell), this.rows - 1),
    };
  }

  /**
   * How far the board must be dragged to put a cell in view.
   * @param {{col: number, row: number}} target
   * @param {number} margin In cells.
   */
  distanceTo({ col, row }, margin = 0) {
    const [x, y, gap] = [this.xOf(col), this.yOf(row), margin * this.cell];
    return {
      dx: clamp(x, gap, this.width - this.cell - gap) - x,
      dy: clamp(y, gap, this.bottom - this.cell - gap) - y,
    };
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    this.width = width;
    this.height = height;
    this.#setZoom(this.#zoom);
    this.#stayOnBoard();
  }

  /**
   * Drags the board.
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    const fraction = this.#fraction - dx / this.cell;
    this.#col += Math.floor(fraction);
    this.#fraction = fraction - Math.floor(fraction);
    this.#row += dy / this.cell;
    this.#stayOnBoard();
  }

  /**
   * Zooms about a point. While the floor is in view, it stays there.
   * @param {number} factor
   */
  zoom(factor, x = this.width / 2, y = this.bottom / 2) {
    const before = this.cell;
    this.#setZoom(this.#zoom * factor);
    const shrinkage = 1 - this.cell / before;
    this.pan((x - this.width / 2) * shrinkage, this.#row > 0 ? (y - this.bottom) * shrinkage : 0);
  }

  /** @param {{col: number, row: number}} target */
  centreOn({ col, row }) {
    this.#col = col;
    this.#fraction = 0.5;
    this.#row = row + 0.5 - this.bottom / this.cell / 2;
    this.#stayOnBoard();
  }

  /**
   * Shows a box of pieces with some room around it. If they are too far apart for that, it changes
   * nothing, and returns false.
   * @param {{left: number, right: number, height: number}} box
   */
  frame({ left, right, height }) {
    const span = right - left + 1;
    const cols = Math.min(Math.max(span + 2, OPENING_VIEW.cols), this.#cols + 2 * RIM);
    const rows = Math.min(Math.max(height + 2, OPENING_VIEW.rows), this.rows + 2 * RIM);
    const zoom = Math.min(this.width / cols, this.bottom / rows, OPENING_VIEW.cell);
    if (zoom < this.#cellMin) return false;
    const whole = this.#zoomForWholeBoard();
    this.#setZoom(whole >= CELL_COMFORTABLE ? whole : zoom);
    this.centreOn({ col: left + Math.floor(span / 2), row: 0 });
    if (span % 2 === 0) this.pan(this.cell / 2, 0);
    return true;
  }

  get #cellMin() {
    return Math.max(this.width, this.height, 1) / CELLS_ACROSS_MAX;
  }

  get #cols() {
    return this.lastCol - this.firstCol + 1;
  }

  #zoomForWholeBoard() {
    return Math.min(this.width / (this.#cols + 2 * RIM), this.bottom / (this.rows + 2 * RIM));
  }

  /** @param {number} zoom */
  #setZoom(zoom) {
    const least = clamp(this.#zoomForWholeBoard(), this.#cellMin, CELL_MAX);
    this.#zoom = this.isFixed ? least : clamp(zoom, least, CELL_MAX);
  }

  /** Centres a board that is smaller than the view, and keeps a larger one's edges at its sides. */
  #stayOnBoard() {
    const spareRows = this.bottom / this.cell - this.rows;
    this.#row = spareRows > 2 * RIM ? -spareRows / 2 : clamp(this.#row, -RIM, RIM - spareRows);

    const reach = Math.min(this.width / this.cell / 2 - RIM, this.#cols / 2);
    if (this.#col - this.firstCol + this.#fraction < reach) {
      this.#col = this.firstCol + Math.floor(reach);
      this.#fraction = reach % 1;
    } else if (this.lastCol - this.#col + 1 - this.#fraction < reach) {
      this.#col = this.lastCol - Math.floor(reach);
      this.#fraction = 1 - (reach % 1);
    }
  }
}
