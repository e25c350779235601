/** The webhooks' page follows their deliveries. */

import { keepLive } from "./live.js";

keepLive();
