// Reading capabilities and their past.

import { member, parse } from "../json/tree.js";
import { get, Problem, request, url } from "./client.js";

/** @typedef {import("./shapes.js").View} View */
/** @typedef {import("./shapes.js").Change} Change */
/** @typedef {import("../json/tree.js").Value} Value */
/** @typedef {View & { exact: Value, definition: Value }} Revision A view, and the same with its digits kept. */

const LONGEST_PAGE = 200;

/**
 * @param {string} [moment]
 * @returns {Promise<View[]>}
 */
export async function listCapabilities(moment) {
  const { capabilities } = await get(moment ? url`/v1/capabilities?as_of=${moment}` : "/v1/capabilities");
  return capabilities;
}

/**
 * @param {string} path
 * @returns {Promise<Revision>}
 */
async function loadView(path) {
  const text = await (await request("GET", path)).text();
  const exact = parse(text);
  return { ...JSON.parse(text), exact, definition: member(exact, "capability") };
}

/**
 * @param {string} id
 * @param {number} revision
 */
export const loadRevision = (id, revision) => loadView(url`/v1/capabilities/${id}/revisions/${revision}`);

/**
 * The current revision or, if the capability was deleted, the last one that it had.
 * @param {string} id
 */
export async function loadLatest(id) {
  try {
    return { view: await loadView(url`/v1/capabilities/${id}`), isDeleted: false };
  } catch (error) {
    if (!(error instanceof Problem && error.code === "not_found")) throw error;
  }
  // Only its history still tells how far a deleted capability got.
  let page = await loadChanges(id, 0, LONGEST_PAGE);
  while (page.has_more) page = await loadChanges(id, page.events[LONGEST_PAGE - 1].revision, LONGEST_PAGE);
  const deletion = page.events[page.events.length - 1];
  return { view: await loadRevision(id, deletion.revision - 1), isDeleted: true };
}

/**
 * The changes that follow a revision, oldest first.
 * @param {string} id
 * @param {number} after
 * @param {number} limit
 * @returns {Promise<{ events: Change[], has_more: boolean }>}
 */
export const loadChanges = (id, after, limit) => get(url`/v1/capabilities/${id}/history?after=${after}&limit=${limit}`);

/** @returns {Promise<import("./shapes.js").Credential[]>} */
export const listCredentials = async () => (await get("/v1/capability-credentials")).credentials;

/** @param {{ type: string }} change */
export const isDeletion = (change) => change.type === "forgium.capability.deleted";
