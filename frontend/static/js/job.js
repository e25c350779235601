/** A progress bar for a background job. */

import { ApiError, describe, get } from "./api.js";
import { el, fill } from "./dom.js";
import { poll } from "./poll.js";

/**
 * @typedef {object} Job
 * @property {number} id
 * @property {string} kind
 * @property {"queued" | "running" | "done" | "failed" | "cancelled"} state
 * @property {number} done
 * @property {number | null} total
 * @property {string} message
 * @property {string} error
 * @property {any} result
 */

const WORDS = {
  queued: "Waiting for a worker…",
  running: "Working…",
  done: "Finished.",
  failed: "This did not finish.",
  cancelled: "Cancelled.",
};

/**
 * Show a job's progress in `container` until it ends.
 * @param {HTMLElement} container
 * @param {number | string} id
 * @returns {Promise<Job>} The job as it ended: done, failed or cancelled.
 */
export function watchJob(container, id) {
  const message = el("span", { role: "status" }, WORDS.queued);
  const count = el("span", { class: "muted number" });
  const bar = el("progress", { "aria-label": "Progress" });
  const line = el("div", { class: "row spread small" }, message, count);
  fill(container, el("div", { class: "stack-sm" }, line, bar));

  return new Promise((resolve) => {
    const refresh = async () => {
      /** @type {Job} */
      const job = await get(`jobs/${id}/`);
      const active = job.state === "queued" || job.state === "running";
      message.textContent = (job.state === "running" && job.message) || WORDS[job.state];
      count.textContent = job.total
        ? [job.done, job.total].map((n) => n.toLocaleString("en-GB")).join(" of ")
        : "";
      if (!active) bar.value = job.state === "done" ? 1 : job.done / (job.total || Infinity);
      else if (job.total) bar.value = job.done / job.total;
      if (job.state === "failed") fill(container, failure(job.error || WORDS.failed));
      if (!active) resolve(job);
      return active;
    };
    const stop = poll(refresh, 1000, (error) => {
      message.textContent = `${describe(error)} Trying again…`;
      if (error instanceof ApiError && error.status === 404) {
        fill(container, failure("This job no longer exists. Reload the page."));
        stop();
      }
    });
  });
}

/** @param {string} text */
function failure(text) {
  return el("p", { class: "notice error", role: "alert" }, text);
}
