/** Lays each box's whole photo over it, until the next press or the next question. */

import { el } from "../dom.js";

/** @param {HTMLElement} stage */
export function toggleContext(stage) {
  if (!document.querySelector("#context")) return; // The project has no boxes.
  const shown = stage.querySelectorAll("img.context");
  shown.forEach((photo) => photo.remove());
  if (shown.length) return;
  for (const image of stage.querySelectorAll(".frame[data-image] > img")) {
    const src = `/images/${image.parentElement?.dataset.image}/context`;
    const photo = el("img", { class: "context", src, alt: "The whole photo", draggable: "false" });
    photo.addEventListener("load", () => photo.classList.add("loaded"));
    photo.addEventListener("error", () => photo.remove());
    image.after(photo);
  }
}
