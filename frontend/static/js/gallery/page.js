/** Keeps the gallery, an image's page and the list of classes current. */

import { keepLive } from "../live.js";

// Labels change with each round, and somebody reading them needs no quicker news.
keepLive({ intervalMs: 5000 });
