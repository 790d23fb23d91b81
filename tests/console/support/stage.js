// A scripted host or model.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** @typedef {(response: import("node:http").ServerResponse, body: string) => unknown} Line */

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
  /** @type {{ url: string, script: Line[], seen: string[], headers: import("node:http").IncomingHttpHeaders[] }} */
  const stage = { url: "", script: [], seen: [], headers: [] };
  const server = createServer(async (request, response) => {
    stage.headers.push(request.headers);
    const body = await text(request);
    stage.seen.push(body);
    (stage.script.shift() ?? otherwise)(response, body);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  stage.url = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  return stage;
}
