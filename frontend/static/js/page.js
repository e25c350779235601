/** What every page can do with attributes alone. */

import { find } from "./dom.js";
import { watchJob } from "./job.js";

/** After this long with no new page, a second press is meant. */
const SEND_AGAIN_MS = 10_000;

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  closeMenus(event.target);
  const control = event.target.closest("[data-open], [data-close], [data-copy]");
  if (!(control instanceof HTMLElement)) return;
  const { open, close, copy } = control.dataset;
  if (open) find(open, HTMLDialogElement).showModal();
  if (close !== undefined) control.closest("dialog")?.close();
  if (copy) copyText(find(copy), control);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeMenus(null);
});

document.addEventListener("submit", (event) => {
  const question =
    event.submitter?.dataset.confirm ?? /** @type {HTMLElement} */ (event.target).dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A double click would send a form twice. This listener comes last, after any that calls it off.
let sent = { form: /** @type {EventTarget | null} */ (null), at: 0 };
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement)) return;
  if (form.getAttribute("method") !== "post") return;
  if (form === sent.form && event.timeStamp - sent.at < SEND_AGAIN_MS) event.preventDefault();
  else sent = { form, at: event.timeStamp };
});
addEventListener("pageshow", (event) => event.persisted && (sent.form = null));

// So that a reload fetches the page, and does not send the form that led to it.
if ("posted" in document.body.dataset) history.replaceState(history.state, "", location.href);

for (const container of document.querySelectorAll("[data-job]")) {
  if (!(container instanceof HTMLElement) || !container.dataset.job) continue;
  watchJob(container, container.dataset.job).then((job) => {
    if (job.state === "done" && "reload" in container.dataset) location.reload();
  });
}

// On a phone the tabs scroll sideways, and the current one may start out of sight.
const currentTab = document.querySelector(".tabs [aria-current]");
if (currentTab instanceof HTMLElement && currentTab.parentElement) {
  currentTab.parentElement.scrollLeft =
    currentTab.offsetLeft + (currentTab.offsetWidth - innerWidth) / 2;
}

/** @param {Element | null} clicked */
function closeMenus(clicked) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(clicked)) menu.removeAttribute("open");
  }
}

/**
 * @param {HTMLElement} source
 * @param {HTMLElement} button
 */
async function copyText(source, button) {
  const isField = source instanceof HTMLInputElement;
  if (isField) source.select();
  else getSelection()?.selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(isField ? source.value : (source.textContent ?? "").trim());
  } catch {
    // Over plain HTTP on a lab's network, browsers offer no clipboard object.
    if (!document.execCommand("copy")) return;
  }
  button.textContent = "Copied";
}
