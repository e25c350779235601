/** The map page while there is nothing to map: it reloads once there is. */

import { get } from "../api.js";
import { find } from "../dom.js";
import { poll } from "../poll.js";

const INTERVAL_MS = 3000;

poll(async () => {
  const { total, drawing } = await get(find("#no-map").dataset.source ?? "");
  if (total || drawing) location.reload();
}, INTERVAL_MS);
