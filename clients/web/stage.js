// The board on screen: it follows the play, and takes the user's pointer and keys.
/** @import { Board, Piece } from "./board.js" */
/** @import { Rules } from "./wire.js" */
import { Camera } from "./camera.js";
import { byId, fill } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { toast } from "./notices.js";
import { Painter } from "./painter.js";

const FALL_MS = 260;
const ZOOM_STEP = 1.4;
const prefersStillness = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * @typedef {object} Showing
 * @property {Board} board
 * @property {number} ply How many of its pieces to show.
 * @property {number} mover Whose piece the user may drop now, or 0.
 * @property {"always" | "nearby" | "never"} follow Which new pieces to bring into view.
 * @property {(player: number) => string} nameOf
 */

export class Stage {
  #canvas;
  #camera;
  #painter;
  #showing;
  #drop;
  #signal;
  /** @type {number | null} The chosen column. */
  #aim = null;
  #fallBeganAt = -Infinity;
  #frame = 0;

  /**
   * Fills the view's #stage.
   * @param {Rules} rules
   * @param {Showing} showing
   * @param {(col: number) => void} drop
   * @param {AbortSignal} signal
   */
  constructor(rules, showing, drop, signal) {
    fill("stage", "stage-parts");
    this.#canvas = byId("board", HTMLCanvasElement);
    this.#camera = new Camera(rules);
    this.#painter = new Painter(this.#canvas, this.#camera);
    this.#showing = showing;
    this.#drop = drop;
    this.#signal = signal;
    this.#canvas.classList.toggle("roaming", !this.#camera.isFixed);
    byId("tools").hidden = this.#camera.isFixed;
    this.#measure();
    this.#fit();
    this.#takePointer();
    this.#takeKeys();
    this.#takeTools();

    const observer = new ResizeObserver(() => {
      this.#measure();
      this.#paint();
    });
    observer.observe(this.#canvas);
    signal.addEventListener("abort", () => observer.disconnect());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#redraw(), {
      signal,
    });
  }

  /** @param {Showing} showing */
  show(showing) {
    const before = this.#showing;
    const wasInView = this.#isInView(this.#last);
    this.#showing = showing;
    const last = this.#last;
    if (showing.board !== before.board) {
      this.#fit();
    } else if (last && showing.ply !== before.ply) {
      const falls = showing.ply > before.ply && showing.ply <= before.ply + 2;
      this.#fallBeganAt = falls && !prefersStillness.matches ? performance.now() : -Infinity;
      // Someone who has looked away from the play is left to look.
      if (showing.follow === "always") this.#reveal(last);
      else if (showing.follow === "nearby" && wasInView && this.#isNear(last)) this.#reveal(last);
      if (showing.follow !== "never") {
        this.#narrate(`${showing.nameOf(last.player)}: column ${last.col}, row ${last.row}`);
      }
    }
    this.#redraw();
  }

  focus() {
    this.#canvas.focus({ preventScroll: true });
  }

  /** @returns {Piece | undefined} */
  get #last() {
    return this.#showing.board.pieces[this.#showing.ply - 1];
  }

  /** @param {Piece | undefined} piece */
  #isInView(piece) {
    if (!piece) return true;
    const { dx, dy } = this.#camera.distanceTo(piece, -0.5);
    return dx === 0 && dy === 0;
  }

  /** @param {{col: number, row: number}} cell */
  #isNear(cell) {
    const { dx, dy } = this.#camera.distanceTo(cell);
    return Math.abs(dx) < this.#camera.width / 2 && Math.abs(dy) < this.#camera.height / 2;
  }

  /** @param {{col: number, row: number}} cell */
  #reveal(cell) {
    const { dx, dy } = this.#camera.distanceTo(cell, 1.5);
    if (this.#isNear(cell)) this.#camera.pan(dx, dy);
    else this.#camera.centreOn(cell);
  }

  #fit() {
    if (this.#camera.frame(this.#showing.board.extent())) return true;
    this.#showLast();
    return false;
  }

  #showLast() {
    if (this.#last) this.#camera.centreOn(this.#last);
  }

  #showAll() {
    if (!this.#fit()) toast("The pieces are too far apart to show at once.");
  }

  /** @param {string} text */
  #narrate(text) {
    byId("narration").textContent = text;
  }

  /** @param {number} wanted */
  #choose(wanted) {
    const { board, ply, nameOf } = this.#showing;
    const col = this.#camera.nearestCol(wanted);
    const top = board.columns.get(col)?.findLast((piece) => piece.ply <= ply);
    this.#aim = col;
    this.#reveal({ col, row: top?.row ?? 0 });
    this.#narrate(
      `Column ${col}: ${top ? `${top.row + 1} high, ${nameOf(top.player)} on top` : "empty"}`,
    );
  }

  /** @param {number} step */
  #moveAim(step) {
    const middle = this.#camera.colAt(this.#camera.width / 2);
    this.#choose((this.#aim ?? middle) + step);
  }

  #takePointer() {
    const camera = this.#camera;
    const colAt = (/** @type {number} */ x) => {
      const col = camera.colAt(x);
      return col === camera.nearestCol(col) ? col : null;
    };
    watchGestures(this.#canvas, {
      canRoam: () => !camera.isFixed,
      point: this.#redrawing((x) => (this.#aim = x === null ? null : colAt(x))),
      pan: this.#redrawing((dx, dy) => camera.pan(dx, dy)),
      zoom: this.#redrawing((factor, x, y) => camera.zoom(factor, x, y)),
      tap: (x) => {
        const col = colAt(x);
        if (col !== null) this.#drop(col);
      },
    });
  }

  #takeKeys() {
    const camera = this.#camera;
    const drop = () => (this.#aim === null ? this.#moveAim(0) : this.#drop(this.#aim));
    /** @type {Record<string, ((stride: number) => void) | undefined>} */
    const actions = {
      ArrowLeft: (stride) => this.#moveAim(-stride),
      ArrowRight: (stride) => this.#moveAim(stride),
      ArrowUp: (stride) => camera.pan(0, stride * Math.max(camera.cell, 40)),
      ArrowDown: (stride) => camera.pan(0, -stride * Math.max(camera.cell, 40)),
      Enter: drop,
      " ": drop,
      "+": () => camera.zoom(ZOOM_STEP),
      "=": () => camera.zoom(ZOOM_STEP),
      "-": () => camera.zoom(1 / ZOOM_STEP),
      f: () => this.#showAll(),
      l: () => this.#last && this.#choose(this.#last.col),
    };
    this.#canvas.onkeydown = (event) => {
      const action = actions[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      if (action === drop && event.repeat) return;
      action(event.shiftKey ? 10 : 1);
      this.#redraw();
    };
  }

  #takeTools() {
    byId("zoom-in").onclick = this.#redrawing(() => this.#camera.zoom(ZOOM_STEP));
    byId("zoom-out").onclick = this.#redrawing(() => this.#camera.zoom(1 / ZOOM_STEP));
    byId("fit").onclick = this.#redrawing(() => this.#showAll());
    byId("last-move").onclick = this.#redrawing(() => this.#showLast());
    byId("go").onsubmit = this.#redrawing((event) => {
      event.preventDefault();
      const field = byId("column", HTMLInputElement);
      if (!/^\s*[-+]?\d+\s*$/.test(field.value)) return toast("A column is a whole number.");
      this.#choose(Number(field.value));
      field.value = "";
      this.focus();
    });
  }

  /**
   * @template {unknown[]} Arguments
   * @param {(...values: Arguments) => unknown} change
   * @returns {(...values: Arguments) => void}
   */
  #redrawing(change) {
    return (...values) => {
      change(...values);
      this.#redraw();
    };
  }

  #measure() {
    this.#camera.resize(this.#canvas.clientWidth, this.#canvas.clientHeight);
  }

  #redraw() {
    if (this.#frame) return;
    this.#frame = requestAnimationFrame(() => {
      this.#frame = 0;
      if (!this.#signal.aborted) this.#paint();
    });
  }

  #paint() {
    const { board, ply, mover } = this.#showing;
    const last = this.#last;
    const fallen = Math.min((performance.now() - this.#fallBeganAt) / FALL_MS, 1);
    const rowsAbove = last ? Math.max(this.#camera.visibleCells().high - last.row, 0) : 0;
    const aim = this.#aim === null ? undefined : { col: this.#aim, player: mover };
    this.#painter.paint({ board, ply, aim, lift: rowsAbove * (1 - fallen ** 2) });
    this.#canvas.classList.toggle("playable", mover !== 0);
    byId("last-move").hidden = this.#isInView(last);
    if (fallen < 1) this.#redraw();
  }
}
