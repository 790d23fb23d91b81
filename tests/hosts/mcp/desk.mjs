// A help desk's MCP server, made with the older TypeScript SDK. It needs `initialize`, keeps sessions and
// replies in event streams. GET /sessions says how many were opened, and how many still are.

import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

/** @type {Map<string, StreamableHTTPServerTransport>} */
const sessions = new Map();
let opened = 0;

/**
 * Like many servers, it takes the user from the request that opens a session.
 * @param {string} user
 */
async function openSession(user) {
  const server = new McpServer({ name: "Desk", version: "1" }, { capabilities: { logging: {} } });
  const annotations = { readOnlyHint: true };
  server.registerTool(
    "my-ticket",
    {
      description: "Gives the user's ticket.",
      inputSchema: { state: z.enum(["open", "closed"]).optional() },
      annotations,
    },
    async (_, { sendNotification }) => {
      await sendNotification({ method: "notifications/message", params: { level: "info", data: "looking" } });
      return { content: [{ type: "text", text: JSON.stringify({ owner: user }) }] };
    },
  );
  /** @type {StreamableHTTPServerTransport} */
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => {
      opened += 1;
      sessions.set(id, transport);
    },
    onsessionclosed: (id) => void sessions.delete(id),
  });
  await server.connect(transport);
  return transport;
}

createServer(async (request, response) => {
  const user = request.headers.authorization?.replace("Bearer token-of-", "");
  if (request.url === "/sessions") {
    response.end(JSON.stringify({ opened, open: sessions.size }));
  } else if (user === undefined) {
    response.writeHead(401).end();
  } else {
    const transport = sessions.get(String(request.headers["mcp-session-id"])) ?? (await openSession(user));
    await transport.handleRequest(request, response);
  }
}).listen(Number(process.env.PORT), "127.0.0.1", () => console.error("running on", process.env.PORT));
