/** Selecting images in the gallery: a range with Shift, the page, or all that match. */

import { counted, find } from "../dom.js";

const form = find("#selection", HTMLFormElement);
const wholePage = find("#whole-page", HTMLInputElement);
const inputs = [...form.querySelectorAll("input")];
const boxes = inputs.filter(({ name }) => name === "images");
const everything = inputs.find(({ name }) => name === "everything");
let last = 0;

function update() {
  const ticked = boxes.filter((box) => box.checked).length;
  wholePage.checked = ticked === boxes.length;
  wholePage.indeterminate = ticked > 0 && !wholePage.checked;
  if (everything && !wholePage.checked) everything.checked = false;
  const images = counted(everything?.checked ? Number(form.dataset.total) : ticked, "image");
  find("#selected").textContent = `${images} selected`;
  form.dataset.confirm = everything?.checked
    ? `Change all ${images}, including those on other pages?`
    : "";
}

/**
 * @param {HTMLInputElement[]} some
 * @param {boolean} checked
 */
function tick(some, checked) {
  for (const box of some) box.checked = checked;
  update();
}

boxes.forEach((box, index) => {
  box.addEventListener("click", (event) => {
    tick(
      event.shiftKey ? boxes.slice(Math.min(last, index), Math.max(last, index) + 1) : [],
      box.checked,
    );
    last = index;
  });
});
wholePage.addEventListener("change", () => tick(boxes, wholePage.checked));
everything?.addEventListener("change", () => tick(boxes, true));
// Browsers restore the ticks when the person comes back from an image's page.
addEventListener("pageshow", update);
