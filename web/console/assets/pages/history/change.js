// How a change is described: what was done, by whom, and the difference that it made.

import { identity } from "../../api/identity.js";
import { print } from "../../json/print.js";
import { diffView } from "../../ui/diff.js";
import { h } from "../../ui/dom.js";

/** @typedef {import("../../api/capabilities.js").Revision} Revision */

const COMPARED = ["lifecycle_status", "domain", "capability"];

/**
 * Such as "published" or "disabled".
 * @param {{ type: string }} event
 */
export const verb = ({ type }) => type.slice(type.lastIndexOf(".") + 1);

/**
 * IDs begin with their time of creation, so it is the end that tells two keys apart.
 * @param {string} actor
 */
export function actorName(actor) {
  if (!actor.startsWith("key_")) return `the ${actor}`;
  return h("span", { title: actor }, actor === identity().key_id ? "this key" : `key …${actor.slice(-8)}`);
}

/**
 * @param {Revision | undefined} before
 * @param {Revision} after
 */
export function revisionDiff(before, after) {
  const text = (/** @type {Revision} */ { exact }) =>
    print({ ...exact, children: exact.children.filter(({ key }) => COMPARED.includes(key ?? "")) });
  return diffView(before ? text(before) : "", text(after));
}
