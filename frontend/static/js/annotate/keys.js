/** Turns key events into key names, the same on every keyboard layout. */

/** Keys that go on moving while held; any other acts once for each press. */
const REPEATING = new Set(["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"]);
const IN_TEXT = new Set(["Enter", "Escape", "ArrowUp", "ArrowDown"]);

/**
 * @param {(key: string, event: KeyboardEvent) => boolean} press Returns whether it used the key.
 */
export function listenForKeys(press) {
  addEventListener("keydown", (event) => {
    if (event.isComposing || document.querySelector("dialog[open]")) return;
    const typing = event.target instanceof HTMLInputElement ? event.target : null;
    const key = typing ? nameWhileTyping(event, typing) : name(event);
    if (event.repeat && !REPEATING.has(event.key)) {
      // A held Enter would click a focused button again, and a held letter spill into the search.
      if (
        key ||
        ["Enter", " "].includes(event.key) ||
        (typing?.value === "" && event.key.length === 1)
      ) {
        if (event.key !== "Tab") event.preventDefault();
      }
      return;
    }
    if (key && press(key, event)) event.preventDefault();
  });
}

/** @param {KeyboardEvent} event */
function name(event) {
  if (event.ctrlKey || event.metaKey) return isUndo(event) ? "U" : null;
  if (event.altKey) return letter(event);
  const onControl = event.target instanceof Element && event.target.closest("button, a");
  if (onControl && event.key === "Enter") return null;
  if (event.key === "?" || event.key === "/") return event.key;
  return digit(event) ?? letter(event) ?? event.key;
}

/**
 * In a text field letters are text, so commands take Alt.
 * @param {KeyboardEvent} event
 * @param {HTMLInputElement} field
 */
function nameWhileTyping(event, field) {
  if (event.ctrlKey || event.metaKey) return isUndo(event) && !field.value ? "U" : null;
  if (event.altKey) return letter(event);
  if (IN_TEXT.has(event.key)) return event.key;
  return !field.value && /^[\d?/]$/.test(event.key) ? event.key : null;
}

/** @param {KeyboardEvent} event */
function isUndo(event) {
  return letter(event) === "Z" && !event.shiftKey && !event.altKey;
}

/**
 * The letter typed or, on a non-Latin layout and with a Mac's Option key, the one in that place.
 * @param {KeyboardEvent} event
 */
function letter({ key, code }) {
  return /^[a-z]$/i.test(key) ? key.toUpperCase() : (/^Key([A-Z])$/.exec(code)?.[1] ?? null);
}

/**
 * French keyboards need Shift for digits, so the place counts too.
 * @param {KeyboardEvent} event
 */
function digit({ key, code }) {
  return /^\d$/.test(key) ? key : (/^Digit(\d)$/.exec(code)?.[1] ?? null);
}
