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
/** How long a screen with a question may go without news of the project. */
const WATCH_MS = 3000;
/** States in which even the questions held are not to be answered. */
const STOPPED = ["paused", "excluded"];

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
  /** The lease under way began before news that may overturn it. */
  #outdated = false;
  #leasedAt = 0;
  #heardAt = 0;
  #countedAt = 0;
  #changes = 0;
  /** Classes added or taken back here, and how many of those the loaded list had seen. */
  #classEdits = 0;
  #classesLoaded = { revision: -1, at: 0, edits: 0 };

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

  /** Something has happened whose effect on the count and the queue only a lease can tell. */
  get inDoubt() {
    return this.#countedAt === 0;
  }

  /** Few questions are left, or after a break the rest may have gone to somebody else. */
  get due() {
    const old = Date.now() - this.#leasedAt > MAX_AGE_MS;
    return this.inDoubt || this.held.length <= REFILL_AT || old;
  }

  doubt() {
    this.#changes += 1;
    this.#countedAt = 0;
  }

  /**
   * Whether this person may still see a question, to answer it or to undo its answer.
   * @param {Question} question
   */
  allows(question) {
    if (this.error?.status === 404 || this.lease?.state === "excluded") return false;
    return this.lease?.gives_labels !== false || !needsClasses(question);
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
   * A class typed here is offered at once, before the server has made it. Returns the new names.
   * @param {string[]} names
   */
  learnClasses(names) {
    const known = this.classes ?? [];
    const added = names.filter((name) => !known.some((item) => item.name === name));
    if (!added.length) return added;
    this.classes = [...known, ...added.map((name) => ({ name, example_url: null }))];
    this.#classEdits += 1;
    return added;
  }

  /**
   * It goes at once with its answer's undo, and comes back if a colleague has used it.
   * @param {string[]} names
   */
  forgetClasses(names) {
    if (!names.length) return;
    this.classes = this.classes?.filter(({ name }) => !names.includes(name)) ?? null;
    this.#classEdits += 1;
    this.doubt();
  }

  async refill() {
    if (this.#leasing) return;
    this.#leasing = true;
    do {
      this.#outdated = false;
      try {
        await this.#lease();
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        this.error = error;
        this.#withdraw();
      } finally {
        this.#leasing = this.#outdated;
      }
    } while (this.#outdated);
    this.changed();
  }

  /** Lease now, and trust no lease that is under way. */
  recheck() {
    this.doubt();
    this.#outdated = true;
    return this.refill();
  }

  /**
   * Act at once on news that stops the questions or hides the classes. Only a lease reopens.
   * @param {{state: import("./server.js").State, gives_labels: boolean}} news
   */
  hear({ state, gives_labels }) {
    this.#heardAt = Date.now();
    if (!this.lease) return;
    const stops = STOPPED.includes(state) && state !== this.lease.state;
    const hides = this.lease.gives_labels && !gives_labels;
    if (stops) this.lease = { ...this.lease, state };
    if (hides) this.lease = { ...this.lease, gives_labels };
    if (!stops && !hides) return;
    this.#withdraw();
    this.changed();
    this.recheck();
  }

  /** Ask for news. A lease of no questions renews none, so those of an idle tab still expire. */
  async watch() {
    if (Date.now() - this.#heardAt < WATCH_MS) return;
    try {
      const news = await this.server.lease(0, false);
      this.hear(news);
      if (this.lease) this.lease.allow_new_classes = news.allow_new_classes;
      await this.#loadClasses(news.classes_revision);
      this.changed();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.status === 404) await this.recheck();
    }
  }

  async #lease() {
    const settled = this.outbox.size === 0 ? this.#changes : null;
    // Questions whose answers are unsaved still count as held.
    const count = Math.min(HOLD + this.outbox.size, MOST_HELD);
    const lease = await this.server.lease(count, Date.now() - this.#countedAt > MAX_AGE_MS);
    if (this.#outdated) return;
    if (lease.answered !== null) {
      const exact = settled === this.#changes;
      if (exact || !this.lease) this.answered = lease.answered;
      if (exact) this.#countedAt = Date.now();
    }
    this.lease = lease;
    this.error = null;
    this.#leasedAt = this.#heardAt = Date.now();
    this.#merge(lease.questions.slice(0, lease.payable));
    this.#withdraw();
    await this.#loadClasses(lease.classes_revision);
  }

  /** Let go of what the project no longer allows. While paused, a slip can still be put right. */
  #withdraw() {
    const paused = this.lease?.state === "paused";
    this.held = this.held.filter(
      (question) => this.allows(question) && (!paused || this.#returned.has(question)),
    );
    if (this.lease?.gives_labels === false) this.classes = null;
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
    if (!this.held.some(needsClasses)) return;
    const [loaded, edits] = [this.#classesLoaded, this.#classEdits];
    const lacksExamples = this.classes?.some((item) => !item.example_url);
    const stale = revision !== loaded.revision || (lacksExamples && Date.now() - loaded.at > MAX_AGE_MS);
    // Until an edit made here is saved, the server's list is the older one.
    if (this.classes && (edits === loaded.edits ? !stale : this.outbox.size)) return;
    const classes = await this.server.classes();
    if (edits !== this.#classEdits || this.lease?.gives_labels === false) return;
    this.classes = classes;
    this.#classesLoaded = { revision, at: Date.now(), edits };
  }
}

/** @param {Question} question */
function needsClasses({ kind }) {
  return KINDS.get(kind)?.needsClasses ?? false;
}

/**
 * @param {import("./types.js").LeasedQuestion} question
 * @returns {Question}
 */
function withPictures(question) {
  return { ...question, pictures: question.images.map((image) => new Picture(image)) };
}
