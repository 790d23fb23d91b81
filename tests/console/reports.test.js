// The overview, the history and the gaps.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { MARKUP } from "./support/browser.js";
import { json } from "./support/stage.js";
import { object, World } from "./support/world.js";

const world = new World();

test("the overview and the list count turns, and a failure shows in health", async (t) => {
  const { account, host, lookup } = await world.account();
  await account.publish(lookup);
  host.script.push(json({}, 500));
  for (const name of ["Ana", "Eva", "Luis"]) await account.say("u1", `What is the email of ${name}?`);
  const { run_id: runId } = await account.say("u1", "Book the barbecue");
  await account.call("POST", `/v1/runs/${runId}/feedback`, { user_id: "u1", rating: "up" });
  const tab = await world.open(t, account.link);

  const figures = await tab.page.locator(".stats dd:not(.note)").allTextContents();
  assert.deepEqual(figures.slice(0, 3), ["4", "50%", "100%"]);
  assert.deepEqual(await tab.field("Every outcome").getByRole("listitem").allTextContents(), [
    "Answered250%",
    ...["Interaction", "Empty", "Clarification", "Reply", "Handoff"].map((name) => `${name}00%`),
    "Unresolved125%",
    "Failed125%",
    "Chained calls0–",
  ]);
  await tab.sees(/^Rated up1$/, tab.field("Quality of answers"));
  await tab.follow("7 days");
  assert.equal(await tab.field("Latency").getByRole("img").count(), 7);
  await tab
    .field("Turns by outcome")
    .getByRole("img", { name: /Answered 2, Unresolved 1, Failed 1$/ })
    .waitFor();
  await tab.follow("lookup_person");
  await tab.sees("endpoint_error");
  await tab.follow("Capabilities");
  await tab.sees("33.3% failed");
});

test("the history says who changed what, and shows the catalogue as it was", async (t) => {
  const { account, lookup } = await world.account();
  const path = `/v1/capabilities/${(await account.publish(lookup)).id}`;
  await account.call("PATCH", path, { capability: { ...lookup, name: "find_person", description: MARKUP } }, 1);
  await account.raw("DELETE", path, undefined, 2);
  const tab = await world.open(t, account.link, { refusals: ["404"], timezoneId: "America/Argentina/Buenos_Aires" });
  const entry = (/** @type {string} */ title) => tab.main.locator("summary").filter({ hasText: title });
  await tab.follow("History");

  await tab.sees("by this key", entry("Revised"));
  await entry("Account created").click();
  await tab.sees(`Acme ${MARKUP}`, entry("Account created"));
  await entry("Revised").click();
  await tab.sees("find_person", tab.page.locator("ins"));
  await tab.sees("lookup_person", tab.page.locator("del"));

  await tab.field("Search changes").fill("published");
  await entry("Published").click();
  await tab.follow("Catalogue at this moment");
  await tab.sees(lookup.description);
  const moment = tab.page.url();
  await tab.navigate(() => tab.press("Show"));
  assert.equal(tab.page.url(), moment);
  await tab.follow("lookup_person");
  await tab.sees("This is revision 1");
  assert.equal(await tab.page.getByRole("heading", { level: 1 }).innerText(), "lookup_person");
  await tab.visit("#/history/catalogue?at=soon");
  await tab.sees("names no moment");
  await tab.field("Moment, in your time zone").fill("2020-01-01T09:00");
  await tab.press("Show");
  await tab.sees("The catalogue was empty then");
  assert.equal(decodeURIComponent(tab.page.url()).split("?")[1], "at=2020-01-01T12:00:00.000Z");
  assert.equal(await tab.field("Moment, in your time zone").inputValue(), "2020-01-01T09:00");
});

test("the history is searched by URL, ID, changed field and key, and shows what a setting was", async (t) => {
  const { account, lookup } = await world.account();
  const { id } = await account.publish(lookup);
  const deployer = await account.withScope("admin", "Deploy bot");
  await deployer.call(
    "PATCH",
    `/v1/capabilities/${id}`,
    { capability: { ...lookup, url: `${lookup.url}/moved`, retry_count: 2 } },
    1,
  );
  await deployer.revokeKey();
  await account.call("PUT", "/v1/settings", { max_calls: 3 });
  const tab = await world.open(t, account.link);

  for (const [search, expected] of Object.entries({
    "people/moved": ["Revised"],
    retry_count: ["Revised"],
    [id]: ["Revised", "Published"],
    "deploy bot": ["Key revoked", "Revised", "Key created"],
    max_calls: ["Settings changed"],
  })) {
    await tab.visit(`#/history?search=${encodeURIComponent(search)}`);
    assert.deepEqual(await tab.main.locator("summary .badge").allTextContents(), expected);
  }
  await tab.main.locator(".entry-summary").click();
  await tab.sees('"max_calls": 1', tab.page.locator("del"));
});

