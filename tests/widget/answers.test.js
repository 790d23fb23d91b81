// Answers from a scripted model and host: how they are drawn, and what happens when they don't come.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MARKUP } from "../console/support/browser.js";
import { json, startStage } from "../console/support/stage.js";
import { object, World } from "../console/support/world.js";
import { MESSAGES, openChat } from "./support/chat.js";
import { Site } from "./support/site.js";

const QUESTION = "What is the email of Ana?";
const model = await startStage(json({}, 500));
const world = new World({ FORGIUM_MODEL: "scripted", FORGIUM_MODEL_URL: `${model.url}/v1` });

/** @param {string} name */
function calls(name, input = {}) {
  const call = { id: "c1", function: { name, arguments: JSON.stringify(input) } };
  return json({ choices: [{ message: { tool_calls: [call] }, finish_reason: "tool_calls" }] });
}
const looksUpAna = calls("lookup_person", { name: "Ana" });
const delta = (/** @type {string} */ content) => `data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`;

/**
 * @param {import("node:test").TestContext} t
 * @param {{ capability?: object, result?: object, refusals?: string[] }} [options]
 *   By default a template answers, with Ana's email.
 */
async function visit(t, { capability = { response_template: "It is {{ email }}." }, result, refusals } = {}) {
  const { account, host, lookup } = await world.account();
  await account.publish({ ...lookup, ...capability });
  host.script = Array(5).fill(json(result ?? { email: "ana@example.com" }));
  model.script = Array(5).fill(looksUpAna);
  const site = await new Site(account).start();
  return { account, host, site, chat: await openChat(world, t, site.url, { refusals }) };
}

/** @returns {Promise<import("node:http").ServerResponse>} */
const nextRequest = (/** @type {{ script: unknown[] }} */ stage, position = 0) =>
  new Promise((resolve) => stage.script.splice(position, 1, resolve));

test("text appears while the model writes, and withdrawn text goes", async (t) => {
  const { chat } = await visit(t, { capability: {} });
  model.script = [looksUpAna];
  const wording = nextRequest(model, 1);
  await chat.send(QUESTION);
  const answer = (await wording).writeHead(200, { "content-type": "text/event-stream" });
  await chat.sees("Writing…");
  answer.write(delta("Here is **ana@example.com**. ") + delta("It is as follows. "));
  await chat.reply.locator("strong").getByText("ana@example.com").waitFor();
  assert.equal(await chat.reply.getByRole("link", { includeHidden: true }).count(), 0);

  await chat.send("A second message has to wait");
  assert.equal(await chat.turns.count(), 1);
  answer.end(`${delta("The balance is 740.")}data: [DONE]\n\n`);
  await chat.settled();
  assert.doesNotMatch(await chat.reply.innerText(), /Here is|740/);
  assert.equal(await chat.box.inputValue(), "A second message has to wait");
  const steps = (await chat.raised("trace")).map((step) => step.status);
  assert.deepEqual(steps, ["selected", "result_received", "final_response"]);
});

test("lists and tables are drawn, a result's text stays text, and each value has its source", async (t) => {
  const names = ["🚚 **Ana** | [x](javascript:y) `z` _w_", MARKUP];
  const people = { type: "array", maxItems: 9, items: object({ full_name: { type: "string", maxLength: 99 } }) };
  const rows = "{% for it in people %}| {{ it.full_name }} | *yes* |\n{% endfor %}";
  const template = `# People\n\n| Name | Here |\n| --- | --: |\n${rows}\n1. One\n   - Inner\n2. Two\nThat is all.`;
  const capability = { output_schema: object({ people }), response_template: template };
  const { chat } = await visit(t, { capability, result: { people: names.map((full_name) => ({ full_name })) } });
  await chat.say(`${QUESTION} ${MARKUP}`);

  await chat.sees(`${QUESTION} ${MARKUP}`);
  assert.deepEqual(await chat.reply.getByRole("cell").allInnerTexts(), [names[0], "yes", names[1], "yes"]);
  assert.equal(await chat.reply.locator("ol > li > ul > li").innerText(), "Inner");
  assert.equal(await chat.reply.locator("> p").last().innerText(), "That is all.");

  await chat.reply.getByText(MARKUP).click();
  await chat.sees("From lookup person");
  assert.equal(await chat.element.locator(".chosen dd").innerText(), "people › 2 › full name");
  await chat.isAccessible();
  await chat.button("Sources").press("Enter");
  assert.ok(await chat.element.getByText("From lookup person").isHidden());
});

test("a long answer is shown from its start, with a way to its end", async (t) => {
  const template = `First.\n\n${"More.\n\n".repeat(40)}Last: {{ email }}`;
  const { chat } = await visit(t, { capability: { response_template: template } });
  const isInView = (/** @type {string} */ text) =>
    chat.reply.getByText(text).evaluate((line) => {
      const { top, bottom } = line.closest(".scroller")?.getBoundingClientRect() ?? new DOMRect();
      return line.getBoundingClientRect().top >= top && line.getBoundingClientRect().bottom <= bottom;
    });
  await chat.say(QUESTION);
  await chat.say(QUESTION);
  await chat.button("Go to the latest message").click({ trial: true });
  assert.deepEqual([await isInView("First."), await isInView("Last:")], [true, false]);
  await chat.button("Go to the latest message").click();
  assert.deepEqual([await isInView("First."), await isInView("Last:")], [false, true]);
});

