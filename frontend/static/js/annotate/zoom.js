/** Magnifies every image on the stage at the same spot, so that details can be compared. */

const STEP = 2.5;
const LARGEST = 10;
/** @type {Record<string, [number, number]>} */
const ARROWS = {
  ArrowLeft: [-0.1, 0],
  ArrowRight: [0.1, 0],
  ArrowUp: [0, -0.1],
  ArrowDown: [0, 0.1],
};

export class Zoom {
  #scale = 1;
  /** The spot that stays still, as fractions of a frame. */
  #x = 0.5;
  #y = 0.5;

  /**
   * @param {HTMLElement} stage
   * @param {HTMLElement} button
   * @param {() => void} zoomedIn
   */
  constructor(stage, button, zoomedIn) {
    this.zoomedIn = zoomedIn;
    this.stage = stage;
    this.button = button;
    stage.addEventListener("pointermove", (event) => this.#move(event));
    stage.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    stage.addEventListener("click", (event) => {
      // Where a click selects an image, it does not zoom too.
      if (!frameOf(event)?.closest("button") && this.#pointAt(event)) this.toggle();
    });
  }

  toggle() {
    this.#apply(this.#scale > 1 ? 1 : STEP);
  }

  reset() {
    this.#x = this.#y = 0.5;
    if (this.#scale > 1) this.#apply(1);
  }

  /** @param {string} key */
  press(key) {
    if (this.#scale === 1) return false;
    if (key === "Escape") this.reset();
    else if (key in ARROWS) this.#shift(...ARROWS[key]);
    else return false;
    return true;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const frame = frameOf(event);
    if (!frame || this.#scale === 1) return;
    if (event.pointerType === "mouse") {
      this.#pointAt(event);
      this.#apply(this.#scale);
    } else {
      // A finger drags the image; a mouse points at the spot to see.
      const spare = this.#scale - 1;
      this.#shift(
        -event.movementX / (frame.clientWidth * spare),
        -event.movementY / (frame.clientHeight * spare),
      );
    }
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    if (!this.#pointAt(event)) return;
    event.preventDefault();
    this.#apply(clamp(this.#scale * Math.exp(-event.deltaY / 400), 1, LARGEST));
  }

  /** @param {MouseEvent} event */
  #pointAt(event) {
    const box = frameOf(event)?.getBoundingClientRect();
    if (!box) return false;
    this.#x = (event.clientX - box.left) / box.width;
    this.#y = (event.clientY - box.top) / box.height;
    return true;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #shift(x, y) {
    this.#x = clamp(this.#x + x, 0, 1);
    this.#y = clamp(this.#y + y, 0, 1);
    this.#apply(this.#scale);
  }

  /** @param {number} scale */
  #apply(scale) {
    if (scale > this.#scale) this.zoomedIn();
    this.#scale = scale;
    this.stage.style.setProperty("--zoom", String(scale));
    this.stage.style.setProperty("--zoom-at", `${this.#x * 100}% ${this.#y * 100}%`);
    this.stage.classList.toggle("zoomed", scale > 1);
    this.button.ariaPressed = String(scale > 1);
  }
}

/** @param {Event} event */
function frameOf({ target }) {
  return target instanceof Element ? target.closest(".frame") : null;
}

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
