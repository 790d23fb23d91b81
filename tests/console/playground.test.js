// Chat through the built-in engine, with the demo host and with a scripted one.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MARKUP } from "./support/browser.js";
import { json } from "./support/stage.js";
import { World } from "./support/world.js";

const world = new World();
const demo = () => world.forgium.demo;

/**
 * @param {import("node:test").TestContext} t
 * @param {import("./support/forgium.js").Account} account
 * @param {string[]} [refusals]
 */
async function openPlayground(t, account, refusals) {
  const tab = await world.open(t, account.link, { refusals });
  await tab.follow("Playground");
  return tab;
}

test("a turn is shown with its trace, as the chosen user, and outlives a visit elsewhere and a reload", async (t) => {
  const tab = await openPlayground(t, demo());
  await tab.field("User ID").fill("manager");
  await tab.press("¿Qué consorcios tengo?");
  await tab.sees("Mirador del Río");
  await tab.sees(/^Endpoint \d/);
  const steps = await tab.field("Trace").getByRole("listitem").allTextContents();
  assert.deepEqual(steps, ["Selectedlist_consorcios · rev 1", "Result received", "Final response"]);

  await tab.follow("Overview");
  await tab.follow("Playground");
  await tab.sees("Mirador del Río");
  await tab.field("Language").selectOption("es");
  await tab.field("Message").fill("half typed");
  await tab.reload();
  await tab.sees("Mirador del Río");
  await tab.sees("Result received");
  const kept = await Promise.all(["User ID", "Language", "Message"].map((label) => tab.field(label).inputValue()));
  assert.deepEqual(kept, ["manager", "es", "half typed"]);
  await tab.press("New conversation");
  await tab.sees("Start a conversation");
});

test("the demo greets in its account's Spanish, and serves each example that it offers", async (t) => {
  const tab = await openPlayground(t, demo());
  const offered = await tab.main.locator(".chip").allTextContents();
  await tab.say("Hola");
  await tab.sees(/Puedo ayudar con esto:\s+- Buscar los datos de contacto/);
  assert.doesNotMatch(await tab.page.locator(".bubble.reply").innerText(), /\b(the|an|of)\b/);

  assert.equal(offered.length, 4);
  for (const text of offered) {
    const { outcome } = await demo().say("u2", text);
    assert.match(outcome, /answered|interaction/, text);
  }
});

test("under any key, a double click only selects, and a confirmation goes to the demo host", async (t) => {
  const tab = await openPlayground(t, await demo().withScope("admin"));
  await tab.say("Cancelar el gasto de internet");
  await tab.field("Selection").getByRole("button", { name: /Julio/ }).dblclick({ delay: 150 });
  await tab.sees("$42.000", tab.field("Confirmation"));
  const isCancelled = async () => (await demo().call("GET", "/demo/expenses?user_id=u1")).expenses[1].cancelled;
  assert.equal(await isCancelled(), false);

  await tab.press("Confirm");
  await tab.sees("Host reported to Forgium");
  assert.equal(await isCancelled(), true);
  assert.match(await demo().raw("GET", "/v1/events"), /interaction\.reported.*"completed"/);
});

test("an image becomes a card, and a file that is none is refused in words", async (t) => {
  const tab = await openPlayground(t, demo());
  const picker = tab.page.locator("input[type=file]");
  await picker.setInputFiles("images/invoice.png");
  await tab.press("Send");
  await tab.sees(/Regist/, tab.field("Confirmation"));
  await tab.press("Dismiss");
  await tab.sees("Nothing was changed", tab.field("Confirmation"));

  await picker.setInputFiles({ name: MARKUP, mimeType: "text/plain", buffer: Buffer.from("words") });
  await tab.sees(MARKUP);
  await tab.press("Send");
  await tab.sees("no image that the browser can open");
});

