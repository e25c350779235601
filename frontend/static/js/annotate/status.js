/** The header's counts, and the notices under it. */

import { counted, find } from "../dom.js";
import { stateAfter } from "./messages.js";

/** An answer is normally saved in a moment, and a warning that blinked each time would distract. */
const WARN_AFTER_MS = 700;

export class Status {
  #saved = find("#saved");
  #unsaved = 0;
  #overdue = false;
  #timer = 0;
  #unpaid = 0;
  /** @type {Set<number>} Questions whose refusal is neither dismissed nor put right. */
  #refused = new Set();

  constructor() {
    const dismiss = find("#refused button");
    dismiss.addEventListener("click", () => {
      this.#refused.clear();
      this.#drawSaved();
      dismiss.blur(); // Or the next Enter would be the hidden button's.
    });
  }

  /**
   * @param {import("./feed.js").Feed} feed
   * @param {import("./outbox.js").Outbox} outbox
   */
  draw(feed, outbox) {
    find("#answered").textContent = feed.lease ? counted(feed.answered, "answer") : "";
    const unpaid = `${counted(this.#unpaid, "answer")} came after the questions had stopped: saved, but not paid.`;
    say("#notice", [feed.lease?.notice, this.#unpaid && unpaid].filter(Boolean).join(" "));
    this.#unsaved = outbox.size;
    if (!outbox.size) {
      clearTimeout(this.#timer);
      this.#timer = 0;
    } else
      this.#timer ||= setTimeout(() => {
        this.#overdue = true;
        this.#drawSaved();
      }, WARN_AFTER_MS);
    this.#overdue = outbox.size > 0 && (this.#overdue || outbox.error !== null);
    this.#drawSaved();

    const error = outbox.size ? outbox.error : null;
    const keeping = outbox.durable ? "are kept in this browser" : "are lost if you close this tab";
    const why = error?.status === 401 ? "Your sign-in has ended." : error?.message;
    say("#trouble", why ? `${why} Unsaved answers ${keeping}, and are sent as soon as possible.` : "");
    find("#trouble a").hidden = !error || stateAfter(error) !== "signed_out";
  }

  /**
   * @param {number} question
   * @param {boolean} unpaid
   */
  saved(question, unpaid) {
    this.#refused.delete(question);
    this.#unpaid += Number(unpaid);
  }

  /**
   * @param {number} question
   * @param {string} sentence
   */
  refused(question, sentence) {
    this.#refused.add(question);
    say("#refused", sentence);
  }

  #drawSaved() {
    const refused = this.#refused.size;
    let [text, tone] = [this.#unsaved ? "Saving…" : "All saved", "success"];
    if (this.#overdue) [text, tone] = [`${this.#unsaved} unsaved`, "warning"];
    else if (refused) [text, tone] = [`${refused} not saved`, "error"];
    if (this.#saved.textContent !== text) this.#saved.textContent = text;
    this.#saved.className = `badge ${tone}`;
    this.#saved.dataset.unsaved = String(this.#unsaved);
    if (!refused) say("#refused", "");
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
