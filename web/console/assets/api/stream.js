// A long request that reports its progress as server-sent events.

import { eventsOf } from "../conversation/events.js";
import { Problem, request } from "./client.js";

/**
 * Hands each event to the listener of its name, and resolves with the data of `done`.
 * @param {string} path
 * @param {import("./client.js").Options} options
 * @param {Record<string, ((data: never) => void) | undefined>} listeners
 */
export async function postStreamed(path, options, listeners) {
  const response = await request("POST", path, { ...options, accept: "text/event-stream" });
  try {
    for await (const event of eventsOf(response, () => {})) {
      const data = JSON.parse(event.data);
      if (event.name === "done") return data;
      if (event.name === "error") throw new Problem(data);
      listeners[event.name]?.(/** @type {never} */ (data));
    }
  } catch (error) {
    // A connection that breaks is told like one that ends early.
    if (!(error instanceof TypeError)) throw error;
  }
  throw new Problem({ code: "unreachable", detail: "The connection closed before the reply was complete." });
}
