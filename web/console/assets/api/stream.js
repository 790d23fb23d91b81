// Server-sent events. EventSource can send neither a body nor a key, so they are read here.

import { Problem, request } from "./client.js";

/**
 * Hands each event to the listener of its name, and resolves with the data of `done`.
 * @param {string} path
 * @param {import("./client.js").Options} options
 * @param {Record<string, ((data: never) => void) | undefined>} listeners
 */
export async function postStreamed(path, options, listeners) {
  const response = await request("POST", path, { ...options, accept: "text/event-stream" });
  for await (const { name, data } of events(response)) {
    if (name === "done") return data;
    if (name === "error") throw new Problem(data);
    listeners[name]?.(/** @type {never} */ (data));
  }
  throw new Problem({ code: "unreachable", detail: "The connection closed before the reply was complete." });
}

/** @param {Response} response */
async function* events(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const chunk = await reader?.read().catch(() => undefined);
    if (!chunk || chunk.done) return;
    const blocks = (unfinished + chunk.value).split("\n\n");
    unfinished = blocks.pop() ?? "";
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (name) yield { name, data: JSON.parse(data) };
    }
  }
}
