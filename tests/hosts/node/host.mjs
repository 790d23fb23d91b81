// The smallest host: FORGIUM_PUBLIC_URL=… HOST_TOKEN=… PORT=… node host.mjs

import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { createVerifier } from "./verify.mjs";

const { FORGIUM_PUBLIC_URL: issuer, HOST_TOKEN: token, PORT: port } = process.env;
if (!issuer || !token || !port) throw new Error("set FORGIUM_PUBLIC_URL, HOST_TOKEN and PORT");

const origin = `http://127.0.0.1:${port}`;
const verify = createVerifier({ issuer, origin, token });

const server = createServer(async (request, response) => {
  response.setHeader("Content-Type", "application/json");
  try {
    const claims = await verify(request, await buffer(request));
    response.end(JSON.stringify({ greeting: `Hola, ${claims.subject_id}` }));
  } catch {
    response.writeHead(401).end(JSON.stringify({ detail: "not a call from Forgium" }));
  }
});
server.listen(Number(port), "127.0.0.1", () => console.log(`running on ${origin}`));
