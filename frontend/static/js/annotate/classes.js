/** Finding a class by number key or by part of its name. */

/** @typedef {import("./server.js").ImageClass} ImageClass */

const DIGITS = [..."1234567890"];

/** Number keys in list order, which then stay put. A class named "7" is always on key 7. */
export class NumberKeys {
  /** @type {Map<string, ImageClass>} */
  #places = new Map();

  /**
   * @param {ImageClass[]} classes
   * @returns {Map<string, ImageClass>}
   */
  assign(classes) {
    const places = new Map(
      classes.filter(({ name }) => DIGITS.includes(name)).map((item) => [item.name, item]),
    );
    const others = new Set(classes.filter(({ name }) => !places.has(name)));
    // A gap stays a gap, or a practised finger would name another class.
    let firstFree = 0;
    for (const [digit, was] of this.#places) {
      const now =
        classes.find(({ id }) => id && id === was.id) ??
        classes.find(({ name }) => name === was.name);
      if (!now || places.has(digit) || !others.delete(now)) continue;
      places.set(digit, now);
      firstFree = Math.max(firstFree, DIGITS.indexOf(digit) + 1);
    }
    const waiting = [...others];
    DIGITS.slice(firstFree)
      .filter((digit) => !places.has(digit))
      .forEach((digit, index) => waiting[index] && places.set(digit, waiting[index]));
    this.#places = places;

    // With classes such as "101" and "50 cent", digits are needed for typing.
    const numeric = classes.filter(({ name }) => /^\d/.test(name));
    if (numeric.length && classes.length > DIGITS.length) return new Map();
    const typed = numeric.filter(({ name }) => name.length > 1).map(({ name }) => name[0]);
    return new Map([...places].filter(([digit]) => !typed.includes(digit)));
  }
}

/**
 * Whether some word of a name starts with this letter.
 * @param {ImageClass[]} classes
 * @param {string} letter
 */
export function startsAWord(classes, letter) {
  const folded = fold(letter);
  return /\p{L}/u.test(folded) && classes.some(({ name }) => ` ${fold(name)}`.includes(` ${folded}`));
}

/**
 * How the text fits a name that it found: "apple" is `whole` for Apple, `words` for Apple pie,
 * `start` for Applesauce and `inside` for Pineapple.
 * @param {string} name
 * @param {string} text
 */
export function fit(name, text) {
  const [words, typed] = [name, text].map((each) => fold(each).split(" "));
  if (typed.every((part) => words.includes(part)))
    return typed.length === words.length ? "whole" : "words";
  return typed.every((part) => words.some((word) => word.startsWith(part))) ? "start" : "inside";
}

/**
 * Classes whose names hold every word typed: the exact name first, then prefixes, then the rest.
 * @param {ImageClass[]} classes
 * @param {string} text
 */
export function search(classes, text) {
  const query = fold(text);
  if (!query)
    return text.trim() ? classes.filter(({ name }) => name.includes(text.trim())) : classes;
  const words = query.split(" ");
  return classes
    .map((item) => ({ item, name: fold(item.name) }))
    .filter(({ name }) => words.every((word) => name.includes(word)))
    .map(({ item, name }) => ({ item, rank: item.name === text.trim() ? -1 : rank(name, query) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

/** @type {(name: string, query: string) => number} */
function rank(name, query) {
  if (name === query) return 0;
  if (name.startsWith(query)) return 1;
  if (name.includes(` ${query}`)) return 2;
  return fit(name, query) === "inside" ? 4 : 3;
}

/**
 * Without case, accents or separators, so that "creme f" finds "Crème-Fraîche".
 * @param {string} text
 */
function fold(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replace(/[\s_/-]+/g, " ")
    .trim();
}
