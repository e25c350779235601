/** The import page. */

import { describe, post, request } from "../api.js";
import { el, fill, find, pageData } from "../dom.js";
import { watchJob } from "../job.js";
import { addImages, importsRoute } from "./adding.js";
import { modelView } from "./model-view.js";
import { chosenFiles, droppedFiles, nameOf } from "./picking.js";
import { manageSource } from "./source.js";

/** @type {{slug: string, previewUrls: string[]}} */
const { slug, previewUrls } = pageData("import-data");
const choosing = find("#choosing");
const panel = find("#activity");
const dropzone = find("#dropzone");
const options = find("#options", HTMLFormElement);
const BOX_FIELDS = ["boxes", "min_confidence", "categories"];
let busy = false;

// The whole window takes a drop: a near miss would otherwise leave the page for the file.
document.addEventListener("dragover", (event) => {
  if (!isImageDrop(event)) return;
  event.preventDefault();
  dropzone.classList.add("active");
});
document.addEventListener("dragleave", () => dropzone.classList.remove("active"));
document.addEventListener("drop", (event) => {
  if (!isImageDrop(event) || !event.dataTransfer) return;
  event.preventDefault();
  dropzone.classList.remove("active");
  add(droppedFiles(event.dataTransfer));
});
window.addEventListener("beforeunload", (event) => busy && event.preventDefault());

for (const button of document.querySelectorAll("[data-picks]")) {
  const input = find(button.getAttribute("data-picks") ?? "", HTMLInputElement);
  button.addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    add(chosenFiles(input.files ?? []));
    input.value = "";
  });
}

options.addEventListener("change", offerClassLevel);
offerClassLevel();

document.querySelector("#server")?.addEventListener("submit", (event) => {
  event.preventDefault();
  add(null, find("#server-path", HTMLInputElement).value);
});
document.querySelector("#in-place")?.addEventListener("change", () => {
  find("#watch", HTMLInputElement).disabled = !find("#in-place", HTMLInputElement).checked;
});
for (const [id, route] of [["#table", "image-tables"], ["#captures", "capture-subjects"]]) {
  document.querySelector(id)?.addEventListener("submit", (event) => {
    event.preventDefault();
    runForm(route, find(id, HTMLFormElement), find(`${id}-status`));
  });
}

for (const row of document.querySelectorAll("[data-import]")) watchImport(row);
for (const row of document.querySelectorAll("[data-source]")) manageSource(row, slug, refresh);
if (previewUrls.length) fill(find("#model-view"), modelView(previewUrls));

/** @param {DragEvent} event */
function isImageDrop(event) {
  const onTableField = event.target instanceof HTMLInputElement && event.target.type === "file";
  return !onTableField && Boolean(event.dataTransfer?.types.includes("Files"));
}

function offerClassLevel() {
  const labels = String(new FormData(options).get("labels"));
  find("#class-level", HTMLSelectElement).disabled = !["folders", "truth", "test"].includes(labels);
}

/**
 * @param {import("./picking.js").Picked[] | Promise<import("./picking.js").Picked[]> | null} files
 * @param {string} [path] On the server, in place of files.
 */
async function add(files, path = "") {
  if (busy) return;
  setBusy(true);
  fill(panel, el("p", { role: "status" }, "Looking through the files…"));
  try {
    const picked = await files;
    if (picked?.length === 0) throw new Error("There are no files in what you chose.");
    const form = new FormData(options);
    if (!find("#subject-table", HTMLInputElement).value) form.delete("subject_table");
    if (!find("#boxes", HTMLInputElement).value) for (const name of BOX_FIELDS) form.delete(name);
    if (path) for (const entry of new FormData(find("#server", HTMLFormElement))) form.set(...entry);
    form.set("path", path);
    form.set("name", nameOf(picked ?? []).slice(0, 500));
    await addImages(panel, form, picked);
    busy = false;
    location.reload();
  } catch (error) {
    setBusy(false);
    if (!(error instanceof DOMException && error.name === "AbortError")) showFailure(panel, error);
  }
}

/** @param {boolean} value */
function setBusy(value) {
  busy = choosing.hidden = value;
  panel.hidden = !value;
}

/** @param {Element} row */
function watchImport(row) {
  const route = `${importsRoute}${row.getAttribute("data-import")}/`;
  const progress = row.querySelector("[data-running]");
  const job = progress?.getAttribute("data-running");
  /** @type {(selector: string, method: string, path: string) => void} */
  const onClick = (selector, method, path) =>
    row.querySelector(selector)?.addEventListener("click", () => {
      request(method, path).then(refresh, (error) => showFailure(row.appendChild(el("div")), error));
    });
  onClick("[data-stop]", "DELETE", `jobs/${job}/`);
  onClick("[data-resume]", "POST", `${route}start/`);
  onClick("[data-discard]", "DELETE", route);
  if (progress instanceof HTMLElement && job) watchJob(progress, job).then(refresh);
}

/** Not while another upload is under way, which a reload would end. */
function refresh() {
  if (!busy) location.reload();
}

/**
 * @param {string} route
 * @param {HTMLFormElement} form
 * @param {HTMLElement} status
 */
async function runForm(route, form, status) {
  status.hidden = false;
  try {
    const job = await watchJob(status, (await post(`projects/${slug}/${route}/`, new FormData(form))).id);
    if (job.state === "done") fill(status, el("p", { class: "notice success", role: "status" }, job.result.sentence));
  } catch (error) {
    showFailure(status, error);
  }
}

/**
 * @param {HTMLElement} container
 * @param {unknown} error
 */
function showFailure(container, error) {
  container.hidden = false;
  fill(container, el("p", { class: "notice error", role: "alert" }, describe(error)));
}
