/** Starts the annotation screen, and binds the commands that every kind of question shares. */

import { find } from "../dom.js";
import { poll } from "../poll.js";
import { toggleContext } from "./context.js";
import { listenForKeys } from "./keys.js";
import { followGoal } from "./progress.js";
import { Screen } from "./screen.js";
import { Server } from "./server.js";

const { slug = "", user = "", created = "" } = document.querySelector("main")?.dataset ?? {};
// The creation time tells this project from an earlier one of the same name at the same address.
const screen = new Screen(new Server(slug, user), `samekind:${user}:${slug}:${created}:`);
const { stage, outbox } = screen;

/** @type {Record<string, () => void>} */
const commands = {
  U: () => screen.undo(),
  K: () => screen.answer({ skip: true }, "Skipped"),
  X: () => stage.view?.unusable?.(),
  Z: () => stage.zoom.toggle(),
  W: () => toggleContext(stage.element),
  P: () => stage.element.classList.toggle("pixelated"),
  I: () => openGuide("#instructions"),
  "?": () => openGuide("#keys"),
};

/** @param {string} selector */
function openGuide(selector) {
  // After a click on Close, Chromium would give the field its focus back, but not its caret.
  stage.view?.entry?.field.blur();
  find(selector, HTMLDialogElement).showModal();
}

for (const [key, run] of Object.entries(commands)) {
  document
    .querySelectorAll(`button[aria-keyshortcuts="${key}"]`)
    .forEach((button) => button.addEventListener("click", run));
}

listenForKeys(
  (key, event) => {
    // A key pressed before the images appeared cannot be about them. Undo is about the last ones.
    if (key !== "U" && !stage.saw(event)) return key.length === 1;
    if (stage.press(key)) return true;
    commands[key]?.();
    return key in commands;
  },
  () => stage.view?.entry,
);

addEventListener("beforeunload", (event) => {
  if (outbox.size && !outbox.durable) event.preventDefault();
});

// A closing dialog hands the focus back to its button, where the next Enter would open it again.
document.addEventListener(
  "close",
  () => {
    document.activeElement?.closest("button")?.blur();
    stage.view?.entry?.focusIfNeeded();
  },
  { capture: true },
);
stage.element.addEventListener("click", () => stage.view?.entry?.focusIfNeeded());

followGoal(slug);

// Answers left from an earlier visit go first, so that the lease does not count them as open.
await outbox.flush();
poll(() => screen.tick(), 2000);
