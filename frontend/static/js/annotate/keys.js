/** Decides whether a key is text or a command, and names commands alike on every keyboard layout. */

/** @typedef {import("./types.js").TextEntry} TextEntry */

/** Keys that go on moving while held; any other acts once for each press. */
const REPEATING = new Set(["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"]);
const COMPOSING = new Set(["Dead", "Process"]);
const EDITING = new Set(["Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End"]);
/** Longer than the gap between two letters of a name. */
const PAUSE_MS = 1000;

let ignoringUntil = 0;

/** The question went away in the middle of a name, whose other letters are not about the next. */
export function ignoreRestOfName() {
  ignoringUntil = performance.now() + PAUSE_MS;
}

/**
 * The view decides what is text, and not the focus, which any click or dialog can take away.
 * @param {(key: string, event: KeyboardEvent) => boolean} press Returns whether it used the key.
 * @param {() => TextEntry | undefined} [currentEntry]
 */
export function listenForKeys(press, currentEntry) {
  addEventListener("keydown", (event) => {
    if (event.isComposing || document.querySelector("dialog[open]")) return;
    if (event.timeStamp < ignoringUntil && (isCharacter(event) || event.key === "Enter")) {
      ignoringUntil = event.key === "Enter" ? 0 : event.timeStamp + PAUSE_MS;
      return event.preventDefault();
    }
    const entry = currentEntry?.();
    if (entry && isText(event, entry)) {
      // A letter held since the last question must not spill into the search.
      if (event.repeat && !entry.field.value) event.preventDefault();
      else entry.field.focus();
      return;
    }
    const key = name(event);
    if (event.repeat && !REPEATING.has(event.key)) {
      // A held Enter would click a focused button again.
      if ((key || event.key === "Enter") && event.key !== "Tab") event.preventDefault();
    } else if (key && press(key, event)) event.preventDefault();
  });
}

/**
 * @param {KeyboardEvent} event
 * @param {TextEntry} entry
 */
function isText(event, entry) {
  const { key } = event;
  if (event.ctrlKey && event.altKey) return isCharacter(event); // AltGr, on Windows.
  if (event.ctrlKey || event.metaKey)
    return isUndo(event) ? entry.field.value !== "" : letter(event) === "V";
  // A Mac's Option key types ç and ñ, which within a name are not commands.
  if (event.altKey) return entry.spelling && !/^[a-z]$/i.test(key);
  if (EDITING.has(key)) return entry.field.value !== "";
  if (COMPOSING.has(key)) return entry.takesLetters;
  if (!isCharacter(event) || (key === " " && onControl(event))) return false;
  return entry.takes(key) || (event.shiftKey && /\p{L}/u.test(key));
}

/** @param {KeyboardEvent} event */
function name(event) {
  if (event.ctrlKey || event.metaKey) return isUndo(event) ? "U" : null;
  if (event.altKey) return letter(event);
  if (event.key === "Enter" && onControl(event)) return null;
  if (event.key === "?" || event.key === "/") return event.key;
  return digit(event) ?? letter(event) ?? event.key;
}

/** @param {KeyboardEvent} event */
function isCharacter({ key }) {
  return [...key].length === 1;
}

/** @param {KeyboardEvent} event */
function onControl({ target }) {
  return target instanceof Element && target.closest("button, a") !== null;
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
