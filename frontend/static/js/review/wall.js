/** A wall of one class: marking the odd ones out by pointer or keys, and the time that it took. */

import { listenForKeys } from "../annotate/keys.js";
import { Stopwatch } from "../annotate/stopwatch.js";
import { counted, el, fill, find } from "../dom.js";

const tiles = [...document.querySelectorAll("[data-image]")].filter((each) => each instanceof HTMLElement);
const dialog = find("#enlarged", HTMLDialogElement);
const stopwatch = new Stopwatch();
let place = 0;
let ready = false;
let leaving = false;
let seenToEnd = false;
let enlargedAt = 0;
let enlargedMs = 0;

// A page that comes back from the history shows a wall that may have been answered.
addEventListener("pageshow", (event) => event.persisted && location.reload());

for (const button of document.querySelectorAll("[data-enlarge]")) {
  button.addEventListener("click", () => {
    find("img", HTMLImageElement, dialog).src = button.getAttribute("data-enlarge") ?? "";
    dialog.showModal();
    enlargedAt = performance.now();
  });
}
// The stopwatch rests behind a dialog, but a closer look is work.
dialog.addEventListener("close", () => (enlargedMs += Math.min(performance.now() - enlargedAt, 30_000)));
dialog.addEventListener("click", () => dialog.close());

listenForKeys((key) => {
  if (tiles.length && actOnTile(key)) return true;
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!(control instanceof HTMLElement)) return false;
  // Nothing is confirmed unseen: the first Enter on a tall wall only shows the rest.
  if (key === "Enter" && !seenToEnd) control.scrollIntoView({ block: "end", behavior: "smooth" });
  else if (!leaving) control.click();
  return true;
});
document.addEventListener("submit", (event) => {
  if (dialog.open) return;
  if (leaving) event.preventDefault();
  leaving = true;
});

if (tiles.length) await start();

async function start() {
  tiles.forEach((tile, index) =>
    tile.addEventListener("click", () => {
      moveTo(index);
      toggle(tile);
    }),
  );
  const last = tiles[tiles.length - 1];
  new IntersectionObserver((entries) => (seenToEnd ||= entries.some((each) => each.intersectionRatio >= 0.5)), { threshold: 0.5 }).observe(last);
  find("#wall").addEventListener("submit", fillForm);
  tiles[0].focus({ preventScroll: true });
  await Promise.all(tiles.map(load));
  ready = true;
  stopwatch.start();
  showCount();
}

/** @param {HTMLElement} tile */
async function load(tile) {
  try {
    await find("img", HTMLImageElement, tile).decode();
  } catch {
    tile.ariaDisabled = "true";
    tile.ariaChecked = "false";
    find("#missing").hidden = false;
  }
}

/** @param {string} key */
function actOnTile(key) {
  const columns = getComputedStyle(find("#wall")).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key];
  if (step) moveTo(tiles[place + step] ? place + step : place);
  else if (key === " " && document.activeElement === tiles[place]) toggle(tiles[place]);
  else if (key === "Z") find("button", HTMLButtonElement, tiles[place].parentElement ?? document).click();
  else return false;
  return true;
}

/** @param {number} index */
function moveTo(index) {
  tiles[place].tabIndex = -1;
  place = index;
  tiles[place].tabIndex = 0;
  tiles[place].focus();
}

/** @param {HTMLElement} tile */
function toggle(tile) {
  if (!tile.ariaDisabled) tile.ariaChecked = String(tile.ariaChecked !== "true");
  if (ready) showCount();
}

function verdict() {
  const shown = tiles.filter((tile) => !tile.ariaDisabled);
  return { shown, odd: shown.filter((tile) => tile.ariaChecked === "true") };
}

function showCount() {
  const { shown, odd } = verdict();
  const words = odd.length
    ? `Confirm ${shown.length - odd.length}, with ${counted(odd.length, "odd one")} out`
    : `Confirm ${counted(shown.length, "image")}`;
  fill(find("#confirm span"), words);
  find("#confirm", HTMLButtonElement).disabled = !shown.length;
}

function fillForm() {
  /** @type {(name: string, value: string | number | undefined) => HTMLElement} */
  const field = (name, value) => el("input", { type: "hidden", name, value });
  const images = Object.entries(verdict()).flatMap(([name, some]) => some.map((tile) => field(name, tile.dataset.image)));
  find("#wall").append(...images, field("seconds", Math.round(stopwatch.read() + enlargedMs) / 1000));
}
