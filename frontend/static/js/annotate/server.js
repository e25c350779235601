/** The routes that the annotation screen calls. */

import { getAll, request } from "../api.js";

/**
 * @typedef {"open" | "no_images" | "importing" | "held_by_others" | "planning" | "paused"
 *   | "excluded" | "finished"} State
 *
 * @typedef {object} Lease
 * @property {import("./types.js").LeasedQuestion[]} questions
 * @property {number} payable How many of them, from the first, the budget pays for.
 * @property {State} state
 * @property {boolean} not_for_role
 * @property {boolean} gives_labels
 * @property {string | null} notice
 * @property {number | null} answered
 * @property {number} classes_revision
 * @property {boolean} allow_new_classes
 *
 * @typedef {{state: State, gives_labels: boolean, unpaid: boolean}} Receipt
 *
 * @typedef {{id?: number, name: string, example_url: string | null}} ImageClass
 */

export class Server {
  /**
   * @param {string} slug
   * @param {string} userId
   */
  constructor(slug, userId) {
    this.project = `projects/${slug}`;
    // If someone else signs in from another tab, these answers must not become theirs.
    this.headers = { "X-Expected-User": userId };
  }

  /**
   * @param {number} count The total to hold.
   * @param {boolean} withAnswered
   * @returns {Promise<Lease>}
   */
  lease(count, withAnswered) {
    return request(
      "POST",
      `${this.project}/questions/lease/`,
      { count, with_answered: withAnswered },
      { headers: this.headers },
    );
  }

  /**
   * @param {import("./outbox.js").Entry} entry
   * @returns {Promise<Receipt | null>} None for an undo.
   */
  save({ question, revision, body }) {
    const options = { headers: this.headers, keepalive: true };
    return request(
      body ? "PUT" : "DELETE",
      `questions/${question}/answer/`,
      { ...body, revision, report_conflict: true },
      options,
    );
  }

  /** @returns {Promise<ImageClass[]>} */
  classes() {
    return getAll(`${this.project}/classes/`);
  }
}
