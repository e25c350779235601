/** One image to name: its class, a few that it may be, or some that it is not. */

import { el } from "../dom.js";
import { Picker } from "./picker.js";

/** @typedef {"is" | "oneOf" | "not"} Mode */

const PROMPTS = {
  is: "Which class is this?",
  oneOf: "Which classes could it be?",
  not: "Which classes is it not?",
};

/**
 * @param {import("./types.js").Question} question
 * @param {import("./types.js").Host} host
 * @returns {import("./types.js").View}
 */
export function labelView({ pictures: [picture], suggestions }, host) {
  const { classes, allowNew } = host;
  /** @type {Mode} */
  let mode = "is";
  const suggested = suggestions.flatMap((name) => classes.find((item) => item.name === name) ?? []);
  const picker = new Picker(host, suggested, pick);

  /** @param {string} name */
  function pick(name) {
    if (mode === "is") return host.answer({ classes: [name] }, name);
    if (!picker.selected.delete(name)) picker.selected.add(name);
    picker.reset();
    host.redraw();
  }

  /**
   * @param {Mode} chosen
   * @param {string[]} [names]
   */
  function setMode(chosen, names = []) {
    mode = chosen;
    picker.allowNew = allowNew && mode === "is";
    picker.confirms = mode === "is";
    picker.selected = new Set(names.filter((name) => classes.some((item) => item.name === name)));
    picker.reset();
    host.redraw();
  }

  function mounted() {
    const { undone } = host;
    if (undone && "not_classes" in undone) setMode("not", undone.not_classes);
    if (undone && "classes" in undone && undone.classes.length > 1) setMode("oneOf", undone.classes);
    picker.focusIfNeeded();
  }

  function choices() {
    if (mode === "is") {
      return [
        { label: "One of…", key: "O", run: () => setMode("oneOf"), disabled: classes.length < 3 },
        { label: "Not…", key: "N", run: () => setMode("not"), disabled: classes.length < 2 },
        host.unsure,
      ];
    }
    const names = [...picker.selected];
    const label =
      mode === "not" ? `Not ${names.join(" or ") || "…"}` : `One of ${names.join(", ") || "…"}`;
    const run = () =>
      host.answer(mode === "not" ? { not_classes: names } : { classes: names }, label);
    // Choosing every class says nothing, or rules out everything.
    const disabled = !names.length || names.length === classes.length;
    return [
      { label, key: "Enter", run, disabled },
      { label: "Cancel", key: "Escape", run: () => setMode("is") },
    ];
  }

  return {
    element: el("div", { class: "label" }, picture.frame("The image to name"), picker.element),
    prompt: () => (mode === "is" && suggested[0] ? `Is this ${suggested[0].name}?` : PROMPTS[mode]),
    choices,
    unusable: () => host.answer({ unusable: [picture.id] }, "Unusable"),
    mounted,
    entry: picker,
    // Escape leaves "one of" and "not" before it leaves the search field.
    press: (key) =>
      !(key === "Escape" && mode !== "is" && !picker.field.value) && picker.press(key),
  };
}
