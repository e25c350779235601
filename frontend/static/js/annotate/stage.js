/** The area that shows one view at a time, and knows when the person could first see it. */

import { fill, find } from "../dom.js";
import { Bar } from "./bar.js";
import { Stopwatch } from "./stopwatch.js";
import { Zoom } from "./zoom.js";

/** The second click of a double click belongs to the question before. */
const DOUBLE_CLICK_MS = 250;

export class Stage {
  element = find("#stage");
  bar = new Bar();
  stopwatch = new Stopwatch();
  zoom = new Zoom(this.element, find("#zoom"), () =>
    this.#pictures.forEach((picture) => picture.sharpen()),
  );
  /** @type {import("./types.js").View | null} */
  view = null;
  /** @type {import("./picture.js").Picture[]} */
  #pictures = [];
  #paintedAt = Infinity;

  constructor() {
    const main = find("main");
    main.addEventListener("click", (event) => this.#guardClick(event), { capture: true });
    // A clicked button would keep the focus, and the next Enter would click it again.
    main.addEventListener("mousedown", (event) => {
      if (event.target instanceof Element && event.target.closest("button, [role=option]"))
        event.preventDefault();
    });
  }

  /**
   * @param {import("./types.js").View} view
   * @param {import("./types.js").Question} [question] Its id is put on the stage once it is painted.
   */
  show(view, question) {
    this.view = view;
    this.#pictures = question?.pictures ?? [];
    this.#paintedAt = Infinity;
    delete this.element.dataset.question;
    this.zoom.reset();
    fill(this.element, view.element);
    this.bar.draw(view);
    view.mounted?.();
    afterPaint(() => {
      if (this.view !== view) return;
      this.#paintedAt = performance.now();
      this.stopwatch.start();
      if (question)
        Object.assign(this.element.dataset, { question: question.id, kind: question.kind });
    });
  }

  /**
   * Whether the view was on the screen when the event happened; one that waited in line was not.
   * @param {Event} event
   */
  saw(event) {
    return event.timeStamp >= this.#paintedAt;
  }

  /** @param {string} key */
  press(key) {
    return this.zoom.press(key) || this.view?.press?.(key) || this.bar.press(key);
  }

  /** @param {MouseEvent} event */
  #guardClick(event) {
    if (event.target instanceof Element && event.target.closest("#undo")) return;
    const doubled = event.detail > 1 && event.timeStamp - this.#paintedAt < DOUBLE_CLICK_MS;
    if (doubled || !this.saw(event)) event.stopPropagation();
  }
}

/**
 * A message posted from an animation frame arrives just after that frame is painted.
 * @param {() => void} callback
 */
function afterPaint(callback) {
  requestAnimationFrame(() => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      callback();
    };
    port2.postMessage(null);
  });
}
