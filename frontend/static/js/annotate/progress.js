/** The header's link to the dashboard, which says how near the goal for the labels is. */

import { request } from "../api.js";
import { poll } from "../poll.js";

/** @param {string} slug */
export function followGoal(slug) {
  const link = document.querySelector("#progress[data-goal]");
  if (!link) return;
  poll(async () => {
    link.textContent = wordsFor(await request("GET", `projects/${slug}/certificate/`));
  }, 5000);
}

/** @param {{state: string, estimated_accuracy: number | null}} goal */
function wordsFor({ state, estimated_accuracy: share }) {
  if (state === "certified") return "Labels certified";
  if (state === "checking") return "Checking the labels";
  // An estimate is never shown as certain.
  return share === null ? "Dashboard" : `Labels: about ${Math.min(Math.round(100 * share), 99)}% right`;
}
