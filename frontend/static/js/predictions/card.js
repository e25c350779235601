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

/**
 * @typedef {{path: string, thumbnail_url: string, group: number, name: string | null, similarity: number}} KnownPhoto
 * @typedef {{error?: string, new?: boolean | null, nearest?: KnownPhoto[]}} Match
 */

/**
 * @param {File} file
 * @param {Match} match
 * @param {string} [groups] The address of the page of groups.
 */
export function matchCard(file, match, groups) {
  if (!match.nearest) return card(file, { name: file.name, error: match.error });
  /** @param {KnownPhoto} photo */
  const title = (photo) => photo.name ?? `Group ${photo.group}`;
  /** @param {KnownPhoto} photo */
  const known = (photo) =>
    el(
      "li",
      {},
      el(
        "a",
        { href: `${groups}${photo.group}/`, title: photo.path },
        el("img", { class: "thumb", src: photo.thumbnail_url, alt: "" }),
        el("span", { class: "small" }, title(photo)),
      ),
    );
  const heading = match.new ? "New individual" : title(match.nearest[0]);
  const name = el("p", { class: "muted small truncate", title: file.name }, file.name);
  return el(
    "article",
    { class: "card prediction" },
    preview(file),
    el("div", { class: "stack-sm" }, el("h2", {}, heading), name),
    el("ul", { class: "plain known", "aria-label": "The nearest known photos" }, match.nearest.map(known)),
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
