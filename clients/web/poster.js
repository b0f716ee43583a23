// The picture of a won game that shows a newcomer what to aim for.
import { Board } from "./board.js";
import { Camera } from "./camera.js";
import { Painter } from "./painter.js";

const BOUNDS = { rows: 4, cols: 7 };
const COLUMNS_PLAYED = [2, 3, 3, 4, 5, 4, 4, 5, 1, 5];

/**
 * @param {HTMLCanvasElement} canvas
 * @param {AbortSignal} signal
 */
export function showPoster(canvas, signal) {
  const board = new Board();
  COLUMNS_PLAYED.forEach((col, index) =>
    board.add({ player: 1 + (index % 2), col, row: board.height(col) }),
  );
  board.add({
    player: 1,
    col: 5,
    row: 3,
    line: [
      [2, 0],
      [5, 3],
    ],
  });

  const camera = Object.assign(new Camera(BOUNDS), { rulerHeight: 0 });
  const painter = new Painter(canvas, camera);
  const paint = () => {
    if (!canvas.clientWidth) return;
    camera.resize(canvas.clientWidth, canvas.clientHeight);
    painter.paint({ board, ply: board.pieces.length });
  };
  paint();
  addEventListener("resize", paint, { signal });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint, { signal });
}
