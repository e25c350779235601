/** The Review page: one key for each verdict, and the time that it took. */

import { listenForKeys } from "../annotate/keys.js";
import { Stopwatch } from "../annotate/stopwatch.js";
import { find } from "../dom.js";
import { watchJob } from "../job.js";

let leaving = false;
addEventListener("pageshow", () => (leaving = false));

listenForKeys((key, event) => {
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  // Letters typed in the class list search it.
  if (!(control instanceof HTMLElement) || event.target instanceof HTMLSelectElement) return false;
  // A second key before the next item shows would overrule the first.
  if (!leaving) control.click();
  leaving = true;
  return true;
});

const stopwatch = new Stopwatch();
stopwatch.start();
document.querySelector("#item")?.addEventListener("submit", () => {
  find("[name=seconds]", HTMLInputElement).value = String(stopwatch.read() / 1000);
});

const otherClass = document.querySelector("#other-class");
if (otherClass instanceof HTMLSelectElement) {
  otherClass.addEventListener("change", () => {
    const button = find("#name-other", HTMLButtonElement);
    button.value = otherClass.value;
    button.disabled = !otherClass.value;
  });
}

const search = document.querySelector("#search");
if (search instanceof HTMLElement) {
  const job = await watchJob(search, search.dataset.search ?? "");
  if (job.state === "done") location.replace("?searched");
}
if (new URLSearchParams(location.search).has("searched")) history.replaceState(null, "", location.pathname);
