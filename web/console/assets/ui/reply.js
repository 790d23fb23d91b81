// A reply as plain text, and where its values came from.

import { h } from "./dom.js";
import { counted } from "./format.js";
import { code } from "./layout.js";

/** @typedef {import("../api/shapes.js").Citation} Citation */

/**
 * Marks each cited value. Offsets count code points, and a computed value is cited more than once.
 * @param {string} text
 * @param {Citation[]} citations
 */
export function citedReply(text, citations) {
  const characters = [...text];
  /** @type {(string | HTMLElement)[]} */
  const parts = [];
  let done = 0;
  for (const { start, end, pointer } of citations.toSorted((a, b) => a.start - b.start)) {
    if (start < done) continue;
    const value = h("span", { class: "cited", title: pointer }, characters.slice(start, end).join(""));
    parts.push(characters.slice(done, start).join(""), value);
    done = end;
  }
  return [...parts, characters.slice(done).join("")];
}

/**
 * @param {string} text
 * @param {Citation[]} citations
 * @param {string[]} capabilities The one behind each call.
 */
export function sourceList(text, citations, capabilities) {
  const characters = [...text];
  const entries = citations.map(({ start, end, call, pointer }) =>
    h("li", {}, characters.slice(start, end).join(""), code(`${capabilities[call]} ${pointer}`)),
  );
  const summary = h("summary", {}, counted(citations.length, "citation"));
  return citations.length > 0 && h("details", { class: "sources" }, summary, h("ul", {}, entries));
}