test("the timeline loads its newest changes, and older ones as a reader or a search reaches them", async (t) => {
  const { account, lookup } = await world.account();
  const capabilities = Array.from({ length: 300 }, (_, n) => ({ ...lookup, name: `lookup_${1000 + n}` }));
  await account.call("POST", "/v1/capabilities/import", { domain: "people", capabilities });
  const tab = await world.open(t, account.link);
  const names = () => tab.main.locator("summary .name").allTextContents();
  const reads = () =>
    tab.requests.filter((request) => /\/v1\/audit\/changes($|.*limit=200)/.test(request.url())).length;
  const newestFirst = capabilities.map(({ name }) => name).reverse();

  await tab.follow("History");
  assert.deepEqual([reads(), await names()], [1, newestFirst.slice(0, 50)]);
  await tab.press("Show older changes");
  await tab.sees("lookup_1050");
  assert.deepEqual([reads(), await names()], [2, newestFirst.slice(0, 250)]);

  await tab.field("Search changes").pressSequentially("LOOKUP_1007");
  await tab.sees("lookup_1007", tab.main.locator("[aria-busy=false]"));
  assert.deepEqual([reads(), await names()], [3, ["lookup_1007"]]);
  await tab.field("Search changes").fill("lookup_9");
  await tab.sees("Nothing matches");
});

test("a topic leads to a draft that holds none of its words, and to the draft's backtest", async (t) => {
  const { account, lookup } = await world.account();
  await account.publish({ ...lookup, description: "Finds a person's email." });
  const message = `Book the barbecue for Saturday ${MARKUP}`;
  for (const user of ["u1", "u2", "u2"]) await account.say(user, message);
  const tab = await world.open(t, account.link);
  await tab.follow("Gaps");
  await tab.sees("3 gaps from 2 users");
  await tab.sees("↑ 3 this week, 0 before");
  assert.doesNotMatch(await tab.main.innerText(), /barbecue/);

  await tab.press("Change");
  await tab.page.getByRole("radio", { name: /^Text/ }).check();
  await tab.navigate(() => tab.press("Save"));
  await tab.main.locator("summary").click();
  await tab.follow(message);
  await tab.sees("What happened");
  await tab.navigate(() => tab.page.goBack());
  await tab.sees(message, tab.main.getByRole("table"));
  await tab.follow("Draft a capability");
  await tab.sees(message);
  const text = await tab.field("Definition").inputValue();
  assert.doesNotMatch(text, /barbecue|Saturday/);
  assert.deepEqual(JSON.parse(text).examples, []);

  const words = { name: "book_barbecue", description: "Books the barbecue.", when_to_use: "To book the barbecue." };
  const examples = [{ message: "Book the barbecue for Sunday", arguments: {} }];
  await tab
    .field("Definition")
    .fill(JSON.stringify({ ...JSON.parse(text), ...words, url: lookup.url, auth: lookup.auth, examples }));
  await tab.press("Backtest");
  await tab.sees(message, tab.field("Backtest"));
  assert.deepEqual(await tab.field("Backtest").locator("dd:not(.note)").allTextContents(), ["3", "–", "–", "0"]);
  assert.equal((await account.call("GET", "/v1/capabilities")).capabilities.length, 1);

  await tab.field("Definition").press("Space");
  await tab.sees("The draft has changed since its backtest");
  assert.equal(await tab.field("Backtest").count(), 0);

  await account.raw("DELETE", "/v1/subjects/u1");
  await tab.follow("Gaps");
  await tab.main.locator("summary").click();
  await tab.follow("Draft a capability");
  await tab.sees("Drafting for a topic of 2 gaps from 1 user");
  assert.match(await tab.field("Definition").inputValue(), /book_barbecue/);
});

test("the largest topic comes first, and a topic can be dismissed, restored and closed", async (t) => {
  const { account, lookup } = await world.account();
  const message = "Book the barbecue";
  for (const user of ["u1", "u1", "u1"]) await account.say(user, message);
  for (const user of ["u2", "u3"]) await account.say(user, "Will it rain?");
  const tab = await world.open(t, account.link);
  await tab.follow("Gaps");
  const first = tab.main.locator("summary").first();
  await tab.sees("3 gaps from 1 user", first);

  await first.click();
  await tab.navigate(() => tab.press("Dismiss"));
  await tab.sees("2 gaps from 2 users", first);
  await tab.follow("Dismissed (1)");
  await first.click();
  await tab.navigate(() => tab.press("Restore"));
  await tab.sees("No dismissed topics");

  const examples = [{ message, arguments: {} }];
  await account.publish({ ...lookup, name: "book_barbecue", input_schema: object({}), examples });
  const closed = () => account.call("GET", "/v1/diagnostics/gap-topics?status=closed");
  while ((await closed()).topics.length === 0) await setTimeout(200, undefined, { signal: t.signal });
  await tab.follow("Open (2)");
  await tab.follow("Closed (1)");
  await first.click();
  await tab.sees("3 of its newest 3 messages reached a capability");
  assert.doesNotMatch(await tab.main.innerText(), /No capability covers this/);

  await tab.follow("Gaps");
  await tab.field("Search topics").fill((await closed()).topics[0].id);
  await tab.follow("Open this topic");
  await tab.sees("served by book_barbecue", first);
});

test("single gaps are paged to the end, and the report can be turned off", async (t) => {
  const { account } = await world.account();
  await Promise.all(Array.from({ length: 51 }, (_, n) => account.say(`u${n}`, "Book the barbecue")));
  const tab = await world.open(t, account.link);
  await tab.follow("Gaps");
  await tab.follow("Every gap");
  await tab.press("Show older gaps");
  await tab.page.getByText("Show older gaps").waitFor({ state: "detached" });
  assert.equal(new Set(await tab.main.locator("td code").allTextContents()).size, 51);

  await tab.press("Change");
  await tab.page.getByRole("radio", { name: /^Disabled/ }).check();
  await tab.press("Save");
  await tab.sees("Gap reports are off");
});
