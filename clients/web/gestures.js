// Turns a mouse, a pen or fingers into pointing, tapping, panning and zooming.

/** A press that strays less than this many pixels is a tap. */
const TAP_SLACK = 8;
const WHEEL_LINE_PIXELS = 20;

/**
 * @typedef {object} Listener
 * @property {() => boolean} canRoam If not, the wheel is left to the page.
 * @property {(x: number | null) => void} point
 * @property {(x: number) => void} tap
 * @property {(dx: number, dy: number) => void} pan
 * @property {(factor: number, x: number, y: number) => void} zoom
 */

/** @typedef {{x: number, y: number}} Point */

/**
 * The middle of one or two points, and how far apart they are.
 * @param {Iterable<Point>} points
 */
function gripOf([first, second = first]) {
  const spread = Math.hypot(first.x - second.x, first.y - second.y);
  return { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2, spread };
}

/**
 * @param {HTMLElement} surface
 * @param {Listener} listener
 */
export function watchGestures(surface, listener) {
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  let isTap = false;

  surface.onpointerdown = (event) => {
    if (event.button !== 0) return;
    surface.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    isTap = pressed.size === 1;
  };

  surface.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!pressed.has(pointerId)) return listener.point(x);
    const before = gripOf(pressed.values());
    if (isTap && Math.hypot(x - before.x, y - before.y) < TAP_SLACK) return;
    isTap = false;
    pressed.set(pointerId, { x, y });
    const after = gripOf(pressed.values());
    listener.pan(after.x - before.x, after.y - before.y);
    if (before.spread && after.spread)
      listener.zoom(after.spread / before.spread, after.x, after.y);
  };

  surface.onpointerup = (event) => {
    if (pressed.delete(event.pointerId) && isTap) listener.tap(event.offsetX);
  };
  surface.onpointercancel = (event) => pressed.delete(event.pointerId);
  surface.onpointerleave = () => listener.point(null);

  surface.addEventListener(
    "wheel",
    (event) => {
      if (!listener.canRoam()) return;
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS;
      const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
      // A touchpad's pinch arrives as a wheel with Control held, in much smaller steps.
      const rate = event.ctrlKey && Math.abs(dy) < 50 ? 0.01 : 0.002;
      if (Math.abs(dx) > Math.abs(dy)) listener.pan(-dx, 0);
      else if (event.shiftKey) listener.pan(-dy, 0);
      else listener.zoom(Math.exp(-dy * rate), event.offsetX, event.offsetY);
    },
    { passive: false },
  );
}
