// How a change is described: what was done, by whom, and the difference that it made.

import { get, url } from "../../api/client.js";
import { identity, may } from "../../api/identity.js";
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
 * By key ID, for a capability's history, which names none. Only an admin key may list them.
 * @returns {Promise<Map<string, string | null>>}
 */
export async function keyLabels() {
  /** @type {import("../../api/shapes.js").Key[]} */
  const keys = may("administer") ? (await get("/v1/keys")).keys : [];
  return new Map(keys.map((key) => [key.key_id, key.label]));
}

/**
 * IDs begin with their time of creation, so it is the end that tells two keys apart.
 * @param {string} actor
 * @param {string | null} [label]
 */
export function actorName(actor, label) {
  if (!actor.startsWith("key_")) return `the ${actor}`;
  const name = label ?? `key …${actor.slice(-8)}`;
  return h(
    "a",
    { title: actor, href: url`#/history?search=${actor}` },
    actor === identity().key_id ? "this key" : name,
  );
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
