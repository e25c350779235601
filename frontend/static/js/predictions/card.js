/** One image beside what the model makes of it. */

import { el } from "../dom.js";

/**
 * @typedef {object} Prediction
 * @property {string} name
 * @property {string} [error]
 * @property {{class: string, confidence: number}[]} [top]
 * @property {boolean | null} [uncertain]
 * @property {boolean | null} [unfamiliar]
 */

/**
 * @param {File} file
 * @param {Prediction} prediction
 */
export function card(file, prediction) {
  const name = el("p", { class: "muted small truncate", title: file.name }, file.name);
  if (!prediction.top) {
    return el("article", { class: "card prediction" }, name, el("p", { class: "notice error" }, prediction.error));
  }
  return el(
    "article",
    { class: "card prediction" },
    preview(file),
    el("div", { class: "stack-sm" }, el("h2", {}, prediction.top[0].class), name),
    el("ul", { class: "plain stack-sm" }, prediction.top.map(bar)),
    prediction.unfamiliar && warning("Unfamiliar: this looks unlike the project's images."),
    prediction.uncertain && warning("Uncertain: check this one yourself."),
  );
}

/** @param {File} file */
function preview(file) {
  const url = URL.createObjectURL(file);
  const image = el("img", { class: "preview", src: url, alt: "" });
  // The model reads formats that a browser cannot show, such as TIFF and HEIC.
  image
    .decode()
    .catch(() => image.remove())
    .finally(() => URL.revokeObjectURL(url));
  return image;
}

/** @param {{class: string, confidence: number}} choice */
function bar(choice) {
  const percent = el("span", { class: "number nowrap" }, `${Math.round(100 * choice.confidence)}%`);
  return el(
    "li",
    {},
    el("div", { class: "row spread small" }, el("span", {}, choice.class), percent),
    el("progress", { value: choice.confidence, "aria-hidden": "true" }),
  );
}

/** @param {string} text */
function warning(text) {
  return el("p", { class: "notice warning small" }, text);
}
