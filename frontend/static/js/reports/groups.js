/** The dashboard of a project of individuals, which has no chart and only stays up to date. */

import { keepLive } from "../live.js";

keepLive();
