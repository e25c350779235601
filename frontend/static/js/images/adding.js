/** One import, from the drop to the start of its job. */

import { post, request } from "../api.js";
import { counted, el, fill, pageData } from "../dom.js";
import { watchJob } from "../job.js";
import { modelView } from "./model-view.js";
import { sizeOf, upload } from "./upload.js";

/** @typedef {import("./picking.js").Picked} Picked */

/** @type {{slug: string, largeFiles: number, largeBytes: number}} */
const { slug, largeFiles, largeBytes } = pageData("import-data");
const SAMPLE_FILES = 12;
const SAMPLE_FILE_BYTES = 16_000_000;

export const importsRoute = `projects/${slug}/image-imports/`;

/**
 * Make an import, show its steps in `panel`, and start it. Rejects if it fails or is called off.
 * @param {HTMLElement} panel
 * @param {FormData} options
 * @param {Picked[] | null} picked Null where `options` has a path on the server.
 */
export async function addImages(panel, options, picked) {
  const route = `${importsRoute}${(await post(importsRoute, options)).id}/`;
  const stopper = new AbortController();
  const stopped = new Promise((_, reject) => stopper.signal.addEventListener("abort", () => reject(stopper.signal.reason)));
  const stage = el("div", { class: "stack" });
  const cancel = el("button", { type: "button", class: "button", onclick: () => stopper.abort() }, "Cancel");
  const buttons = el("div", { class: "row" }, cancel);
  fill(panel, stage, buttons);
  const steps = { route, stage, buttons, signal: stopper.signal };
  try {
    await Promise.race([stopped, picked ? sendFiles(steps, picked) : agreeToEstimate(steps, {})]);
    await post(`${route}start/`);
  } catch (error) {
    request("DELETE", route).catch(() => {}); // The server clears what is left after two days.
    throw error;
  }
}

/** @typedef {{route: string, stage: HTMLElement, buttons: HTMLElement, signal: AbortSignal}} Steps */

/**
 * @param {Steps} steps
 * @param {Picked[]} picked
 */
async function sendFiles(steps, picked) {
  const totals = { files: picked.length, bytes: sizeOf(picked) };
  if (totals.files >= largeFiles || totals.bytes >= largeBytes) {
    fill(steps.stage, el("p", { role: "status" }, "Sending a sample…"));
    await upload(`${steps.route}files/`, sampleOf(picked), steps.signal);
    await agreeToEstimate(steps, { totals });
  }
  await upload(`${steps.route}files/`, picked, steps.signal, showUpload(steps.stage, totals));
}

/** @param {Picked[]} picked */
function sampleOf(picked) {
  const small = picked.filter(({ file }) => file.size <= SAMPLE_FILE_BYTES);
  const step = Math.ceil(small.length / SAMPLE_FILES);
  return small.filter((_, index) => index % step === 0);
}

/**
 * Resolves once the import is known to be small, or the owner has seen its cost and agreed.
 * @param {Steps} steps
 * @param {object} sizes
 */
async function agreeToEstimate({ route, stage, buttons }, sizes) {
  const job = await watchJob(stage, (await post(`${route}estimate/`, sizes)).id);
  if (job.state !== "done") throw new Error(job.error || "The import was cancelled.");
  const { is_large: isLarge, fits, sentence, previews } = job.result;
  if (!isLarge) return;
  const urls = Array.from({ length: previews }, (_, number) => `/api/v1/${route}previews/${number}/`);
  fill(
    stage,
    el("p", { class: fits ? "lead" : "notice warning", role: "status" }, sentence),
    "totals" in sizes && el("p", { class: "muted" }, "Uploading comes first, and takes time of its own."),
    previews > 0 && [el("h3", {}, "What the model will see"), modelView(urls)],
  );
  const agree = el("button", { type: "button", class: "button primary" }, "Import");
  buttons.prepend(agree);
  agree.focus();
  await new Promise((resolve) => agree.addEventListener("click", resolve));
  agree.remove();
}

/**
 * @param {HTMLElement} stage
 * @param {{files: number, bytes: number}} totals
 * @returns {(bytes: number) => void}
 */
function showUpload(stage, totals) {
  const words = `Uploading ${counted(totals.files, "file")}. Keep this page open.`;
  const left = el("span", { class: "muted" });
  const bar = el("progress", { "aria-label": "Upload", max: totals.bytes || 1, value: 0 });
  const line = el("div", { class: "row spread small" }, el("span", { role: "status" }, words), left);
  fill(stage, el("div", { class: "stack-sm" }, line, bar));
  const began = performance.now();
  return (bytes) => {
    bar.value += bytes;
    const minutes = Math.round(((performance.now() - began) * (bar.max / bar.value - 1)) / 60_000);
    fill(left, minutes > 0 && minutes < Infinity && `about ${counted(minutes, "minute")} left`);
  };
}
