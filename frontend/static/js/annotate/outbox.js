/** Answers and undos on their way to the server, kept in the browser until it has them. */

/**
 * @typedef {import("../api.js").ApiError} ApiError
 *
 * @typedef {object} Entry
 * @property {number} question
 * @property {number} revision
 * @property {object | null} body The answer, or null for an undo.
 * @property {number} [gain] What it adds to the person's count of answers.
 * @property {number} at When it was given.
 *
 * @typedef {object} Listener
 * @property {() => void} changed
 * @property {(entry: Entry) => void} addedElsewhere In another tab.
 * @property {(entry: Entry, receipt: import("./server.js").Receipt | null) => void} saved
 * @property {(entry: Entry, refusal: Refusal) => void} refused
 *
 * @typedef {object} Refusal
 * @property {string} message
 * @property {number} [overtakenBy] The revision that another device has sent, whose word stands.
 */

/** A server on the same machine would compete with the painting of the next question. */
const SEND_AFTER_MS = 50;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5000;
/** The storage key by which a tab tells the others of a refusal. */
const REFUSAL = "refusal";

/**
 * Each entry has a storage key of its own and never changes, so tabs cannot overwrite each other's.
 * Any tab may send any entry: the server takes a revision once.
 */
export class Outbox {
  /** @type {ApiError | null} Why the last attempt left something unsaved. */
  error = null;
  /** False when the browser refuses storage, so that closing the tab would lose entries. */
  durable = true;
  /** @type {Map<string, Entry>} */
  #unsaved = new Map();
  /** @type {Map<number, Entry>} The newest entry for each question, saved or not. */
  #newest = new Map();
  /** @type {Set<string>} The keys of refused entries, as two tabs may both send one. */
  #refused = new Set();
  #sending = false;
  #retryMs = FIRST_RETRY_MS;
  #retryTimer = 0;

  /**
   * @param {string} prefix Names the person and the project.
   * @param {import("./server.js").Server} server
   * @param {Listener} listener
   */
  constructor(prefix, server, listener) {
    this.prefix = prefix;
    this.server = server;
    this.listener = listener;
    this.#store((storage) =>
      Object.keys(storage).forEach((key) => this.#adopt(key, storage.getItem(key))),
    );
    addEventListener("storage", (event) => this.#changedElsewhere(event));
    addEventListener("online", () => this.flush());
  }

  get size() {
    return this.#unsaved.size;
  }

  /**
   * Whether a leased question has an answer that the server had not seen when it replied.
   * @param {import("./types.js").LeasedQuestion} question
   */
  hasAnswered(question) {
    const entry = this.#newest.get(question.id);
    return entry !== undefined && entry.body !== null && entry.revision > question.revision;
  }

  /**
   * An undo follows its answer and does not replace it, because undone time is still paid for.
   * @param {import("./types.js").LeasedQuestion} question
   * @param {object | null} body
   * @param {number} gain
   */
  add(question, body, gain) {
    const revision = Math.max(question.revision, this.#newest.get(question.id)?.revision ?? 0) + 1;
    const entry = { question: question.id, revision, body, gain, at: Date.now() };
    const key = `${this.prefix}${question.id}:${revision}`;
    this.#unsaved.set(key, entry);
    this.#newest.set(question.id, entry);
    this.#store((storage) => storage.setItem(key, JSON.stringify(entry)));
    this.listener.changed();
    setTimeout(() => this.flush(), SEND_AFTER_MS);
  }

  /** Send everything, and come back later for what fails. */
  async flush() {
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#retryTimer);
    this.error = await this.#sendAll();
    this.#sending = false;
    this.#retryMs = this.error ? Math.min(this.#retryMs * 2, LONGEST_RETRY_MS) : FIRST_RETRY_MS;
    if (this.size)
      this.#retryTimer = setTimeout(() => this.flush(), this.error ? this.#retryMs : 0);
    this.listener.changed();
  }

  /** One question's trouble holds up its own later entries, but no others. */
  async #sendAll() {
    let failure = null;
    const blocked = new Set();
    const entries = [...this.#unsaved].sort(
      ([, a], [, b]) => a.at - b.at || a.revision - b.revision,
    );
    for (const [key, entry] of entries) {
      if (blocked.has(entry.question) || !this.#unsaved.has(key)) continue;
      const [receipt, error] = await this.server.save(entry).then(
        (receipt) => /** @type {const} */ ([receipt, null]),
        (/** @type {ApiError} */ error) => /** @type {const} */ ([null, error]),
      );
      if (error && !isFinal(error)) {
        if (error.status === 0) return error;
        failure = error;
        blocked.add(entry.question);
        continue;
      }
      this.#unsaved.delete(key);
      if (error) {
        const refusal = refusalOf(error);
        // Before the entry goes, or the other tabs would take it for saved.
        this.#store((storage) => {
          storage.setItem(this.prefix + REFUSAL, JSON.stringify([key, entry, refusal]));
          storage.removeItem(this.prefix + REFUSAL);
        });
        this.#refuse(key, entry, refusal);
      } else this.listener.saved(entry, receipt);
      this.#store((storage) => storage.removeItem(key));
    }
    return failure;
  }

