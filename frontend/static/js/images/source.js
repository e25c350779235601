/** The controls of a source whose images stay in place. */

import { describe, post, request } from "../api.js";
import { el, fill, find } from "../dom.js";
import { watchJob } from "../job.js";

/**
 * @param {Element} row
 * @param {string} slug
 * @param {() => void} refresh
 */
export function manageSource(row, slug, refresh) {
  const route = `projects/${slug}/image-sources/${row.getAttribute("data-source")}/`;
  const status = /** @type {HTMLElement} */ (row.querySelector("[data-status]"));

  /** @param {object} [changes] */
  async function check(changes) {
    status.hidden = false;
    try {
      // A move can merge this source into another.
      const { id } = changes ? await request("PATCH", route, changes) : {};
      const job = await post(`${id ? route.replace(/\d+\/$/, `${id}/`) : route}check/`);
      if ((await watchJob(status, job.id)).state === "done") refresh();
    } catch (error) {
      fill(status, el("p", { class: "notice error", role: "alert" }, describe(error)));
    }
  }

  row.querySelector("[data-check]")?.addEventListener("click", () => check());
  const watch = row.querySelector("[data-watch]");
  watch?.addEventListener("click", () =>
    check({ watch_minutes: Number(watch.getAttribute("data-watch")) || null }),
  );
  const form = row.querySelector("form");
  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    // Left as it was, the box must not undo a move made since the page was drawn.
    const { value, defaultValue } = find("input", HTMLInputElement, form);
    check(value === defaultValue ? undefined : { path: value });
  });
}
