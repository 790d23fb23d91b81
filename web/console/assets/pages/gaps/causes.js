// Why a message went unserved, and what would serve it.

import { sentence } from "../../ui/format.js";
import { badge } from "../../ui/layout.js";

/** @type {Record<string, string | undefined>} */
const ADVICE = {
  nothing_fits: "No capability covers this. Draft one if it belongs in your product.",
  disabled: "A capability covers this, but it was disabled. Enable it to serve these users.",
  other_channel: "A capability covers this, but its allowed_channels leave out this channel.",
  behind_flag: "A capability covers this, but the account's settings lack its feature_flag.",
  excluded: "A capability's “Do not use for” clause turned this away. Reword it, or draft another capability.",
  identity_missing: "A capability covers this, but the message lacked an attribute or the token that it is bound to.",
  ranking_incomplete: "The embeddings were not ready, so a capability that fits may not have been offered.",
  ranking_miss:
    "A capability seems to fit, but these words did not rank it among the first offered. Add them to its examples.",
};

/** @param {string} cause */
export const causeBadge = (cause) => badge(cause === "nothing_fits" ? "info" : "warn", sentence(cause));

/** @param {string} cause */
export const adviceFor = (cause) => ADVICE[cause];
