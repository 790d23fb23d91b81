// Reading capabilities and their past.

import { member, parse } from "../json/tree.js";
import { get, getText, url } from "./client.js";

/** @typedef {import("./shapes.js").View} View */
/** @typedef {import("./shapes.js").Change} Change */
/** @typedef {import("../json/tree.js").Value} Value */
/** @typedef {View & { exact: Value, definition: Value }} Revision A view, and the same with its digits kept. */

/**
 * @param {string} [moment]
 * @returns {Promise<View[]>}
 */
export async function listCapabilities(moment) {
  const { capabilities } = await get(moment ? url`/v1/capabilities?as_of=${moment}` : "/v1/capabilities");
  return capabilities;
}

/**
 * @param {string} id
 * @param {number} revision
 * @returns {Promise<Revision>}
 */
export async function loadRevision(id, revision) {
  const text = await getText(url`/v1/capabilities/${id}/revisions/${revision}`);
  const exact = parse(text);
  return { ...JSON.parse(text), exact, definition: member(exact, "capability") };
}

/**
 * Every change, oldest first.
 * @param {string} id
 */
export async function loadChanges(id) {
  /** @type {Change[]} */
  const changes = [];
  for (;;) {
    const page = await get(url`/v1/capabilities/${id}/history?limit=200&after=${changes.at(-1)?.revision ?? 0}`);
    changes.push(...page.events);
    if (!page.has_more) return changes;
  }
}

/** @param {{ type: string }} change */
export const isDeletion = (change) => change.type === "forgium.capability.deleted";
