// What a player's piece looks like: a colour, and a shape or number that does not depend on it.
import { element } from "./dom.js";

const COLOURS = [
  0xf4564e, 0xffbe2e, 0x1fb89a, 0x5b8cff, 0xc583f7, 0xff9147, 0x8fce4a, 0xff8fc0, 0x4fcdf0,
  0xc9a27a, 0xa3adc7, 0xd9d95b,
];
const MARK_COLOUR = "#1c1230c0";
const RADIUS = 0.42;

/** The marks of the first players, in a cell 100 wide. Later players show their numbers. */
const SHAPES = [
  "M50 32a18 18 0 1 0 .01 0zM50 40a10 10 0 1 1-.01 0z",
  "M50 31l19 19-19 19-19-19z",
  "M50 31l18 31H32z",
  "M45 33h10v12h12v10H55v12H45V55H33V45h12z",
].map((outline) => new Path2D(outline));

/** @param {number} player */
export const colourOf = (player) => COLOURS[(player - 1) % COLOURS.length];

/** @param {number} player */
export const isNumbered = (player) => player > SHAPES.length;

/**
 * The lowest player whose disc is the same as this one's.
 * @param {number} player
 */
export function discOf(player) {
  if (!isNumbered(player)) return player;
  return SHAPES.length + 1 + ((player - SHAPES.length - 1) % COLOURS.length);
}

/**
 * A square canvas with all of a piece but its number.
 * @param {number} player
 * @param {number} size
 */
export function drawDisc(player, size) {
  const canvas = element("canvas", { width: size, height: size });
  const pen = penOf(canvas);
  pen.scale(size / 100, size / 100);
  pen.arc(50, 50, 100 * RADIUS, 0, 2 * Math.PI);
  pen.fillStyle = `#${colourOf(player).toString(16).padStart(6, "0")}`;
  pen.fill();

  const sheen = pen.createLinearGradient(0, 8, 0, 92);
  sheen.addColorStop(0, "#ffffff38");
  sheen.addColorStop(0.5, "#ffffff00");
  pen.fillStyle = sheen;
  pen.fill();
  pen.clip();
  pen.beginPath();
  pen.arc(50, 46, 100 * RADIUS + 4, 0, 2 * Math.PI);
  pen.lineWidth = 8;
  pen.strokeStyle = "#00000024";
  pen.stroke();

  pen.fillStyle = MARK_COLOUR;
  if (!isNumbered(player)) pen.fill(SHAPES[player - 1]);
  return canvas;
}

/**
 * A square canvas with an empty place for a piece.
 * @param {number} size
 * @param {string} plate
 * @param {string} socket
 */
export function drawSocket(size, plate, socket) {
  const canvas = element("canvas", { width: size, height: size });
  const pen = penOf(canvas);
  pen.fillStyle = plate;
  pen.fillRect(0, 0, size, size);
  pen.arc(size / 2, size / 2, size * (RADIUS - 0.02), 0, 2 * Math.PI);
  pen.fillStyle = socket;
  pen.fill();
  return canvas;
}

/**
 * Returns what writes a player's number on a disc of this size. Nothing else may use the pen's
 * font or fill meanwhile, since setting them for every piece would cost more than the writing.
 * @param {CanvasRenderingContext2D} pen
 * @param {number} size
 */
export function numberWriter(pen, size) {
  let fontSize = 0;
  pen.fillStyle = MARK_COLOUR;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  return (/** @type {number} */ player, /** @type {number} */ x, /** @type {number} */ y) => {
    const digits = String(player);
    const wanted = size * (digits.length <= 2 ? 0.44 : digits.length === 3 ? 0.33 : 0.2);
    if (wanted !== fontSize) pen.font = `700 ${(fontSize = wanted)}px Inter, system-ui, sans-serif`;
    if (digits.length <= 5) return pen.fillText(digits, x + size / 2, y + size * 0.52);
    pen.fillText(digits.slice(0, -5), x + size / 2, y + size * 0.4);
    pen.fillText(digits.slice(-5), x + size / 2, y + size * 0.61);
  };
}

/**
 * A piece to stand beside a name.
 * @param {number} player
 */
export function pieceIcon(player) {
  const size = 84;
  const canvas = drawDisc(player, size);
  const pen = penOf(canvas);
  pen.resetTransform();
  if (isNumbered(player)) numberWriter(pen, size)(player, 0, 0);
  return Object.assign(canvas, { className: "piece", ariaHidden: "true" });
}

/** @param {HTMLCanvasElement} canvas */
export function penOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}
