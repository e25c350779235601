/** The header's counts, and the notices under it. */

import { counted, find } from "../dom.js";
import { stateAfter } from "./messages.js";

/** An answer is normally saved in a moment, and a count that blinked each time would distract. */
const SHOW_UNSAVED_AFTER_MS = 700;

export class Status {
  #saved = find("#saved");
  #timer = 0;

  constructor() {
    find("#refused button").addEventListener("click", () => (find("#refused").hidden = true));
  }

  /**
   * @param {import("./feed.js").Feed} feed
   * @param {import("./outbox.js").Outbox} outbox
   */
  draw(feed, outbox) {
    find("#answered").textContent = feed.lease ? counted(feed.answered, "answer") : "";
    say("#notice", feed.lease?.notice ?? "");
    this.#saved.dataset.unsaved = String(outbox.size);
    if (!outbox.size || outbox.error) this.#drawSaved(outbox);
    else this.#timer ||= setTimeout(() => this.#drawSaved(outbox), SHOW_UNSAVED_AFTER_MS);

    const error = outbox.size ? outbox.error : null;
    const keeping = outbox.durable ? "are kept in this browser" : "are lost if you close this tab";
    say(
      "#trouble",
      error ? `${error.message} Unsaved answers ${keeping}, and are sent as soon as possible.` : "",
    );
    find("#trouble a").hidden = !error || stateAfter(error) !== "signed_out";
  }

  /** @param {string} sentence */
  refused(sentence) {
    say("#refused", sentence);
  }

  /** @param {import("./outbox.js").Outbox} outbox */
  #drawSaved({ size }) {
    clearTimeout(this.#timer);
    this.#timer = 0;
    const text = size ? `${size} unsaved` : "All saved";
    if (this.#saved.textContent !== text) this.#saved.textContent = text;
    this.#saved.className = size ? "badge warning" : "badge success";
  }
}

/**
 * Unchanged text is left alone, or a screen reader would read it out again.
 * @param {string} selector
 * @param {string} sentence
 */
function say(selector, sentence) {
  const text = find(`${selector} span`);
  if (text.textContent !== sentence) text.textContent = sentence;
  find(selector).hidden = !sentence;
}
