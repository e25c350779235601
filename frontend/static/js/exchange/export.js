/** Shows only the choices that apply to the chosen format and ticked boxes. */

import { find } from "../dom.js";

const form = find("#export-form", HTMLFormElement);
const format = find("#id_format", HTMLSelectElement);

function showWhatApplies() {
  for (const part of form.querySelectorAll("[data-formats], [data-needs]")) {
    if (!(part instanceof HTMLElement)) continue;
    const { formats, needs } = part.dataset;
    part.hidden = needs ? !find(needs, HTMLInputElement).checked : !formats?.split(" ").includes(format.value);
  }
}

form.addEventListener("change", showWhatApplies);
showWhatApplies();
