// The pieces that pages are laid out with.

import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{ title: string, lead?: Child, actions?: Child }} Heading */
/** @typedef {"good" | "bad" | "warn" | "info" | "plain"} Tone */

/**
 * @param {Heading & { back?: [address: string, label: string], status?: Child }} heading
 * @param {...Child} content
 */
export function page({ title, lead, actions, back, status }, ...content) {
  const words = h(
    "div",
    { class: "titles" },
    back && h("a", { class: "back", href: back[0] }, back[1]),
    h("div", { class: "row" }, h("h1", {}, title), status),
    lead && h("p", { class: "muted" }, lead),
  );
  return h("div", { class: "page stack" }, h("header", { class: "heading" }, words, row(actions)), ...content);
}

/**
 * @param {Heading} heading
 * @param {...Child} content
 */
export function card({ title, lead, actions }, ...content) {
  const words = h("div", { class: "titles" }, h("h2", {}, title), lead && h("p", { class: "muted" }, lead));
  const heading = h("header", { class: "heading" }, words, actions && row(actions));
  return h("section", { class: "card padded stack", "aria-label": title }, heading, ...content);
}

/** @param {...Child} content */
export const row = (...content) => h("div", { class: "row" }, ...content);

/** @param {...Child} content */
export const stack = (...content) => h("div", { class: "stack" }, ...content);

/** @param {...Child} content */
export const muted = (...content) => h("span", { class: "muted" }, ...content);

/** @param {string} text */
export const code = (text) => h("code", {}, text);

/**
 * @param {Tone} tone
 * @param {string} text
 */
export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);

/** @param {[label: string, value: Child][]} pairs */
export function facts(pairs) {
  const items = pairs.map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value)));
  return h("dl", { class: "facts" }, items);
}

/** @param {[label: string, value: string, note?: string][]} figures */
export function stats(figures) {
  const items = figures.map(([label, value, note]) =>
    h("div", {}, h("dt", {}, label), h("dd", {}, value), note && h("dd", { class: "note" }, note)),
  );
  return h("dl", { class: "card stats" }, items);
}

/**
 * @param {import("./icons.js").IconName} picture
 * @param {string} title
 * @param {Child} advice What to do next.
 * @param {Child} [action]
 */
export function emptyState(picture, title, advice, action) {
  return h("div", { class: "empty" }, icon(picture), h("h2", {}, title), h("p", { class: "muted" }, advice), action);
}

/** @type {typeof emptyState} */
export const emptyCard = (...state) => h("div", { class: "card" }, emptyState(...state));

/**
 * A legend's entry.
 * @param {string} ink Picks the colour.
 * @param {string} label
 */
export const swatch = (ink, label) => h("span", { class: "series" }, h("i", { class: `ink-${ink}` }), label);

/**
 * Links of which one is current, drawn as tabs or as a segmented control.
 * @param {"tabs" | "segments"} look
 * @param {string} label
 * @param {[address: string, label: string, isCurrent: boolean][]} choices
 */
export function switcher(look, label, choices) {
  const links = choices.map(([href, text, isCurrent], index) =>
    h("a", { href, id: `${look}-${index}`, "aria-current": isCurrent && "true" }, text),
  );
  return h("nav", { class: look, "aria-label": label }, links);
}