test("nothing in a reply loads or runs, and a link shows where it leads", async (t) => {
  const parts = [
    "![A chart](/chart.png) <img src=x> <script>alert(1)</script>",
    "[Run](javascript:alert(1)) [Here](/relative) [Data](data:text/html,x)",
    "[Your bank](https://shop.example/pay?to={{ email }}) https://shop.example/help",
  ];
  const { chat } = await visit(t, { capability: { response_template: parts.join("\n\n") } });
  await chat.say(QUESTION);

  assert.deepEqual(await chat.reply.locator("p").allInnerTexts(), [
    "A chart <img src=x> <script>alert(1)</script>",
    "Run Here Data",
    "Your bank (shop.example) https://shop.example/help",
  ]);
  const links = chat.reply.locator("a[target=_blank][rel~=noreferrer]");
  const addresses = await links.evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  assert.deepEqual(addresses, ["https://shop.example/pay?to=ana@example.com", "https://shop.example/help"]);
  assert.equal(await chat.reply.locator("a, img, script").count(), 2);
});

test("a rating and its comment reach the run, and a failure to send them is told", async (t) => {
  const { chat } = await visit(t, { refusals: ["net::ERR_FAILED"] });
  await chat.say(QUESTION);
  await chat.page.route("**/feedback", (route) => route.abort(), { times: 1 });
  await chat.button("Good answer").click();
  await chat.sees("That could not be sent.");
  assert.equal(await chat.button("Good answer").getAttribute("aria-pressed"), "false");

  await chat.button("Bad answer").click();
  const comment = chat.element.getByLabel("What was wrong?");
  await comment.fill("It is her old one");
  await chat.isAccessible();
  await comment.press("Enter");
  await comment.waitFor({ state: "detached" });
  const [{ run_id }] = await chat.raised("reply");
  const sent = chat.posted(`/v1/runs/${run_id}/feedback`).map((request) => request.postDataJSON());
  assert.deepEqual(sent.slice(1), [{ rating: "down" }, { rating: "down", comment: "It is her old one" }]);

  await chat.page.reload();
  assert.equal(await chat.button("Bad answer").getAttribute("aria-pressed"), "true");
});

test("a reply that is lost on its way is fetched again, and the turn runs once", async (t) => {
  const { chat, host } = await visit(t, { refusals: Array(3).fill("net::ERR_FAILED") });
  /** @param {import("playwright-core").Route} route */
  const loseTheReply = (route) => route.fetch().then(() => route.abort());
  await chat.page.route(MESSAGES, loseTheReply, { times: 3 });
  await chat.say(QUESTION);
  await chat.sees("The assistant can't be reached.");
  await chat.isAccessible();

  await chat.button("Try again").dblclick();
  await chat.sees("It is ana@example.com.");
  assert.deepEqual([host.seen.length, await chat.turns.count(), await chat.button("Try again").count()], [1, 1, 0]);
});

test("a reload in the middle of a turn keeps the draft, and gets that turn's reply", async (t) => {
  const { chat, host } = await visit(t);
  const call = nextRequest(host);
  await chat.send(QUESTION);
  await chat.sees("Looking it up…");
  await chat.box.fill("And her pho");
  await chat.page.reload();
  await chat.sees(QUESTION);
  json({ email: "late@example.com" })(await call, "");
  await chat.sees("It is late@example.com.");
  assert.deepEqual([host.seen.length, await chat.box.inputValue()], [1, "And her pho"]);
});

test("a limit says how long to wait, and a message that can never pass is not offered again", async (t) => {
  const { chat, account } = await visit(t, { refusals: ["429", "413"] });
  await account.call("PUT", "/v1/settings", { limits: { turns_per_user_minute: 1 } });
  await chat.say(QUESTION);
  await chat.say(QUESTION);
  await chat.sees(/Try again in \d+ seconds?\./);
  assert.equal(await chat.button("Try again").count(), 1);

  const headers = { "access-control-allow-origin": "*" };
  await chat.page.route(MESSAGES, (route) => route.fulfill({ status: 413, headers, body: "<h1>A proxy's page</h1>" }));
  await chat.say(QUESTION);
  await chat.sees("This message is too large to send.");
  assert.equal(await chat.button("Try again").count(), 0);
});

test("the limit on a message's length is the API's", async (t) => {
  const { chat } = await visit(t);
  const longest = `${QUESTION} `.padEnd(15_999, "x").concat("🚚");
  await chat.send(`${longest}!`);
  await chat.sees("A message can have up to 16,000 characters.");
  assert.equal(await chat.turns.count(), 0);
  await chat.say(longest);
  await chat.sees("It is ana@example.com.");
});
