/** The kinds of question that this screen can ask. No other module tells them apart. */

import { gridView } from "./grid.js";
import { labelView } from "./label.js";
import { pairView } from "./pair.js";

/** @type {Map<string, import("./types.js").Kind>} */
export const KINDS = new Map([
  ["pair", { view: pairView, needsClasses: false }],
  ["label", { view: labelView, needsClasses: true }],
  ["grid", { view: gridView, needsClasses: false }],
]);
