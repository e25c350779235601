/** Ties the feed, the stage and the outbox together: show, answer, undo. */

import { find } from "../dom.js";
import { Feed } from "./feed.js";
import { KINDS } from "./kinds.js";
import { messageView, stateAfter } from "./messages.js";
import { Outbox } from "./outbox.js";
import { Stage } from "./stage.js";
import { Status } from "./status.js";

/**
 * @typedef {import("./types.js").Question} Question
 * @typedef {import("./types.js").Answer} Answer
 */

const UNDO_DEPTH = 50;

export class Screen {
  stage = new Stage();
  status = new Status();
  /** @type {Question | string | null} The question on the stage, or the name of a message. */
  #shown = null;
  /** @type {{question: Question, words: string, counted: boolean}[]} */
  #history = [];
  /** @type {WeakSet<Question>} Those with an image that failed to load. */
  #broken = new WeakSet();

  /**
   * @param {import("./server.js").Server} server
   * @param {string} storagePrefix
   */
  constructor(server, storagePrefix) {
    this.outbox = new Outbox(storagePrefix, server, {
      changed: () => this.#outboxChanged(),
      answeredElsewhere: (id) => {
        this.feed.drop(id);
        this.#draw();
      },
      refused: (entry, error) => {
        this.#history = this.#history.filter(({ question }) => question.id !== entry.question);
        this.status.refused(`An ${entry.body ? "answer" : "undo"} was not saved. ${error.message}`);
        this.feed.refill();
      },
    });
    this.feed = new Feed(server, this.outbox, () => this.#draw());
  }

  /** Called every few seconds. An idle tab with a question leases nothing, so its leases expire. */
  async tick() {
    const { held, error, due } = this.feed;
    // Leasing again also retries a broken question's images, or drops it if they were erased.
    if (!held.length || error || this.#shown === "broken" || (due && this.outbox.size))
      await this.feed.refill();
    if (this.#shown === "broken") await this.#loadPictures(this.feed.held[0]);
  }

  /**
   * @param {Answer} answer
   * @param {string} words
   */
  answer(answer, words) {
    const question = this.feed.held[0];
    const counted = !("skip" in answer);
    if (!question || (this.#shown !== question && (counted || this.#shown !== "broken"))) return;
    this.feed.drop(question.id);
    this.feed.answered += Number(counted);
    if ("classes" in answer) this.feed.learnClasses(answer.classes);
    this.#history = [...this.#history.slice(1 - UNDO_DEPTH), { question, words, counted }];
    this.outbox.add(question, { ...answer, duration_ms: this.stage.stopwatch.read() });
    this.#shown = null;
    this.#draw();
  }

  undo() {
    const last = this.#history.pop();
    if (!last) return;
    this.feed.giveBack(last.question);
    this.feed.answered -= Number(last.counted);
    this.outbox.add(last.question, null);
    this.#draw();
  }

  #outboxChanged() {
    this.status.draw(this.feed, this.outbox);
    // Leasing after the save keeps the keypress light and the server's count exact.
    if (!this.outbox.size && this.feed.due && !document.hidden) this.feed.refill();
  }

  #draw() {
    const next = this.#next();
    if (next !== this.#shown) {
      this.#shown = next;
      if (typeof next === "string") this.stage.show(this.#messageView(next));
      else this.stage.show(this.#questionView(next), next);
    }
    const last = this.#history.at(-1);
    find("#last").textContent = last ? `Last: ${last.words}` : "";
    find("#undo", HTMLButtonElement).disabled = !last;
    find("#skip", HTMLButtonElement).disabled = typeof next === "string" && next !== "broken";
    for (const id of ["#unusable", "#zoom"])
      find(id, HTMLButtonElement).disabled = typeof next === "string";
    this.status.draw(this.feed, this.outbox);
  }

  /** @returns {Question | string} */
  #next() {
    const { held, error, lease, classes } = this.feed;
    const question = held[0];
    const kind = KINDS.get(question?.kind);
    if (question && !kind) return "unknown_kind";
    if (!question || (kind?.needsClasses && !classes)) {
      if (error) return stateAfter(error);
      return !question && lease && lease.state !== "open" ? lease.state : "loading";
    }
    if (question.pictures.every((picture) => picture.loaded)) return question;
    if (this.#broken.has(question)) return "broken";
    this.#loadPictures(question);
    return "loading";
  }

  /** @param {Question} question */
  async #loadPictures(question) {
    const loaded = await Promise.all(question.pictures.map((picture) => picture.load()));
    if (loaded.includes(false)) this.#broken.add(question);
    this.#draw();
  }

  /** @param {string} state */
  #messageView(state) {
    const retry = { label: "Try again", key: "R", run: () => this.tick() };
    return messageView(state, ["broken", "unreachable"].includes(state) ? [retry] : []);
  }

  /** @param {Question} question */
  #questionView(question) {
    /** @type {import("./types.js").Host} */
    const host = {
      answer: (answer, words) => this.answer(answer, words),
      redraw: () => this.stage.view && this.stage.bar.draw(this.stage.view),
      classes: this.feed.classes ?? [],
      allowNew: this.feed.lease?.allow_new_classes ?? false,
      unsure: {
        label: "Can’t tell",
        key: "C",
        run: () => this.answer({ unsure: true }, "Can’t tell"),
      },
    };
    return /** @type {import("./types.js").Kind} */ (KINDS.get(question.kind)).view(question, host);
  }
}