  /**
   * @param {string} key
   * @param {Entry} entry
   * @param {Refusal} refusal
   */
  #refuse(key, entry, refusal) {
    if (this.#refused.has(key)) return;
    this.#refused.add(key);
    // What the person has said since is all that matters, and it gets a reply of its own.
    if ((this.#newest.get(entry.question)?.revision ?? 0) > entry.revision) return;
    // With no answer on record here, the question is shown again if the server still offers it.
    const settled = refusal.overtakenBy ? { revision: refusal.overtakenBy } : { body: null };
    this.#newest.set(entry.question, { ...entry, ...settled });
    this.listener.refused(entry, refusal);
  }

  /** @param {StorageEvent} event */
  #changedElsewhere({ key, newValue }) {
    if (!key?.startsWith(this.prefix)) return;
    if (key === this.prefix + REFUSAL) {
      if (newValue) this.#refuse(.../** @type {[string, Entry, Refusal]} */ (JSON.parse(newValue)));
      return;
    }
    if (newValue === null) this.#unsaved.delete(key);
    const entry = this.#adopt(key, newValue);
    if (entry) {
      this.listener.addedElsewhere(entry);
      // The other tab normally sends it; this one takes over if that one is closed first.
      clearTimeout(this.#retryTimer);
      this.#retryTimer = setTimeout(() => this.flush(), LONGEST_RETRY_MS);
    }
    if (!this.size) this.error = null;
    this.listener.changed();
  }

  /**
   * @param {string} key
   * @param {string | null} text
   */
  #adopt(key, text) {
    const entry = key.startsWith(this.prefix) ? parse(text) : null;
    if (!entry) return null;
    this.#unsaved.set(key, entry);
    if (entry.revision >= (this.#newest.get(entry.question)?.revision ?? 0))
      this.#newest.set(entry.question, entry);
    return entry;
  }

  /** @param {(storage: Storage) => void} use */
  #store(use) {
    try {
      use(localStorage);
    } catch {
      this.durable = false;
    }
  }
}

/**
 * Sending the same thing again cannot help, unlike after a sign-in, a wait or a restart.
 * @param {ApiError} error
 */
function isFinal({ status }) {
  return status >= 400 && status < 500 && ![401, 403, 408, 429].includes(status);
}

/**
 * @param {ApiError} error
 * @returns {Refusal}
 */
function refusalOf({ status, message, body }) {
  if (status !== 409) return { message };
  const { detail, revision } = /** @type {{detail: string, revision: number}} */ (body);
  return { message: detail, overtakenBy: revision };
}

/**
 * @param {string | null} text
 * @returns {Entry | null}
 */
function parse(text) {
  try {
    const entry = JSON.parse(text ?? "null");
    return Number.isInteger(entry?.question) && Number.isInteger(entry.revision) ? entry : null;
  } catch {
    return null;
  }
}
