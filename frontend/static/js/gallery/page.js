/** Keeps the gallery, an image's page and the list of classes current. */

import { keepLive } from "../live.js";

// Labels change with each round, and somebody reading them needs no quicker news. Somebody
// who waits for a search does.
keepLive({ intervalMs: document.querySelector("#searching") ? 2000 : 5000 });
