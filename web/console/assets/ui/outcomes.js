// How each outcome of a turn is named and coloured.

import { sentence } from "./format.js";
import { badge } from "./layout.js";

/** @type {Record<string, import("./layout.js").Tone>} */
const TONES = {
  answered: "good",
  interaction: "info",
  empty: "plain",
  clarification: "info",
  reply: "plain",
  handoff: "info",
  unresolved: "warn",
  failed: "bad",
};

/** In the order in which charts stack them. */
export const OUTCOMES = Object.keys(TONES);

/** @param {string} outcome */
export const outcomeBadge = (outcome) => badge(TONES[outcome] ?? "plain", sentence(outcome));

/** @param {string | null | undefined} rating */
export const ratingBadge = (rating) => rating && badge(rating === "up" ? "good" : "bad", `Rated ${rating}`);
