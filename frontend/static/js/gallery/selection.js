/** Selecting images in the gallery: a range with Shift, the page, or all that match. */

import { counted, find } from "../dom.js";

let last = 0;

// Looked up at each use, as the page replaces the form while nothing is selected.
function controls() {
  const form = find("#selection", HTMLFormElement);
  const inputs = [...form.querySelectorAll("input")];
  return {
    form,
    wholePage: find("#whole-page", HTMLInputElement),
    boxes: inputs.filter(({ name }) => name === "images"),
    everything: inputs.find(({ name }) => name === "everything"),
  };
}

function update() {
  const { form, wholePage, boxes, everything } = controls();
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

document.addEventListener("click", ({ target, shiftKey }) => {
  if (!(target instanceof HTMLInputElement) || !target.matches("#selection [type=checkbox]")) return;
  const { boxes, everything } = controls();
  const index = boxes.indexOf(target);
  let affected = boxes;
  if (index >= 0) {
    affected = shiftKey ? boxes.slice(Math.min(last, index), Math.max(last, index) + 1) : [];
    last = index;
  }
  for (const box of affected) box.checked = target.checked || target === everything;
  update();
});

// Browsers restore the ticks when the person comes back from an image's page.
addEventListener("pageshow", () => document.querySelector("#selection") && update());
