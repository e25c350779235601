/** What the stage shows when there is no question to answer. */

import { el, find } from "../dom.js";

/** @typedef {import("./types.js").View} View */

/**
 * One of the page's `<template id="state-…">` messages.
 * @param {string} state
 * @param {import("./types.js").Choice[]} [choices]
 * @returns {View}
 */
export function messageView(state, choices = []) {
  const { content } = find(`#state-${state}`, HTMLTemplateElement);
  const element = el(
    "div",
    { class: "message", "data-state": state, role: "status" },
    content.cloneNode(true),
  );
  return { element, prompt: () => "", choices: () => choices };
}

/**
 * The message for a request that failed.
 * @param {import("../api.js").ApiError} error
 */
export function stateAfter({ status }) {
  if (status === 401 || status === 403) return "signed_out";
  return status === 404 ? "gone" : "unreachable";
}
