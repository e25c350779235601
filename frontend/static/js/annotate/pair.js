/** Two images: are they the same class? */

import { el } from "../dom.js";
import { SORT } from "./picture.js";

/**
 * @param {import("./types.js").Question} question
 * @param {import("./types.js").Host} host
 * @returns {import("./types.js").View}
 */
export function pairView({ pictures, companions = [] }, host) {
  const [first, second] = pictures;
  const frames = pictures.map((picture, index) =>
    picture.frame(`Image ${index + 1}`, el("kbd", { class: "tag" }, index + 1), strip(companions[index])),
  );
  const element = el("div", { class: "pair" }, frames);
  let marking = false;

  /** @param {boolean} value */
  const setMarking = (value) => {
    marking = element.classList.toggle("marking", value);
    host.redraw();
  };
  /** @type {(...ids: number[]) => () => void} */
  const mark =
    (...ids) =>
    () =>
      host.answer({ unusable: ids }, "Unusable");
  const answers = [
    { label: "Same", key: "S", run: () => host.answer({ same: true }, "Same") },
    { label: "Different", key: "D", run: () => host.answer({ same: false }, "Different") },
    host.unsure,
  ];
  const marks = [
    { label: "Image 1", key: "1", run: mark(first.id) },
    { label: "Image 2", key: "2", run: mark(second.id) },
    { label: "Both", key: "3", run: mark(first.id, second.id) },
  ];

  return {
    element,
    prompt: () => (marking ? "Which is empty or unusable?" : `Same ${SORT}?`),
    choices: () => (marking ? marks : answers),
    unusable: () => setMarking(!marking),
    press(key) {
      if (key !== "Escape" || !marking) return false;
      setMarking(false);
      return true;
    },
  };
}

/**
 * Other views of an image's individual, under it.
 * @param {string[]} [urls]
 */
function strip(urls) {
  if (!urls?.length) return false;
  const thumbnails = urls.map((src) => el("img", { src, alt: "", draggable: "false" }));
  for (const each of thumbnails) each.addEventListener("error", () => each.remove());
  return el("div", { class: "companions" }, el("span", {}, "Also"), thumbnails);
}
