/** The prompt above the images and the three large buttons below them. */

import { el, fill, find } from "../dom.js";

/** @type {Record<string, string>} */
const KEY_CAPS = { Escape: "Esc", Enter: "↵" };

/** The buttons stay in the page from one question to the next, and so does the focus. */
export class Bar {
  /** @type {import("./types.js").Choice[]} */
  #choices = [];
  #prompt = find("#prompt");
  #buttons = [0, 1, 2].map((index) =>
    el("button", {
      class: "button",
      type: "button",
      hidden: true,
      onclick: () => this.#choices[index].run(),
    }),
  );

  constructor() {
    fill(find("#choices"), this.#buttons);
  }

  /** @param {import("./types.js").View} view */
  draw(view) {
    const prompt = view.prompt();
    this.#prompt.classList.toggle("visually-hidden", !prompt);
    if (this.#prompt.textContent !== (prompt || "Annotate"))
      this.#prompt.textContent = prompt || "Annotate";
    this.#choices = view.choices();
    this.#buttons.forEach((button, index) => {
      const choice = this.#choices[index];
      button.hidden = !choice;
      if (!choice) return;
      button.disabled = choice.disabled ?? false;
      button.classList.toggle("primary", choice.key === "Enter");
      button.ariaKeyShortcuts = choice.key;
      const cap = el(
        "kbd",
        { class: choice.key.length === 1 && "letter", "aria-hidden": "true" },
        KEY_CAPS[choice.key] ?? choice.key,
      );
      fill(button, el("span", {}, choice.label), cap);
    });
    find("#choices").dataset.count = String(this.#choices.length);
    for (const cap of document.querySelectorAll("kbd.letter"))
      cap.classList.toggle("alt", view.entry?.takes(cap.textContent) ?? false);
  }

  /** @param {string} key */
  press(key) {
    const index = this.#choices.findIndex((choice) => choice.key === key && !choice.disabled);
    if (index < 0) return false;
    // The flash confirms which key was hit without moving anything.
    this.#buttons[index].animate(
      { boxShadow: ["0 0 0 3px var(--accent)", "0 0 0 3px transparent"] },
      300,
    );
    this.#choices[index].run();
    return true;
  }
}
