// Icons and buttons.

import { h, svg } from "./dom.js";

const THUMB = "M7 11v9H4v-9zM7 11l4-7c2 0 3 1 2.5 3L13 10h5a2 2 0 0 1 2 2.4l-1.2 6A2 2 0 0 1 16.8 20H7";

/** Strokes on a grid of 24. */
const ICONS = {
  alert: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 8v5M12 16v.01",
  chat: "M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4h-5l-5 4v-4a4 4 0 0 1-4-4V8a4 4 0 0 1 4-4M8 9h8M8 12.5h5",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7v5l3 2",
  close: "M6 6l12 12M18 6L6 18",
  copy: "M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2M5 15a2 2 0 0 1-1-2V6a2 2 0 0 1 2-2h7a2 2 0 0 1 2 1",
  down: THUMB,
  latest: "M12 5v14M6 13l6 6 6-6",
  new: "M11 4H7a3 3 0 0 0-3 3v10a3 3 0 0 0 3 3h10a3 3 0 0 0 3-3v-4M10 14l.5-3.5L18 3l3 3-7.5 7.5z",
  photo: "M7 4h10a3 3 0 0 1 3 3v10a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3M4 16l5-5 9 9M15 9v.01",
  send: "M12 19V5M6 11l6-6 6 6",
  source: "M5 6c0-4 14-4 14 0s-14 4-14 0v12c0 4 14 4 14 0V6M5 12c0 4 14 4 14 0",
  up: THUMB,
};

/** @typedef {keyof typeof ICONS} Icon */

/** @param {Icon} name */
export function icon(name) {
  const attributes = { class: `icon ${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

/**
 * A button that ignores the second click of a double click, which was aimed at whatever was there before.
 * @param {import("./dom.js").Attributes} attributes
 * @param {() => unknown} action
 * @param {...import("./dom.js").Child} children
 */
export function button(attributes, action, ...children) {
  const onclick = (/** @type {MouseEvent} */ event) => event.detail < 2 && action();
  return h("button", { type: "button", onclick, ...attributes }, ...children);
}

/**
 * @param {Icon} name
 * @param {string} label
 * @param {() => unknown} action
 */
export function iconButton(name, label, action) {
  return button({ class: "quiet", "aria-label": label, title: label }, action, icon(name));
}

/**
 * @param {string[]} texts
 * @param {(text: string) => void} say
 */
export function suggestions(texts, say) {
  const chip = (/** @type {string} */ text) => button({ class: "chip", part: "suggestion" }, () => say(text), text);
  return h("div", { class: "chips" }, texts.map(chip));
}

/**
 * @param {string} text
 * @param {import("./dom.js").Child} [remedy]
 */
export const notice = (text, remedy) => h("div", { class: "notice" }, icon("alert"), h("p", {}, text), remedy);
