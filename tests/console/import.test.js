// A first capability with no JSON.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MARKUP } from "./support/browser.js";
import { json, startStage } from "./support/stage.js";
import { CREDENTIAL, World } from "./support/world.js";

const world = new World();
const ORDER = { type: "object", properties: { status: { type: "string" } } };
const responses = { 200: { content: { "application/json": { schema: ORDER } } } };
const parameters = [
  { name: "customer", in: "query", required: true, schema: { type: "string" } },
  { name: "number", in: "path", required: true, schema: { type: "integer" } },
];
const DOCUMENT = {
  openapi: "3.1.0",
  info: { title: "Shop" },
  paths: {
    "/orders/{number}": { get: { operationId: "getOrder", summary: `Get an order ${MARKUP}`, parameters, responses } },
    "/orders": { post: { operationId: "createOrder", responses } },
  },
};

/** @param {import("./support/browser.js").Tab} tab */
function chooseDocument(tab) {
  const buffer = Buffer.from(JSON.stringify(DOCUMENT));
  return tab.field("OpenAPI file").setInputFiles({ name: "shop.json", mimeType: "application/json", buffer });
}

/**
 * @param {import("node:test").TestContext} t
 * @param {string[]} [refusals]
 */
async function listOperations(t, refusals) {
  const { account, lookup } = await world.account();
  await account.publish(lookup);
  const shop = await startStage(json({ status: "shipped" }));
  const tab = await world.open(t, account.link, { refusals });
  await tab.follow("Capabilities");
  await tab.follow("Import");
  await chooseDocument(tab);
  await tab.field("Where the API is").fill(shop.url);
  await tab.press("List its operations");
  await tab.press("Choose the reads shown");
  return { account, shop, tab };
}

test("an OpenAPI file becomes a bound capability that is tested before it is published", async (t) => {
  const { account, shop, tab } = await listOperations(t, ["422"]);
  await tab.field("POST /orders").click();
  await tab.press("Cancel");
  await tab.sees("1 chosen");
  assert.equal(await tab.field("Credential").inputValue(), "");
  await tab.field("Credential").selectOption(CREDENTIAL);
  await tab.sees("may be another service's secret");
  await tab.press("Add credential");
  await tab.field("Reference").fill("cred_shop");
  await tab.field("Secret").fill("shop-token");
  await tab.press("Save");
  await tab.loses("may be another service's secret");
  await tab.press("Review and test");
  await tab.sees("tell the API who is asking with a binding");

  await tab.press("Add a binding");
  await tab.loses("Test and publish");
  await tab.field("Named").fill("customer");
  await tab.press("Review and test");
  await tab.field("User ID").fill("ana");
  await tab.field("number").fill("1042");
  await tab.field("An example question").fill("Where is order 1042?");
  shop.script.push(json({ status: 7 }));
  await tab.press("Test");
  await tab.sees("The reply would fit with these changes");
  await tab.press("Test");
  await tab.sees("It passed");
  assert.equal(shop.headers[1].authorization, "Bearer shop-token");
  assert.equal((await account.call("GET", "/v1/capabilities")).capabilities.length, 1);

  await tab.press("Publish 1 capability");
  await tab.navigate(() => tab.press("Publish"));
  await tab.follow("get_order");
  assert.deepEqual(JSON.parse(await tab.field("Definition").inputValue()).bound_inputs, { customer: "user_id" });
  assert.match((await account.say("ana", "Where is order 1042?")).text, /shipped/i);
});

test("every type of auth can be chosen", async (t) => {
  const { account, shop, tab } = await listOperations(t);
  const [credential_ref, token_url] = ["cred_shop", `${shop.url}/token`];
  /** @type {[scheme: string, typed: Record<string, string>, auth: Record<string, string>][]} */
  const cases = [
    ["header", { Header: "X-Key" }, { type: "api_key", header: "X-Key", credential_ref }],
    ["query", { Parameter: "key" }, { type: "api_key", query: "key", credential_ref }],
    ["basic", {}, { type: "basic", credential_ref }],
    [
      "oauth2",
      { "Token URL": token_url, "Client ID": "c" },
      { type: "oauth2", token_url, client_id: "c", credential_ref },
    ],
    ["user_token", {}, { type: "user_token" }],
  ];
  for (const [scheme, typed, auth] of cases) {
    if (auth.credential_ref) {
      await account.call("PUT", `/v1/capability-credentials/${credential_ref}`, {
        auth_type: auth.type,
        secret: "a:b",
      });
    }
    await Promise.all([tab.page.locator("select").first().elementHandle(), tab.press("List its operations")]).then(
      ([old]) => old?.waitForElementState("hidden"),
    );
    await tab.field("The API takes").selectOption(scheme);
    for (const [label, value] of Object.entries(typed)) await tab.field(label).fill(value);
    if (auth.credential_ref) await tab.field("Credential").selectOption(credential_ref);
    const converted = tab.page.waitForResponse("**/v1/imports/openapi");
    await tab.press("Review and test");
    assert.deepEqual((await (await converted).json()).manifest.capabilities[0].auth, auth);
  }
  await tab.sees("User's token");
});

