/** Panning and zooming a unit square on a canvas, by wheel, drag, pinch and keys. */

const MARGIN = 32;
const LARGEST_ZOOM = 200;
const CLICK_SLOP = 5;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };
/** @type {Record<string, number>} */
const ZOOM_KEYS = { "+": 1.6, "=": 1.6, "-": 0.625 };

export class Viewport {
  zoom = 1;
  /** Whether the pointer has moved since it went down, which makes its click a drag's end. */
  dragged = false;
  /** The point of the square that is in the middle of the canvas. */
  #centre = { x: 0.5, y: 0.5 };
  /** @type {Map<number, {x: number, y: number}>} */
  #pointers = new Map();
  #travel = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} changed
   */
  constructor(canvas, changed) {
    this.canvas = canvas;
    this.changed = changed;
    canvas.addEventListener("pointerdown", (event) => this.#down(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("lostpointercapture", (event) =>
      this.#pointers.delete(event.pointerId),
    );
    canvas.addEventListener("keydown", (event) => this.#press(event));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY / 300), event.offsetX, event.offsetY);
    });
  }

  /** A point's place on the canvas is `left + x * scaleX`, `top + y * scaleY`. */
  transform() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const [scaleX, scaleY] = [width, height].map((side) => (side - 2 * MARGIN) * this.zoom);
    return {
      scaleX,
      scaleY,
      left: width / 2 - this.#centre.x * scaleX,
      top: height / 2 - this.#centre.y * scaleY,
    };
  }

  /**
   * Zoom while one spot of the canvas stays still.
   * @param {number} factor
   */
  zoomBy(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const zoom = Math.min(LARGEST_ZOOM, Math.max(1, this.zoom * factor));
    const growth = zoom / this.zoom - 1;
    this.zoom = zoom;
    this.#pan(
      (this.canvas.clientWidth / 2 - x) * growth,
      (this.canvas.clientHeight / 2 - y) * growth,
    );
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #pan(x, y) {
    const { scaleX, scaleY } = this.transform();
    const reach = 0.5 - 0.5 / this.zoom ** 2;
    /** @type {(value: number) => number} */
    const inside = (value) => Math.min(0.5 + reach, Math.max(0.5 - reach, value));
    this.#centre = {
      x: inside(this.#centre.x - x / scaleX),
      y: inside(this.#centre.y - y / scaleY),
    };
    this.changed();
  }

  /** @param {PointerEvent} event */
  #down(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    this.#travel = 0;
    this.dragged = false;
  }

  /** @param {PointerEvent} event */
  #move({ pointerId, offsetX: x, offsetY: y }) {
    const before = this.#pointers.get(pointerId);
    if (!before) return;
    const other = [...this.#pointers.values()].find((point) => point !== before);
    this.#pointers.set(pointerId, { x, y });
    this.#travel += Math.hypot(x - before.x, y - before.y);
    this.dragged = this.#travel > CLICK_SLOP;
    if (!other) return this.#pan(x - before.x, y - before.y);
    const spanBefore = Math.hypot(before.x - other.x, before.y - other.y);
    this.zoomBy(Math.hypot(x - other.x, y - other.y) / (spanBefore || 1), other.x, other.y);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) this.#pan(...ARROWS[event.key]);
    else if (event.key in ZOOM_KEYS) this.zoomBy(ZOOM_KEYS[event.key]);
    else return;
    event.preventDefault();
  }
}
