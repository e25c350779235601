/** The time spent on one question: from paint to answer, without hidden or idle time. */

/** Hard questions take up to about 20 s; a longer stillness means that the person has gone. */
const IDLE_AFTER_MS = 30_000;

export class Stopwatch {
  #total = 0;
  #mark = 0;
  #running = true;

  constructor() {
    for (const type of ["keydown", "pointerdown", "pointermove", "wheel"]) {
      addEventListener(type, () => this.#bank(), { capture: true, passive: true });
    }
    for (const type of ["visibilitychange", "toggle", "close"]) {
      document.addEventListener(type, () => this.#bank(), { capture: true });
    }
  }

  start() {
    this.#bank();
    this.#total = 0;
  }

  /** Whole milliseconds since start(). */
  read() {
    this.#bank();
    return Math.round(this.#total);
  }

  #bank() {
    const now = performance.now();
    if (this.#running) this.#total += Math.min(now - this.#mark, IDLE_AFTER_MS);
    this.#mark = now;
    this.#running = !document.hidden && !document.querySelector("dialog[open]");
  }
}
