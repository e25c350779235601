/** The suggested classes, and the searchable list of all, beside an image to name. */

import { el, fill } from "../dom.js";
import { fit, search, startsAWord } from "./classes.js";

/** @typedef {import("./server.js").ImageClass} ImageClass */

/** Rows are added as the last one nears the view, so 500 classes paint as quickly as 20. */
const ROWS_AT_A_TIME = 24;

/**
 * Kept from one question to the next, ready to paint. A class can be in both places at once.
 * @type {Record<"suggestion" | "class", WeakMap<ImageClass, HTMLElement>>}
 */
const thumbnails = { suggestion: new WeakMap(), class: new WeakMap() };

export class Picker {
  /** @type {Set<string>} The names shown as selected. */
  selected = new Set();
  /** Whether Enter picks the first suggestion, until something is typed. */
  confirms = true;
  /** A name is under way, or has been announced by `/` or a click, so digits are text too. */
  spelling = false;
  /** @type {ImageClass[]} */
  #matches = [];
  /** The row that Enter picks, counting the suggestions first, or -1. */
  #active = -1;

  /**
   * @param {import("./types.js").Host} host
   * @param {ImageClass[]} suggested
   * @param {(name: string) => void} pick
   */
  constructor({ classes, keys, allowNew, redraw }, suggested, pick) {
    this.classes = classes;
    this.keys = keys;
    this.suggested = suggested;
    this.allowNew = allowNew;
    this.pick = pick;
    this.redraw = redraw;
    /** Typing starts at once where number keys cannot give every answer. */
    this.alwaysTyping = allowNew || keys.size < classes.length;
    this.field = el("input", {
      type: "text",
      role: "combobox",
      "aria-label": "Class",
      "aria-controls": "suggestions classes",
      "aria-expanded": "true",
      placeholder: allowNew
        ? classes.length
          ? "Find or add a class"
          : "Name the first class"
        : "Find a class",
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      maxlength: 200,
      onfocus: () => this.alwaysTyping || this.#spell(true),
      onpointerdown: () => this.#spell(true),
      oninput: () => {
        this.#spell(true);
        this.#filter();
      },
    });
    this.list = el("div", { id: "classes", role: "listbox", "aria-label": "Classes" });
    this.lastRow = new IntersectionObserver(
      (entries) => {
        if (entries.at(-1)?.isIntersecting)
          this.#extend(this.list.children.length + ROWS_AT_A_TIME);
      },
      { root: this.list, rootMargin: "200px" },
    );
    // Its place is kept when there are none, so that the search and the list never move.
    this.strip = suggested.length
      ? el("div", { id: "suggestions", role: "listbox", "aria-label": "Suggested classes" })
      : el("p", { id: "suggestions", class: "muted small" }, "No suggestion for this image");
    this.strip.append(...suggested.map((item, index) => this.#row(item, index, "suggestion")));
    this.hint = el("p", { class: "muted small", role: "status" });
    this.element = el(
      "div",
      { class: "picker" },
      this.strip,
      el("div", { class: "search" }, this.field, el("kbd", {}, "/")),
      this.hint,
      this.list,
    );
    this.#filter();
  }

  get takesLetters() {
    return this.alwaysTyping || this.spelling;
  }

  /** @param {string} character */
  takes(character) {
    if (this.spelling) return character !== "/" || this.field.value !== "";
    if ("/?".includes(character) || this.keys.has(character)) return false;
    return this.alwaysTyping || startsAWord(this.classes, character);
  }

  /** Put the caret where letters will go. No phone keyboard pops up. */
  focusIfNeeded() {
    if (this.takesLetters && !matchMedia("(pointer: coarse)").matches) this.field.focus();
  }

  /** @param {boolean} spelling */
  #spell(spelling) {
    if (this.spelling === spelling) return;
    this.spelling = spelling;
    this.element.classList.toggle("spelling", spelling);
    this.redraw();
  }

  /** Empty the search, and show the selection. */
  reset() {
    this.#spell(false);
    if (!this.alwaysTyping) this.field.blur();
    if (this.field.value) {
      this.field.value = "";
      this.#filter();
    }
    this.#highlight(this.#resting);
  }

  get #resting() {
    return this.confirms && this.suggested.length ? 0 : -1;
  }

