/** Keeps a server-rendered page current, by fetching it again and swapping its `data-live` parts. */

import { find } from "../dom.js";
import { poll, sleep } from "../poll.js";

const INTERVAL_MS = 2000;
const TIMEOUT_MS = 30_000;

/** @param {() => void} [onChange] Called after any part was replaced. */
export async function keepLive(onChange) {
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

  await sleep(INTERVAL_MS);
  poll(refresh, INTERVAL_MS, () => {
    stale.textContent = "The server is not answering, so these figures may be out of date. Trying again…";
    stale.hidden = false;
  });
}

async function fetchPage() {
  const response = await fetch(location.href, { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) });
  // Signed out, or no longer allowed here: the server's own page says what to do.
  if (response.redirected || [403, 404].includes(response.status)) location.reload();
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * Replacing it would take away the keyboard's place, a selection, or a click under way.
 * @param {HTMLElement} part
 */
function inUse(part) {
  const selection = getSelection();
  const selected = selection && !selection.isCollapsed && part.contains(selection.anchorNode);
  return selected || part.querySelector(":focus-visible, :active") !== null;
}

/**
 * @param {HTMLElement} part
 * @param {HTMLElement} fresh
 */
function replace(part, fresh) {
  const scrolled = [...part.querySelectorAll(".table-wrap")].map((box) => [box.scrollLeft, box.scrollTop]);
  part.replaceChildren(...fresh.childNodes);
  part.querySelectorAll(".table-wrap").forEach((box, index) => {
    const [left, top] = scrolled[index] ?? [0, 0];
    box.scrollTo(left, top);
  });
}
