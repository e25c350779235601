/** One reference and up to nine candidates: which are the same class? */

import { counted, el } from "../dom.js";
import { SORT } from "./picture.js";

/**
 * @param {import("./types.js").Question} question
 * @param {import("./types.js").Host} host
 * @returns {import("./types.js").View}
 */
export function gridView({ pictures }, host) {
  const { undone } = host;
  /** @param {number[]} ids */
  const positions = (ids) =>
    new Set(pictures.flatMap(({ id }, position) => (ids.includes(id) ? position : [])));
  const matches = positions(undone && "matches" in undone ? undone.matches : []);
  // Only here can position 0, the reference, be chosen.
  const unusable = positions(undone && "unusable" in undone ? undone.unusable : []);
  let marking = unusable.size > 0;
  let chosen = marking ? unusable : matches;

  const tiles = pictures.map((picture, position) => {
    const tag = el("span", { class: "tag", "aria-hidden": "true" }, position || "Reference");
    const frame = picture.frame(position ? `Image ${position}` : "Reference", tag);
    return el("button", { class: "tile", type: "button", onclick: () => toggle(position) }, frame);
  });
  const candidates = el(
    "div",
    { class: "candidates", "data-count": tiles.length - 1 },
    tiles.slice(1),
  );
  const element = el("div", { class: "grid" }, tiles[0], candidates);

  function draw() {
    element.classList.toggle("marking", marking);
    tiles.forEach((tile, position) => (tile.ariaPressed = String(chosen.has(position))));
    tiles[0].disabled = !marking;
    tiles[0].querySelector(".tag")?.replaceChildren(marking ? "0 · Reference" : "Reference");
    host.redraw();
  }

  /** @param {number} position */
  function toggle(position) {
    if (position >= tiles.length || (position === 0 && !marking)) return;
    if (!chosen.delete(position)) chosen.add(position);
    draw();
  }

  function toggleMarking() {
    marking = !marking;
    unusable.clear();
    chosen = marking ? unusable : matches;
    draw();
  }

  function choices() {
    const ids = pictures.filter((_, position) => chosen.has(position)).map(({ id }) => id);
    if (marking) {
      const run = () => host.answer({ unusable: ids }, "Unusable");
      const label = `Mark ${counted(ids.length, "image")} unusable`;
      return [
        { label, key: "Enter", run, disabled: !ids.length },
        { label: "Cancel", key: "Escape", run: toggleMarking },
      ];
    }
    const label = ids.length
      ? `${ids.length} ${ids.length === 1 ? "is" : "are"} the same`
      : "None is the same";
    return [{ label, key: "Enter", run: () => host.answer({ matches: ids }, label) }, host.unsure];
  }

  return {
    element,
    prompt: () => (marking ? "Which are empty or unusable?" : `Which are the same ${SORT}?`),
    choices,
    unusable: toggleMarking,
    mounted: draw,
    press(key) {
      if (!/^\d$/.test(key)) return false;
      toggle(Number(key));
      return true;
    },
  };
}