test("suggestions are buttons that answer the question", async (t) => {
  const { account, lookup } = await world.account();
  for (const [name, side] of [
    ["list_north", "north"],
    ["list_south", "south"],
  ]) {
    const examples = [{ message: `Show the parking spaces ${side} ${MARKUP}`, arguments: {} }];
    const input_schema = { ...lookup.input_schema, required: [] };
    await account.publish({ ...lookup, name, description: `Parking spaces ${side} ${MARKUP}`, input_schema, examples });
  }
  const tab = await openPlayground(t, account);
  await tab.sees(MARKUP);
  await tab.say("Show the parking spaces");
  await tab.sees("needs_confirmation");
  await tab.field("Conversation").getByRole("button", { name: /south/ }).click();
  await tab.sees("list_south · rev 1");
  await tab.sees(`ana@example.com ${MARKUP}`);
});

test("a host's card stays text, and without the demo host it can only be dismissed", async (t) => {
  const { account, host, lookup } = await world.account();
  const { capabilities } = await demo().call("GET", "/v1/capabilities");
  const { output_schema, result_handling } = capabilities.at(-1).capability;
  await account.publish({ ...lookup, output_schema, result_handling });
  const offer = { operation: "write_to", expires_at: new Date(Date.now() + 600_000) };
  const preview = { title: `Title ${MARKUP}`, fields: [{ label: `Label ${MARKUP}`, value: `Value ${MARKUP}` }] };
  const options = ["a", "b"].map((ref) => ({ option_ref: ref, label: `Option ${MARKUP}` }));
  host.script.push(
    json({ status: "selection_required", selection: { ...offer, selection_ref: "s", options } }),
    json({ status: "confirmation_required", confirmation: { ...offer, operation_ref: "o", preview } }),
  );
  const tab = await world.open(t, account.link);
  await tab.hideDemoHost();
  await tab.follow("Playground");
  await tab.field("User ID").fill(MARKUP);

  await tab.say("What is the email of Ana?");
  await tab.sees(`Option ${MARKUP}`);
  await tab.say("What is the email of Eva?");
  for (const part of ["Title", "Label", "Value"]) await tab.sees(`${part} ${MARKUP}`);
  assert.ok(await tab.page.getByRole("button", { name: "Confirm" }).isDisabled());
  await tab.press("Dismiss");
  await tab.sees("Console reported to Forgium");
  assert.match(await account.raw("GET", "/v1/events"), /interaction\.reported.*"cancelled"/);
});

test("the demo host refuses a revoked key, a key that may not chat, and another account's", async () => {
  const [revoked, chat] = [await demo().withScope("admin"), await demo().withScope("chat")];
  await revoked.revokeKey();
  await chat.call("GET", "/demo/expenses");
  for (const refused of [revoked, await demo().withScope("audit"), (await world.account()).account]) {
    await assert.rejects(refused.call("GET", "/demo/expenses"), /unauthorized/);
  }
});

test("on a phone a card is in view, and it closes when it expires", async (t) => {
  const tab = await world.open(t, demo().link, { viewport: { width: 360, height: 740 } });
  await tab.page.clock.install();
  await tab.follow("Playground");
  await tab.field("User ID").fill("phone");
  await tab.say("Cancelar el gasto del ascensor");
  const [card, log] = await Promise.all(["Confirmation", "Conversation"].map((name) => tab.field(name).boundingBox()));
  assert.ok(card && log && card.y >= log.y && card.y + card.height <= log.y + log.height);

  await tab.page.clock.fastForward("11:00");
  await tab.sees("Expired");
  assert.equal(await tab.field("Confirmation").getByRole("button").count(), 0);
});

test("a message is offered again only while that could help", async (t) => {
  const tab = await openPlayground(t, demo(), ["429", "413"]);
  const refuseOnce = (/** @type {number} */ status) =>
    tab.page.route("**/messages", (route) => route.fulfill({ status }), { times: 1 });
  const offers = () => tab.page.getByRole("button", { name: "Send again" }).count();
  await refuseOnce(429);
  await tab.say("Hola");
  await tab.press("Send again");
  await tab.sees("Puedo ayudar");
  await refuseOnce(413);
  await tab.say("Hola");
  await tab.sees("Too large");
  assert.deepEqual([await offers(), await tab.page.locator(".turn").count()], [0, 2]);
});
