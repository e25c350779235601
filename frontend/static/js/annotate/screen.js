/** Ties the feed, the stage and the outbox together: show, answer, undo. */

import { find } from "../dom.js";
import { NumberKeys } from "./classes.js";
import { Feed } from "./feed.js";
import { ignoreRestOfName } from "./keys.js";
import { KINDS } from "./kinds.js";
import { messageView, stateAfter } from "./messages.js";
import { Outbox } from "./outbox.js";
import { Stage } from "./stage.js";
import { Status } from "./status.js";

/**
 * @typedef {import("./types.js").Question} Question
 * @typedef {import("./types.js").Answer} Answer
 *
 * @typedef {object} Step An answer that can be undone.
 * @property {Question} question
 * @property {Answer} answer
 * @property {string} words
 * @property {string[]} newClasses
 */

const UNDO_DEPTH = 50;

export class Screen {
  stage = new Stage();
  status = new Status();
  /** @type {Question | string | null} The question on the stage, or the name of a message. */
  #shown = null;
  /** @type {Step[]} */
  #history = [];
  /** @type {WeakMap<Question, Answer>} */
  #undone = new WeakMap();
  /** @type {import("./server.js").ImageClass[]} The classes on the stage. */
  #offered = [];
  #numberKeys = new NumberKeys();
  /** @type {WeakSet<Question>} Those with an image that failed to load. */
  #broken = new WeakSet();

  /**
   * @param {import("./server.js").Server} server
   * @param {string} storagePrefix
   */
  constructor(server, storagePrefix) {
    this.outbox = new Outbox(storagePrefix, server, {
      changed: () => this.#outboxChanged(),
      addedElsewhere: ({ question, body, gain = 0 }) => {
        if (body) this.feed.drop(question);
        this.feed.answered += gain;
        this.feed.doubt();
        this.#draw();
      },
      saved: (entry, receipt) => {
        this.status.saved(entry.question, receipt?.unpaid ?? false);
        if (receipt) this.feed.hear(receipt);
      },
      refused: (entry, refusal) => this.#refused(entry, refusal),
    });
    this.feed = new Feed(server, this.outbox, () => this.#draw());
    this.status.draw(this.feed, this.outbox);
  }

  /** Called every few seconds. */
  async tick() {
    const { held, error, due, inDoubt } = this.feed;
    // Leasing again also retries a broken question's images, or drops it if they were erased.
    if (!held.length || error || inDoubt || this.#shown === "broken" || (due && this.outbox.size))
      await this.feed.refill();
    else await this.feed.watch();
    if (this.#shown === "broken") await this.#loadPictures(this.feed.held[0]);
  }

  /**
   * @param {Answer} answer
   * @param {string} words
   */
  answer(answer, words) {
    const question = this.feed.held[0];
    const gain = gainOf(answer);
    if (!question || (this.#shown !== question && (gain || this.#shown !== "broken"))) return;
    this.feed.drop(question.id);
    this.feed.answered += gain;
    const newClasses = "classes" in answer ? this.feed.learnClasses(answer.classes) : [];
    const step = { question, answer, words, newClasses };
    this.#history = [...this.#history.slice(1 - UNDO_DEPTH), step];
    this.outbox.add(question, { ...answer, duration_ms: this.stage.stopwatch.read() }, gain);
    this.#shown = null;
    this.#draw();
  }

  undo() {
    const last = this.#history.pop();
    if (!last) return;
    this.feed.giveBack(last.question);
    this.feed.forgetClasses(last.newClasses);
    this.feed.answered -= gainOf(last.answer);
    this.#undone.set(last.question, last.answer);
    this.outbox.add(last.question, null, -gainOf(last.answer));
    this.#shown = null;
    this.#draw();
  }

  /**
   * @param {import("./outbox.js").Entry} entry
   * @param {import("./outbox.js").Refusal} refusal
   */
  #refused({ question, body, gain = 0 }, { message, overtakenBy }) {
    const step = this.#history.find((each) => each.question.id === question);
    // Undo then takes back the other device's answer, and asks the question here.
    if (step && overtakenBy) step.words = "Answered elsewhere";
    else this.#history = this.#history.filter((each) => each !== step);
    this.feed.answered -= gain;
    this.status.refused(question, `An ${body ? "answer" : "undo"} was not saved. ${message}`);
    this.feed.recheck();
    this.#draw();
  }

  #outboxChanged() {
    this.status.draw(this.feed, this.outbox);
    // Leasing after the save keeps the keypress light and the server's count exact.
    if (!this.outbox.size && this.feed.due && !document.hidden) this.feed.refill();
  }

  #draw() {
    const next = this.#next();
    if (next !== this.#shown || this.#offersADeadClass(next)) {
      if (this.#shown && this.stage.view?.entry?.spelling) ignoreRestOfName();
      this.#shown = next;
      if (typeof next === "string") this.stage.show(this.#messageView(next));
      else this.stage.show(this.#questionView(next), next);
    }
    this.#history = this.#history.filter(({ question }) => this.feed.allows(question));
    const last = this.#history.at(-1);
    find("#last").textContent = last ? `Last: ${last.words}` : "";
    find("#undo", HTMLButtonElement).disabled = !last;
    find("#skip", HTMLButtonElement).disabled = typeof next === "string" && next !== "broken";
    for (const id of ["#unusable", "#zoom"])
      find(id, HTMLButtonElement).disabled = typeof next === "string";
    this.status.draw(this.feed, this.outbox);
  }

  /**
   * A class on the stage has been renamed or removed. A new one can wait for the next question.
   * @param {Question | string} shown
   */
  #offersADeadClass(shown) {
    const { classes } = this.feed;
    if (typeof shown === "string" || !classes || classes === this.#offered) return false;
    const names = new Set(classes.map(({ name }) => name));
    return !this.stage.view?.entry?.spelling && this.#offered.some(({ name }) => !names.has(name));
  }

  /** @returns {Question | string} */
  #next() {
    const { held, error, lease, classes } = this.feed;
    const question = held[0];
    const kind = KINDS.get(question?.kind);
    if (question && !kind) return "unknown_kind";
    if (!question || (kind?.needsClasses && !classes)) {
      if (error) return stateAfter(error);
      if (!question && lease?.not_for_role) return "not_for_role";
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
    const kind = /** @type {import("./types.js").Kind} */ (KINDS.get(question.kind));
    const classes = kind.needsClasses ? (this.feed.classes ?? []) : [];
    this.#offered = classes;
    /** @type {import("./types.js").Host} */
    const host = {
      answer: (answer, words) => this.answer(answer, words),
      redraw: () => this.stage.view && this.stage.bar.draw(this.stage.view),
      classes,
      keys: classes.length ? this.#numberKeys.assign(classes) : new Map(),
      undone: this.#undone.get(question),
      allowNew: this.feed.lease?.allow_new_classes ?? false,
      unsure: {
        label: "Can’t tell",
        key: "C",
        run: () => this.answer({ unsure: true }, "Can’t tell"),
      },
    };
    return kind.view(question, host);
  }
}

/** @param {Answer} answer */
function gainOf(answer) {
  return "skip" in answer ? 0 : 1;
}
