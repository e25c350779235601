/** The deep training card: start, live loss, time left, cancel and outcome. */

import { describe, get, post, request } from "../api.js";
import { counted, find } from "../dom.js";
import { poll } from "../poll.js";

/** @typedef {import("../job.js").Job} Job */

const ACTIVE_MS = 1000;
const IDLE_MS = 10_000;

const route = `projects/${find("#deep-round").dataset.project}/deep-round/`;
const startButton = document.querySelector("#deep-start");
const cancelButton = document.querySelector("#deep-cancel");

/** @type {Job | null} */
let shown = null;
let stopPolling = () => {};

/** @param {Job | null} job */
const isActive = (job) => job?.state === "queued" || job?.state === "running";

/** @param {Job | null} job */
function show(job) {
  const wasActive = isActive(shown);
  const active = isActive(job);
  shown = job;
  // The rest of the page lists the versions, and there is now one more.
  if (wasActive && job?.state === "done" && job.result.version) location.reload();
  startButton?.toggleAttribute("hidden", active);
  cancelButton?.toggleAttribute("hidden", !active);
  if (!active) cancelButton?.removeAttribute("disabled");
  find("#deep-progress").hidden = !active;
  if (job && active) showProgress(job);
  showLoss(active ? (job?.result.losses ?? []) : []);
  showOutcome(job);
  if (active !== wasActive) watch();
}

/** @param {Job} job */
function showProgress(job) {
  const bar = find("#deep-bar", HTMLProgressElement);
  if (job.total) bar.value = job.done / job.total;
  else bar.removeAttribute("value");
  setText("#deep-message", job.state === "queued" ? "Waiting for a worker…" : job.message || "Starting…");
  setText("#deep-left", timeLeft(job.result.seconds_left));
}

/** @param {number | null | undefined} seconds */
function timeLeft(seconds) {
  if (seconds == null) return "";
  if (seconds < 90) return `About ${Math.max(5, 5 * Math.round(seconds / 5))} seconds left`;
  return `About ${counted(Math.round(seconds / 60), "minute")} left`;
}

/** @param {number[]} losses */
function showLoss(losses) {
  find("#deep-loss").hidden = losses.length < 2;
  if (losses.length < 2) return;
  const high = Math.max(...losses);
  const range = high - Math.min(...losses) || 1;
  const points = losses.map((loss, i) => `${(100 * i) / (losses.length - 1)},${3 + (94 * (high - loss)) / range}`);
  find("#deep-curve", SVGPolylineElement).setAttribute("points", points.join(" "));
  const [first, last] = [losses[0], losses.at(-1)].map((loss) => loss?.toFixed(3));
  setText("#deep-loss-text", `Training loss: ${last}, from ${first}. Lower is better.`);
}

/** @param {Job | null} job */
function showOutcome(job) {
  if (job?.state === "done") notify(job.result.summary, job.result.version ? "success" : "info");
  else if (job?.state === "failed") notify(job.error, "error");
  else if (job?.state === "cancelled") notify("Deep training was cancelled. The present model stays.", "info");
  else notify("", "");
}

/** @type {(text: string, tone: string) => void} */
function notify(text, tone) {
  Object.assign(find("#deep-outcome"), { hidden: !text, className: `notice ${tone}` });
  setText("#deep-outcome", text);
}

/**
 * Only when it changes, or a screen reader would repeat it at every poll.
 * @type {(selector: string, text: string) => void}
 */
function setText(selector, text) {
  const element = find(selector);
  if (element.textContent !== text) element.textContent = text;
}

/** @param {unknown} error */
const showError = (error) => notify(describe(error), "error");

function watch() {
  stopPolling();
  const look = async () => {
    const { job, outdated } = await get(route);
    show(outdated ? null : job);
  };
  stopPolling = poll(look, isActive(shown) ? ACTIVE_MS : IDLE_MS, showError);
}

startButton?.addEventListener("click", () => post(route, {}).then((reply) => show(reply.job), showError));
cancelButton?.addEventListener("click", () => {
  cancelButton.setAttribute("disabled", "");
  request("DELETE", `jobs/${shown?.id}/`).then(show, (error) => {
    cancelButton.removeAttribute("disabled");
    showError(error);
  });
});
watch();
