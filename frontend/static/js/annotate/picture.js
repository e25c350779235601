/** One image of a question, fetched and decoded before it is needed. */

import { el } from "../dom.js";

const TIMEOUT_MS = 20_000;
/** The server shrinks larger images to this longest side for the screen. */
const SCREEN_SIDE = 1600;

/** What two images may share, in this project. */
export const SORT = document.querySelector("[data-purpose=individuals]") ? "individual" : "class";

export class Picture {
  loaded = false;
  /** @type {Promise<boolean> | null} */
  #loading = null;
  #sharpened = false;

  /** @param {{id: number, url: string}} image */
  constructor({ id, url }) {
    this.id = id;
    this.url = url;
    this.image = el("img", { alt: "", draggable: "false", decoding: "sync" });
  }

  /** Resolves to whether it loaded. After a failure, calling it again tries again. */
  load() {
    this.#loading ??= this.#decode().then((loaded) => {
      this.loaded = loaded;
      if (!loaded) this.#loading = null;
      return loaded;
    });
    return this.#loading;
  }

  /** Swap in the larger rendition, if there is one, once it is ready. */
  sharpen() {
    if (
      this.#sharpened ||
      Math.max(this.image.naturalWidth, this.image.naturalHeight) < SCREEN_SIDE
    )
      return;
    this.#sharpened = true;
    const full = el("img", { src: `/images/${this.id}/full` });
    full.decode().then(
      () => (this.image.src = full.src),
      () => (this.#sharpened = false),
    );
  }

  async #decode() {
    // Removing the source makes a stalled decode() reject.
    const timer = setTimeout(() => this.image.removeAttribute("src"), TIMEOUT_MS);
    this.image.src = this.url;
    try {
      await this.image.decode();
      return true;
    } catch {
      // decode() also rejects a sound image when the browser is short of memory for it.
      return this.image.complete && this.image.naturalWidth > 0;
    } finally {
      clearTimeout(timer);
    }
  }

  /**
   * The image in the box that sizes and zooms it.
   * @param {string} description For screen readers; it says nothing of the content.
   * @param {...(Node | false)} overlays
   */
  frame(description, ...overlays) {
    this.image.alt = description;
    this.image.style.setProperty("--pixels", String(this.image.naturalWidth));
    return el("div", { class: "frame", "data-image": this.id }, this.image, overlays);
  }
}
