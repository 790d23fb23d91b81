// Runs, transcripts and recalls.

import { batches } from "./batches.js";
import { get, queryOf, request, url } from "./client.js";

/** @typedef {import("./shapes.js").Run} Run */
/** @typedef {import("./shapes.js").Message} Message */
/** @typedef {import("./shapes.js").Conversation} Conversation */
/** @typedef {Record<string, string | undefined>} Filters */

/**
 * @param {string} id
 * @returns {Promise<Run>}
 */
export const loadRun = (id) => get(url`/v1/runs/${id}`);

/** @param {Filters} filters */
export function findRuns(filters) {
  return batches(async (/** @type {Run | undefined} */ last) => {
    const { runs, has_more } = await get(`/v1/runs${queryOf({ ...filters, before: last?.run_id })}`);
    return { events: runs, has_more };
  });
}

/** @param {string} userId */
export function listConversations(userId) {
  return batches(async (/** @type {Conversation | undefined} */ last) => {
    const query = queryOf({ user_id: userId, before: last?.updated_at, limit: 10 });
    const { conversations, has_more } = await get(`/v1/conversations${query}`);
    return { events: conversations, has_more };
  });
}

/**
 * Unlike the other lists, it begins with the oldest.
 * @param {string} userId
 * @param {string} conversationId
 */
export function loadTranscript(userId, conversationId) {
  return batches(async (/** @type {Message | undefined} */ last) => {
    const query = queryOf({ user_id: userId, after: last?.run_id });
    const { messages, has_more } = await get(url`/v1/conversations/${conversationId}/messages` + query);
    return { events: messages, has_more };
  });
}

/** @param {Filters} suspicion */
export function recall(suspicion) {
  /** @type {string | undefined} A page ends with the turns that reused a value, so its last item is no cursor. */
  let before;
  return batches(async (/** @type {Run | undefined} */ _last) => {
    const { runs, has_more, next } = await get(`/v1/recall${queryOf({ ...suspicion, before })}`);
    before = next;
    return { events: runs, has_more };
  });
}

/** @param {Filters} suspicion */
export async function recallSpreadsheet(suspicion) {
  return (await request("GET", `/v1/recall${queryOf(suspicion)}`, { accept: "text/csv" })).blob();
}
