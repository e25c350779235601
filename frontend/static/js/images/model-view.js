/** Sample images as the model sees them, at a size that the owner can try and then keep. */

import { describe, request } from "../api.js";
import { el, fill, pageData } from "../dom.js";

/** @type {{slug: string, imageSize: number, sizes: number[], strongBody: "coming" | "in use" | "off"}} */
const project = pageData("import-data");

const NOW = {
  coming: "This size is in use until a stronger model takes over, at its own size.",
  "in use": "This size is in use.",
  off: "This size is in use.",
};
const IF_CHOSEN = {
  coming: "Choosing a size keeps the fast model: the stronger one, which is usually more accurate, will not take over.",
  "in use": "The model will read every image again. It is made for one size, and is usually less accurate at any other.",
  off: "The model will read every image again.",
};

/**
 * @param {string[]} urls Each takes a `size` parameter.
 * @returns {HTMLElement}
 */
export function modelView(urls) {
  const pictures = urls.map((_, index) =>
    el("img", { class: "thumb model-pixels", alt: `Sample ${index + 1}, as the model sees it` }),
  );
  const options = project.sizes.map((size) =>
    el("option", { value: size, selected: size === project.imageSize }, `${size} × ${size} pixels`),
  );
  const select = el("select", { class: "model-size", "aria-label": "Image size", onchange: show }, options);
  const button = el("button", { type: "button", class: "button", onclick: keep }, "Use this size");
  const status = el("span", { class: "muted small", role: "status" });

  function show() {
    pictures.forEach((picture, index) => (picture.src = `${urls[index]}?size=${select.value}`));
    button.hidden = Number(select.value) === project.imageSize;
    fill(status, (button.hidden ? NOW : IF_CHOSEN)[project.strongBody]);
  }

  async function keep() {
    try {
      const saved = await request("PATCH", `projects/${project.slug}/`, { image_size: Number(select.value) });
      project.imageSize = saved.image_size;
      if (project.strongBody === "coming") project.strongBody = "off";
      show();
    } catch (error) {
      fill(status, describe(error));
    }
  }

  show();
  const advice = "If you cannot tell the classes apart here, nor can the model. Twice the size takes about four times as long.";
  return el(
    "div",
    { class: "stack" },
    el("p", { class: "muted" }, advice),
    el("ul", { class: "thumbs" }, pictures.map((picture) => el("li", {}, picture))),
    el("div", { class: "row" }, select, button, status),
  );
}