  /** @param {string} key */
  press(key) {
    const choices = [...this.suggested, ...this.#matches];
    // Once something is typed, the arrows keep to what it found.
    const first = this.field.value.trim() ? this.suggested.length : 0;
    const numbered = this.spelling ? undefined : this.keys.get(key);
    if (numbered) this.pick(numbered.name);
    else if (key === "Enter" && this.#active >= 0) this.pick(choices[this.#active].name);
    else if (key === "ArrowDown") {
      const next = Math.max(this.#active + 1, first);
      if (next < choices.length) this.#highlight(next);
    } else if (key === "ArrowUp") this.#highlight(this.#active > first ? this.#active - 1 : -1);
    else if (key === "/") {
      this.#spell(true);
      this.field.focus();
    } else if (key === "Escape" && this.spelling) this.reset();
    // With a name half chosen, Enter must not send the selection without it.
    else return key === "Enter" && this.field.value !== "";
    return true;
  }

  #filter() {
    const text = this.field.value.trim().replace(/\s+/g, " ");
    const exists = this.classes.some(({ name }) => name.toLowerCase() === text.toLowerCase());
    const fresh = this.allowNew && text && !exists ? [{ name: text, example_url: null }] : [];
    const found = search(this.classes, text);
    const best = text && found.length ? fit(found[0].name, text) : "inside";
    // Enter takes only what the text plainly means. Is "Apple" new, or short for Apple pie?
    const plain = fresh.length ? best !== "words" : best !== "inside";
    this.#matches = found.toSpliced(best === "inside" ? 0 : 1, 0, ...fresh);
    if (!this.#matches.length) this.hint.textContent = this.#whyEmpty(text);
    else this.hint.textContent = text && !plain ? "Choose with ↓ and Enter, or a click." : "";
    this.list.hidden = !this.#matches.length;
    this.field.ariaExpanded = String(!this.list.hidden);
    fill(this.list);
    this.#extend(ROWS_AT_A_TIME);
    if (text) this.#highlight(plain ? this.suggested.length : -1);
    else this.#highlight(this.#resting);
  }

  /** @param {string} text */
  #whyEmpty(text) {
    if (text) return "No class has that name, and this project takes no new ones.";
    return this.allowNew
      ? "There are no classes yet. Type a name for this image's class."
      : "This project has no classes yet.";
  }

  /** @param {number} count */
  #extend(count) {
    const start = this.list.children.length;
    if (start >= Math.min(count, this.#matches.length)) return;
    this.list.append(
      ...this.#matches
        .slice(start, count)
        .map((item, offset) => this.#row(item, start + offset, "class")),
    );
    this.lastRow.disconnect();
    this.lastRow.observe(this.list.children[this.list.children.length - 1]);
  }

  /**
   * @param {ImageClass} item
   * @param {number} index
   * @param {keyof typeof thumbnails} place
   */
  #row(item, index, place) {
    const isNew = !this.classes.includes(item);
    const key = [...this.keys].find(([, keyed]) => keyed === item)?.[0];
    return el(
      "div",
      {
        id: `${place}-${index}`,
        role: "option",
        title: place === "suggestion" && item.name, // A long name is cut short there.
        "aria-selected": String(this.selected.has(item.name)),
        onclick: () => this.pick(item.name),
      },
      item.example_url
        ? thumbnail(item, thumbnails[place])
        : el("span", { class: "example", "aria-hidden": "true" }, isNew && "+"),
      el("span", { class: "name" }, isNew ? `New class “${item.name}”` : item.name),
      key && el("kbd", { class: "digit", "aria-hidden": "true" }, key),
      el("kbd", { class: "enter", "aria-hidden": "true" }, "↵"),
    );
  }

  /** @param {number} active */
  #highlight(active) {
    this.#active = active;
    this.#extend(active + 1 - this.suggested.length);
    const choices = [...this.suggested, ...this.#matches];
    const rows = [...this.strip.children, ...this.list.children];
    rows.forEach((row, index) => {
      row.classList.toggle("active", index === active);
      row.ariaSelected = String(this.selected.has(choices[index].name));
    });
    if (active < 0) return this.field.removeAttribute("aria-activedescendant");
    this.field.setAttribute("aria-activedescendant", rows[active].id);
    rows[active].scrollIntoView({ block: "nearest" });
  }
}

/**
 * @param {ImageClass} item
 * @param {WeakMap<ImageClass, HTMLElement>} kept
 */
function thumbnail(item, kept) {
  const image =
    kept.get(item) ??
    el("img", {
      class: "example",
      src: item.example_url,
      alt: "",
      loading: "lazy",
      onerror: () => kept.delete(item),
    });
  kept.set(item, image);
  return image;
}
