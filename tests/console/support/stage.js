// A scripted host or model.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** @typedef {(response: import("node:http").ServerResponse) => unknown} Line */

/**
 * @param {object | string} body
 * @returns {Line}
 */
export const json =
  (body, status = 200) =>
  (response) => {
    response.writeHead(status, { "content-type": "application/json" });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  };

/** @param {Line} otherwise What to answer when the script has run out. */
export async function startStage(otherwise) {
  /** @type {{ url: string, script: Line[], seen: string[] }} */
  const stage = { url: "", script: [], seen: [] };
  const server = createServer(async (request, response) => {
    stage.seen.push(await text(request));
    (stage.script.shift() ?? otherwise)(response);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  stage.url = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  return stage;
}
