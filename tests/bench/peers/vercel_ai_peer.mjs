// @ts-check
// The Vercel AI SDK behind Fastify, two cluster workers, one history row per turn.

import cluster from "node:cluster";
import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, isStepCount, jsonSchema, tool } from "ai";
import Fastify from "fastify";
import pg from "pg";
import { Agent, request } from "undici";

/** @typedef {{conversation_id: string, data: {user_id: string, text: string}}} Inbound */
/** @typedef {{name: string, path: string, description: string, when_to_use: string, input_schema: object}} Capability */

const { BENCH_API_KEY, BENCH_DATABASE_URL, BENCH_HOST_TOKEN, BENCH_PORT, BENCH_STANDINS } = process.env;
const instructions = readFileSync("prompt.txt", "utf8");
/** @type {Capability[]} */
const capabilities = JSON.parse(readFileSync("tools.json", "utf8"));
const pool = new pg.Pool({ connectionString: BENCH_DATABASE_URL, max: 16 });
const model = createOpenAICompatible({ name: "standin", baseURL: `${BENCH_STANDINS}/v1` }).chatModel("standin");
const dispatcher = new Agent();
const { privateKey } = generateKeyPairSync("ed25519");

/** @param {object} value */
const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const header = encode({ alg: "EdDSA", kid: "bench", typ: "forgium-context+jwt" });

/** @param {Capability} capability @param {unknown} input @param {Inbound} inbound */
async function callHost(capability, input, inbound) {
  const url = BENCH_STANDINS + capability.path;
  const body = JSON.stringify(input);
  const now = Math.floor(Date.now() / 1000);
  const signed = `${header}.${encode({
    iss: "bench",
    aud: BENCH_STANDINS,
    account_id: "bench",
    iat: now,
    exp: now + 300,
    jti: randomUUID(),
    subject_id: inbound.data.user_id,
    conversation_id: inbound.conversation_id,
    capability_id: capability.name,
    revision: 1,
    method: "POST",
    url,
    body_sha256: createHash("sha256").update(body).digest("hex"),
  })}`;
  const headers = {
    authorization: `Bearer ${BENCH_HOST_TOKEN}`,
    "content-type": "application/json",
    "forgium-context": `${signed}.${sign(null, Buffer.from(signed), privateKey).toString("base64url")}`,
  };
  const response = await request(url, { method: "POST", headers, body, dispatcher });
  const text = await response.body.text();
  if (response.statusCode !== 200) throw new Error(`the host answered ${response.statusCode}`);
  return text;
}

/** @param {Inbound} inbound */
const toolsFor = (inbound) =>
  Object.fromEntries(
    capabilities.map((capability) => [
      capability.name,
      tool({
        description: `${capability.description} ${capability.when_to_use}`,
        inputSchema: jsonSchema(capability.input_schema),
        execute: (input) => callHost(capability, input, inbound),
      }),
    ]),
  );

/** @param {Inbound} inbound */
async function turn(inbound) {
  const { rows } = await pool.query({
    name: "read",
    text: "SELECT messages FROM turns WHERE conversation_id = $1 ORDER BY id",
    values: [inbound.conversation_id],
  });
  const user = { role: "user", content: inbound.data.text };
  const result = await generateText({
    model,
    instructions,
    tools: toolsFor(inbound),
    messages: [...rows.flatMap((row) => row.messages), user],
    stopWhen: isStepCount(2),
    prepareStep: ({ stepNumber }) => (stepNumber === 0 ? {} : { activeTools: [] }),
    telemetry: { isEnabled: false },
  });
  await pool.query({
    name: "append",
    text: "INSERT INTO turns (conversation_id, messages) VALUES ($1, $2)",
    values: [inbound.conversation_id, JSON.stringify([user, ...result.responseMessages])],
  });
  return result.text;
}

if (cluster.isPrimary) {
  await pool.query(`CREATE TABLE IF NOT EXISTS turns (
    conversation_id text, id bigserial, messages json NOT NULL, PRIMARY KEY (conversation_id, id))`);
  await pool.end();
  cluster.fork();
  cluster.fork();
} else {
  const app = Fastify();
  app.get("/readyz", async () => process.pid);
  app.post("/v1/channels/http/messages", async ({ headers, body }, reply) => {
    if (headers.authorization !== `Bearer ${BENCH_API_KEY}`) return reply.code(401).send();
    return { text: await turn(/** @type {Inbound} */ (body)) };
  });
  await app.listen({ host: "127.0.0.1", port: Number(BENCH_PORT), backlog: 4096 });
}
