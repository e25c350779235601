/** The page to drop images on. */

import { describe, post } from "../api.js";
import { el, fill, find } from "../dom.js";
import { watchJob } from "../job.js";
import { card, matchCard } from "./card.js";

const drop = find("#drop");
const input = find("#files", HTMLInputElement);
const status = find("#status");
const results = find("#results");
const route = drop.dataset.route ?? "predict";
const most = Number(drop.dataset.most);

/** @param {FileList | null | undefined} chosen */
async function classify(chosen) {
  const files = [...(chosen ?? [])];
  if (!files.length) return;
  status.querySelector(".notice:is(.error, .warning)")?.parentElement?.remove();
  const progress = el("div", {}, el("p", { class: "notice info", role: "status" }, "Sending…"));
  status.append(progress);
  try {
    const { predictions, matches, warning } = await predict(files, progress);
    results.prepend(...files.map((file, index) => (matches ? matchCard(file, matches[index], drop.dataset.groups) : card(file, predictions[index]))));
    if (warning) fill(progress, el("p", { class: "notice warning", role: "status" }, warning));
    else progress.remove();
  } catch (error) {
    fill(progress, el("p", { class: "notice error", role: "alert" }, describe(error)));
  }
}

/**
 * @param {File[]} files
 * @param {HTMLElement} progress
 * @returns {Promise<{predictions: import("./card.js").Prediction[], matches?: import("./card.js").Match[], warning: string | null}>}
 */
async function predict(files, progress) {
  if (files.length > most) throw new Error(`That is ${files.length} files. Choose at most ${most} at a time.`);
  const form = new FormData();
  for (const file of files) form.append("image", file);
  form.append("wait", "1");
  let job = await post(`projects/${drop.dataset.project}/${route}/`, form);
  if (!job.finished_at) job = await watchJob(progress, job.id);
  if (job.state !== "done") throw new Error(job.error || "This was cancelled.");
  return job.result;
}

find("#choose").addEventListener("click", () => input.click());
input.addEventListener("change", () => {
  classify(input.files);
  input.value = ""; // So that the same file can be chosen again.
});
document.addEventListener("paste", (event) => classify(event.clipboardData?.files));

// The whole page takes the drop: a near miss would otherwise open the image in this tab.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  drop.classList.add("active");
});
document.addEventListener("dragleave", () => drop.classList.remove("active"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  drop.classList.remove("active");
  const items = [...(event.dataTransfer?.items ?? [])];
  if (items.some((item) => item.webkitGetAsEntry()?.isDirectory)) {
    const advice = "Drop the images themselves. For a folder, use the command below.";
    fill(status, el("div", {}, el("p", { class: "notice error", role: "alert" }, advice)));
  } else {
    classify(event.dataTransfer?.files);
  }
});
