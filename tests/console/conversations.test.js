// Finding users and runs, transcripts and recall, and the end of erased text.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { MARKUP } from "./support/browser.js";
import { World } from "./support/world.js";

const world = new World();
const QUESTION = "What is the email of Ana?";
const SEARCH = "User ID, or any ID of Forgium's";

/** @param {import("node:test").TestContext} t */
async function openWithTurn(t) {
  const { account, lookup } = await world.account();
  const { id } = await account.publish(lookup);
  await account.call("PUT", "/v1/settings", { transcripts: true });
  await account.call("PUT", "/v1/diagnostics/settings", { diagnostic_message_mode: "text" });
  const reply = await account.say("ana/1", QUESTION);
  return { account, lookup, id, reply, tab: await world.open(t, account.link) };
}

test("support finds a user, and reads each turn with its call, citations and rating", async (t) => {
  const { account, reply, tab } = await openWithTurn(t);
  await account.call("POST", `/v1/runs/${reply.run_id}/feedback`, {
    user_id: "ana/1",
    rating: "down",
    comment: `Wrong ${MARKUP}`,
  });
  await tab.follow("Conversations");
  await tab.field(SEARCH).fill("ana/1");
  await tab.navigate(() => tab.press("Find"));
  await tab.follow(reply.conversation_id);
  await tab.page.getByText("1 citation").click();
  for (const words of [QUESTION, "lookup_person · rev 1", "lookup_person /email", "Rated down", `Wrong ${MARKUP}`]) {
    await tab.sees(words, tab.field("Transcript"));
  }
  await tab.follow(reply.run_id);
  await tab.sees("Result received");
  await tab.sees(QUESTION);
});

test("an ID that is pasted into any search finds its thing", async (t) => {
  const { id, reply, tab } = await openWithTurn(t);
  await tab.follow("Capabilities");
  await tab.field("Search capabilities").fill(`"${reply.run_id}",`);
  await tab.follow("Open this run");
  await tab.sees(QUESTION);
  for (const [pasted, shown] of [
    [id, "Contract test"],
    [reply.message_id, "ana/1"],
    [reply.conversation_id, "ana/1"],
  ]) {
    await tab.follow("Conversations");
    await tab.field(SEARCH).fill(pasted);
    await tab.navigate(() => tab.press("Find"));
    await tab.sees(shown);
  }
});

test("a search, its filter and its page outlive Back and a reload", async (t) => {
  const { account, lookup } = await world.account();
  const capabilities = Array.from({ length: 120 }, (_, n) => ({ ...lookup, name: `lookup_${1000 + n}` }));
  await account.call("POST", "/v1/capabilities/import", { domain: "people", capabilities });
  const tab = await world.open(t, account.link);
  await tab.follow("Capabilities");
  await tab.field("Search capabilities").fill("lookup_10");
  await tab.field("State").selectOption("active");
  await tab.press("Next");
  await tab.follow("lookup_1050");
  await tab.navigate(() => tab.page.goBack());
  await tab.reload();
  await tab.sees("51–100 of 100");
  assert.equal(await tab.field("State").inputValue(), "active");

  await tab.follow("History");
  await tab.press("Show older changes");
  await tab.sees("Account created");
  await tab.reload();
  await tab.sees("Account created");
});

test("a recall lists who was told, and exports them", async (t) => {
  const { id, reply, tab } = await openWithTurn(t);
  await tab.visit("#/runs/recall");
  await tab.field("Capability").selectOption(id);
  await tab.press("List who was told");
  await tab.sees("1 turn of 1 user");
  const downloaded = tab.page.waitForEvent("download");
  await tab.press("Export all as CSV");
  assert.ok((await text(await (await downloaded).createReadStream())).includes(reply.run_id));

  await tab.field("To").fill("2020-01-01T00:00");
  await tab.press("List who was told");
  await tab.sees("Nobody was told");
});

test("erased or hidden text leaves an open transcript, a backtest and the playground", async (t) => {
  const { account, lookup, reply, tab } = await openWithTurn(t);
  await tab.follow("Playground");
  await tab.say("Book the barbecue, my password is Hunter2Secret");
  await tab.visit("#/capabilities/new");
  const words = { name: "book_barbecue", description: "Books the barbecue.", when_to_use: "To book the barbecue." };
  const examples = [{ message: "Book the barbecue, my password is Hunter2Secret", arguments: {} }];
  const input_schema = { ...lookup.input_schema, required: [] };
  await tab.field("Definition").fill(JSON.stringify({ ...lookup, ...words, input_schema, examples }));
  await tab.press("Backtest");
  await tab.sees("my password is [REDACTED]", tab.field("Backtest"));
  await account.raw("DELETE", "/v1/subjects/u1");
  await tab.refocus();
  await tab.field("Backtest").waitFor({ state: "detached" });
  await tab.follow("Playground");
  await tab.sees("Start a conversation");

  await tab.visit(`#/runs/${reply.run_id}`);
  await tab.sees(QUESTION);
  await account.call("PUT", "/v1/settings", { transcripts: false });
  await tab.refocus();
  await tab.loses(QUESTION);
});

test("a deleted capability's page leads to its recall", async (t) => {
  const { account, lookup } = await world.account();
  const { id } = await account.publish(lookup);
  await account.say("u1", QUESTION);
  await account.raw("DELETE", `/v1/capabilities/${id}`, undefined, 1);
  const tab = await world.open(t, account.link, { refusals: ["404"] });
  await tab.visit(`#/capabilities/${id}`);
  await tab.follow("Recall");
  await tab.sees("1 turn of 1 user");
});

test("a tab that was loaded out of sight drops what was erased meanwhile", async (t) => {
  const { account, reply, tab } = await openWithTurn(t);
  await tab.visit(`#/runs/${reply.run_id}`);
  await tab.page.addInitScript(() => Object.defineProperty(document, "hidden", { value: true, configurable: true }));
  await Promise.all([tab.page.waitForResponse("**/v1/audit/changes?limit=1"), tab.reload()]);
  await tab.sees(QUESTION);
  await account.raw("DELETE", "/v1/subjects/ana%2F1");
  await tab.page.evaluate(() => Reflect.deleteProperty(document, "hidden"));
  await tab.refocus();
  await tab.loses(QUESTION);
});

test("a user is erased once that is confirmed, even while transcripts are off", async (t) => {
  const { account, tab } = await openWithTurn(t);
  await account.call("PUT", "/v1/settings", { transcripts: false });
  await tab.visit("#/runs?user_id=ana");
  assert.equal(await tab.page.getByRole("button", { name: "Erase this user" }).count(), 0);
  await tab.visit("#/runs?user_id=ana%2F1");
  await tab.sees("Transcripts are off");
  await tab.press("Erase this user");
  await tab.press("Erase");
  await tab.sees("No runs found");
});
