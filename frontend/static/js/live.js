/** Keeps a server-rendered page current, by fetching it again and swapping its `data-live` parts. */

import { find } from "./dom.js";
import { poll, sleep } from "./poll.js";

const TIMEOUT_MS = 30_000;

/** @param {{intervalMs?: number, onChange?: () => void}} [options] `onChange` follows a replacement. */
export async function keepLive({ intervalMs = 2000, onChange } = {}) {
  const stale = find("#stale");
  const shown = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));

  const refresh = async () => {
    const page = await fetchPage();
    stale.hidden = true;
    let changed = false;
    for (const [id, html] of shown) {
      const [part, fresh] = [find(`#${id}`), page.getElementById(id)];
      if (!fresh || fresh.innerHTML === html || inUse(part)) continue;
      shown.set(id, fresh.innerHTML);
      replace(part, fresh);
      changed = true;
    }
    if (changed) onChange?.();
  };

  await sleep(intervalMs);
  poll(refresh, intervalMs, () => {
    stale.textContent = "The server is not answering, so this page may be out of date. Trying again…";
    stale.hidden = false;
  });
}

async function fetchPage() {
  const response = await fetch(location.href, { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) });
  // Signed out, or no longer allowed here: the server's own page says what to do.
  if (response.redirected || [403, 404].includes(response.status)) location.reload();
  // A 400 is a page too: a filter on a class that has just been merged says so.
  if (!response.ok && response.status !== 400) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * Replacing it would take away the keyboard's place, a selection, typing, or a click under way.
 * @param {HTMLElement} part
 */
function inUse(part) {
  const selection = getSelection();
  const selected = selection && !selection.isCollapsed && part.contains(selection.anchorNode);
  const held = part.querySelector(":focus-visible, :active, select:focus") !== null;
  return selected || held || [...part.querySelectorAll("input, select")].some(isEdited);
}

/** @param {Element} field */
function isEdited(field) {
  if (field instanceof HTMLSelectElement)
    return field.selectedIndex !== Math.max(0, [...field.options].findIndex((each) => each.defaultSelected));
  if (!(field instanceof HTMLInputElement)) return false;
  return field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

/**
 * @param {HTMLElement} part
 * @param {HTMLElement} fresh
 */
function replace(part, fresh) {
  const scrolled = [...part.querySelectorAll(".table-wrap")].map((box) => [box.scrollLeft, box.scrollTop]);
  // A new element would blink while its image is decoded again.
  const loaded = new Map([...part.querySelectorAll("img")].map((image) => [image.outerHTML, image]));
  for (const image of fresh.querySelectorAll("img")) {
    image.replaceWith(loaded.get(image.outerHTML) ?? image);
    loaded.delete(image.outerHTML);
  }
  part.replaceChildren(...fresh.childNodes);
  part.querySelectorAll(".table-wrap").forEach((box, index) => {
    const [left, top] = scrolled[index] ?? [0, 0];
    box.scrollTo(left, top);
  });
}
