/** The questions that this person holds, with their images and classes loaded ahead. */

import { ApiError } from "../api.js";
import { KINDS } from "./kinds.js";
import { Picture } from "./picture.js";

/** @typedef {import("./types.js").Question} Question */

/** Enough to ride out a slow request, few enough that a new model's questions arrive soon. */
const HOLD = 8;
const REFILL_AT = 5;
const MOST_HELD = 50;
const MAX_AGE_MS = 60_000;

export class Feed {
  /** @type {Question[]} The first is on the screen. */
  held = [];
  /** @type {import("./server.js").Lease | null} */
  lease = null;
  /** @type {import("./server.js").ImageClass[] | null} */
  classes = null;
  /** @type {ApiError | null} */
  error = null;
  /** This person's answers, the unsaved ones too. */
  answered = 0;
  /** @type {WeakSet<Question>} Undone here, which a lease reply may not know yet. */
  #returned = new WeakSet();
  #leasing = false;
  #leasedAt = 0;
  #countedAt = 0;
  #changes = 0;
  #classesLoaded = { revision: -1, at: 0 };

  /**
   * @param {import("./server.js").Server} server
   * @param {import("./outbox.js").Outbox} outbox
   * @param {() => void} changed
   */
  constructor(server, outbox, changed) {
    this.server = server;
    this.outbox = outbox;
    this.changed = changed;
  }

  /** Few questions are left, or after a break the rest may have gone to somebody else. */
  get due() {
    return this.held.length <= REFILL_AT || Date.now() - this.#leasedAt > MAX_AGE_MS;
  }

  /** @param {number} id */
  drop(id) {
    this.#changes += 1;
    this.held = this.held.filter((question) => question.id !== id);
  }

  /** @param {Question} question */
  giveBack(question) {
    this.drop(question.id);
    this.#returned.add(question);
    this.held.unshift(question);
  }

  /**
   * A class typed here is offered at once, before the server has made it.
   * @param {string[]} names
   */
  learnClasses(names) {
    const known = this.classes ?? [];
    const added = names.filter((name) => !known.some((item) => item.name === name));
    if (!added.length) return;
    this.classes = [...known, ...added.map((name) => ({ name, example_url: null }))];
    this.#classesLoaded.revision = -1;
  }

  async refill() {
    if (this.#leasing) return;
    this.#leasing = true;
    try {
      const settled = this.outbox.size === 0 ? this.#changes : null;
      // Questions whose answers are unsaved still count as held.
      const count = Math.min(HOLD + this.outbox.size, MOST_HELD);
      const lease = await this.server.lease(count, Date.now() - this.#countedAt > MAX_AGE_MS);
      if (lease.answered !== null) {
        const exact = settled === this.#changes;
        if (exact || !this.lease) this.answered = lease.answered;
        if (exact) this.#countedAt = Date.now();
      }
      this.lease = lease;
      this.#leasedAt = Date.now();
      this.#merge(lease.questions);
      await this.#loadClasses(lease.classes_revision);
      this.error = null;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.error = error;
    } finally {
      this.#leasing = false;
    }
    this.changed();
  }

  /**
   * Follow the server, which may have withdrawn questions, but never swap the one on the screen.
   * @param {import("./types.js").LeasedQuestion[]} offered
   */
  #merge(offered) {
    const before = new Map(this.held.map((question) => [question.id, question]));
    const onScreen = this.held[0]?.pictures.every((picture) => picture.loaded)
      ? this.held[0]
      : null;
    const kept = this.held.filter(
      (question) => question === onScreen || this.#returned.has(question),
    );
    const rest = offered
      .filter(
        (question) =>
          !this.outbox.hasAnswered(question) && !kept.some(({ id }) => id === question.id),
      )
      .map((question) => {
        const known = before.get(question.id);
        // A suggested class may have been renamed or merged since.
        if (known) known.suggestions = question.suggestions;
        return known ?? withPictures(question);
      });
    this.held = [...kept, ...rest];
    for (const question of this.held) question.pictures.forEach((picture) => picture.load());
  }

  /**
   * Only on need: in a private project an annotator may not read the classes.
   * @param {number} revision
   */
  async #loadClasses(revision) {
    if (!this.held.some((question) => KINDS.get(question.kind)?.needsClasses)) return;
    const old = Date.now() - this.#classesLoaded.at > MAX_AGE_MS;
    const lacksExamples = this.classes?.some((item) => !item.example_url);
    if (revision === this.#classesLoaded.revision && !(old && lacksExamples)) return;
    this.classes = await this.server.classes();
    this.#classesLoaded = { revision, at: Date.now() };
  }
}

/**
 * @param {import("./types.js").LeasedQuestion} question
 * @returns {Question}
 */
function withPictures(question) {
  return { ...question, pictures: question.images.map((image) => new Picture(image)) };
}
