// Telling the user what happened.

import { Problem } from "../api/client.js";
import { fill, h } from "./dom.js";
import { sentence } from "./format.js";
import { icon } from "./icons.js";
import { code } from "./layout.js";

/** @typedef {import("./dom.js").Child} Child */

const TOAST_MS = 5000;

/** @type {Record<string, string | undefined>} */
const TITLES = {
  unreachable: "Forgium did not answer",
  unavailable: "Forgium is unavailable",
  unauthorized: "The key was not accepted",
  forbidden: "Not allowed",
  rate_limited: "Too many requests",
};

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * @param {string} text
 * @param {"good" | "info"} [tone]
 */
export function toast(text, tone = "good") {
  const element = h("div", { class: "toast" }, icon(tone), text);
  fill(toasts, element);
  setTimeout(() => element.remove(), TOAST_MS);
}

/**
 * @param {"good" | "bad" | "warn" | "info"} tone
 * @param {string} title
 * @param {...Child} content
 */
export function notice(tone, title, ...content) {
  const role = { good: "status", bad: "alert", warn: "alert", info: "note" }[tone];
  return h(
    "div",
    { class: `notice ${tone}`, role },
    icon(tone),
    h("div", { class: "notice-text" }, h("strong", {}, title), ...content),
  );
}

/**
 * @param {unknown} error
 * @param {Child} [remedy]
 */
export function problemNotice(error, remedy) {
  if (!(error instanceof Problem)) {
    reportError(error);
    return notice("bad", "The console failed", h("p", {}, String(error)), remedy);
  }
  const title = (TITLES[error.code] ?? sentence(error.code)) + (error.reason ? `: ${error.reason}` : "");
  const untold = error.faults.filter(({ pointer, message }) => !error.message.includes(`${pointer} ${message}`));
  const faults = untold.map(({ pointer, message }) => h("li", {}, pointer && code(pointer), ` ${message}`));
  return notice("bad", title, h("p", {}, error.message), faults.length > 0 && h("ul", {}, faults), remedy);
}

/**
 * Does some work, and shows in `outlet` why it failed, if it did.
 * @param {HTMLElement} outlet
 * @param {() => Promise<unknown>} work
 */
export async function attempt(outlet, work) {
  fill(outlet);
  try {
    await work();
  } catch (error) {
    fill(outlet, problemNotice(error));
    outlet.scrollIntoView({ block: "nearest" });
  }
}
