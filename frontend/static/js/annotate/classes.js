/** Finding a class by number key or by part of its name. */

/** @typedef {import("./server.js").ImageClass} ImageClass */

const DIGITS = [..."1234567890"];

/**
 * Number keys in list order, except that a class named "7" is always on key 7.
 * @param {ImageClass[]} classes
 * @returns {Map<string, ImageClass>}
 */
export function numberKeys(classes) {
  // With classes such as "101" and "102", digits are needed for typing.
  if (classes.length > DIGITS.length && classes.some(({ name }) => /^\d/.test(name)))
    return new Map();
  const keys = new Map(
    classes.filter(({ name }) => DIGITS.includes(name)).map((item) => [item.name, item]),
  );
  const others = classes.filter(({ name }) => !keys.has(name));
  DIGITS.filter((digit) => !keys.has(digit)).forEach(
    (digit, index) => others[index] && keys.set(digit, others[index]),
  );
  return keys;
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
  return name.includes(` ${query}`) ? 2 : 3;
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