test("an MCP server's tool is imported, and its page names it", async (t) => {
  const { account } = await world.account();
  const tool = {
    name: "orders.latest",
    description: "The latest order.",
    inputSchema: { type: "object" },
    outputSchema: ORDER,
  };
  const server = await startStage((response, body) => {
    const { id, method } = JSON.parse(body);
    const tools = [
      { ...tool, annotations: { readOnlyHint: true } },
      { ...tool, name: "orders.cancel" },
    ];
    const result = method === "tools/call" ? { content: [], structuredContent: { status: "shipped" } } : { tools };
    json({ jsonrpc: "2.0", id, result })(response, body);
  });
  const tab = await world.open(t, account.link);
  await tab.visit("#/capabilities/import/mcp");
  await tab.field("Server URL").fill(`${server.url}/mcp`);
  await tab.field("Token for the listing").fill("listing-token");
  await tab.press("List its tools");
  await tab.sees("May change data");
  assert.equal(server.headers[0].authorization, "Bearer listing-token");
  await tab.field("orders.latest").check();
  await tab.field("Credential").selectOption(CREDENTIAL);
  await tab.press("Review and test");
  await tab.press("Test");
  await tab.sees("It passed");
  assert.doesNotMatch(await tab.page.evaluate(() => JSON.stringify(sessionStorage)), /listing-token/);

  await tab.press("Publish 1 capability");
  await tab.navigate(() => tab.press("Publish"));
  await tab.follow("orders_latest");
  await tab.sees(/^MCP toolorders\.latest$/);
});

test("test values, an example's arguments and a mended schema outlive a change of mind and a reload", async (t) => {
  const { account, shop, tab } = await listOperations(t, ["422"]);
  await tab.field("Credential").selectOption(CREDENTIAL);
  await tab.press("Review and test");
  await tab.field("customer").fill("ana");
  await tab.field("number").fill("1042");
  await tab.field("An example question").fill("Where is order 1042 of Ana?");
  shop.script.push(json({ status: 7 }));
  await tab.press("Test");
  await tab.press("Use these changes");

  await tab.reload();
  await chooseDocument(tab);
  await tab.press("List its operations");
  await tab.press("Review and test");
  assert.equal(await tab.field("number").inputValue(), "1042");
  await tab.field("Name").fill("find_order");
  await tab.sees("find_order", tab.main.locator("summary"));
  await tab.press("Publish 1 capability");
  await tab.navigate(() => tab.press("Publish"));
  const { capability } = (await account.call("GET", "/v1/capabilities")).capabilities.find(
    (/** @type {{ name: string }} */ { name }) => name === "find_order",
  );
  assert.deepEqual(capability.examples[0].arguments, { customer: "ana", number: 1042 });
  assert.equal(capability.output_schema.properties.status.type, "integer");
});

test("another service inherits neither the credential nor a word that an operation only reads", async (t) => {
  const { tab } = await listOperations(t);
  await tab.field("POST /orders").click();
  await tab.press("It changes nothing");
  await tab.field("Credential").selectOption(CREDENTIAL);
  await tab.sees("2 chosen");

  await tab.field("Where the API is").fill((await startStage(json({}))).url);
  await tab.press("List its operations");
  await tab.sees("1 chosen");
  assert.equal(await tab.field("Credential").inputValue(), "");
});

test("choosing the reads shown chooses none that a search has hidden", async (t) => {
  const { tab } = await listOperations(t);
  await tab.press("Clear");
  await tab.field("Search operations").fill("refunds");
  await tab.press("Choose the reads shown");
  assert.equal(await tab.main.getByText(/\d chosen/).innerText(), "0 chosen");
});
