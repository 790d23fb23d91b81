// The element: its sessions, what it remembers and for whom, its layouts and its languages.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { json } from "../console/support/stage.js";
import { World } from "../console/support/world.js";
import { openChat, PHONE } from "./support/chat.js";
import { Site } from "./support/site.js";

const QUESTION = "What is the email of Ana?";
const OPENER = "I need the email of a person";
const FLOATING = 'session-url="/session" floating';
const world = new World();

/** @param {Partial<Site>} [traits] */
async function startSite(traits) {
  const { account, host, lookup } = await world.account();
  await account.publish({ ...lookup, examples: [...lookup.examples, { message: OPENER, arguments: {} }] });
  host.script = Array(9).fill(json({ email: "ana@example.com" }));
  return Object.assign(await new Site(account).start(), traits);
}

/**
 * Gives the site a key of its own. The function that this returns ends its tokens, by replacing that key.
 * @param {Site} site
 */
function withOwnKey(site) {
  const { account } = site;
  const { api_key, key_id } = world.forgium.operate("key", "create", account.id, "--scope", "chat");
  site.account = Object.assign(Object.create(account), { key: api_key });
  return () => {
    world.forgium.operate("key", "revoke", key_id);
    site.account = account;
  };
}

const comeBack = () => document.dispatchEvent(new Event("visibilitychange"));

test("a suggestion starts the conversation, which a reload and a new token both continue", async (t) => {
  const site = await startSite();
  const endTokens = withOwnKey(site);
  const chat = await openChat(world, t, site.url, { refusals: ["401"] });
  await chat.sees("How can I help?");
  await chat.isAccessible();
  await chat.button(OPENER).click();
  await chat.settled();
  assert.ok(await chat.hasFocus(chat.box));
  await chat.say("Ana");

  await chat.page.reload();
  await chat.sees("ana@example.com");
  endTokens();
  await chat.say(QUESTION);
  assert.equal(await chat.element.locator("[data-state=answered]").count(), 3);
  const conversations = new Set(chat.posted("/messages").map((request) => request.postDataJSON().conversation_id));
  assert.deepEqual([conversations.size, site.tokens.length], [1, 3]);
  const stored = await chat.stored();
  assert.ok(stored.includes(QUESTION) && !site.tokens.some((token) => stored.includes(token)));
});

test("the next user of a browser never sees the last one's conversation", async (t) => {
  const site = await startSite();
  const chat = await openChat(world, t, site.url, { refusals: ["401"] });
  /** @type {[string | undefined, () => Promise<unknown>][]} */
  const changes = [
    ["u2", () => chat.page.reload()],
    ["u3", () => chat.page.evaluate(comeBack)],
    ["u4", () => chat.element.evaluate((element) => Object(element).reset())],
    [undefined, () => chat.page.evaluate(comeBack)],
  ];
  for (const [user, notice] of changes) {
    await chat.say(QUESTION);
    await chat.box.fill("A private draft");
    site.user = user;
    await notice();
    await chat.sees(user ? "How can I help?" : "Sign in to use the chat.");
    assert.equal(await chat.turns.count(), 0);
    assert.doesNotMatch(await chat.stored(), /Ana|private/);
  }
  await chat.isAccessible();
  site.user = "u5";
  await chat.button("Try again").click();
  assert.equal(await chat.box.inputValue(), "");
});

test("a message is not sent as the user who has signed in since it was written", async (t) => {
  const site = await startSite();
  const endTokens = withOwnKey(site);
  const chat = await openChat(world, t, site.url, { refusals: ["401"] });
  await chat.say(QUESTION);
  endTokens();
  site.user = "u2";
  await chat.send("Something private");
  await chat.sees("How can I help?");
  await chat.say(QUESTION);
  const asNextUser = chat.posted("/messages").filter((it) => it.headers().authorization.endsWith(site.tokens[1]));
  assert.deepEqual(
    asNextUser.map((request) => request.postDataJSON().data.text),
    [QUESTION],
  );
});

test("a new conversation can be taken back", async (t) => {
  const chat = await openChat(world, t, (await startSite()).url);
  await chat.say(QUESTION);
  await chat.button("New conversation").click();
  await chat.button("Back to the last conversation").click();
  await chat.sees("ana@example.com");
  await chat.button("New conversation").click();
  await chat.say(QUESTION);
  const [first, second] = await chat.raised("reply");
  assert.notEqual(first.conversation_id, second.conversation_id);
});

test("a floating chat asks for nothing until it opens, and works by keyboard alone", async (t) => {
  const site = await startSite({ attributes: FLOATING, scriptAttributes: 'type="module"' });
  const chat = await openChat(world, t, site.url);
  const { keyboard } = chat.page;
  await chat.isAccessible();
  assert.equal(site.tokens.length, 0);

  await keyboard.press("Tab");
  await keyboard.press("Enter");
  await chat.element.locator("textarea:focus").waitFor();
  await chat.page.evaluate(() => addEventListener("keydown", (event) => event.key === "?" && event.preventDefault()));
  await keyboard.type(QUESTION);
  await keyboard.press("Enter");
  await chat.settled();
  assert.equal(await chat.element.locator(".question").innerText(), QUESTION);
  await chat.isAccessible();

  await chat.page.reload();
  await chat.sees("ana@example.com");
  assert.ok(!(await chat.hasFocus(chat.box)));
  await chat.box.press("Escape");
  assert.ok((await chat.hasFocus(chat.button("Open the chat"))) && (await chat.box.isHidden()));
  assert.deepEqual((await chat.raised("toggle")).at(-1), { open: false });
});

test("on a phone, a floating chat fills the screen, in Spanish if the page is", async (t) => {
  const site = await startSite({ attributes: FLOATING, pageAttributes: 'lang="es-AR"' });
  const chat = await openChat(world, t, site.url, PHONE);
  await chat.button("Abrir el chat").tap();
  await chat.sees("¿En qué puedo ayudar?");
  await chat.say(`${QUESTION} ${"x".repeat(200)}`);
  await chat.isAccessible();
  const panel = chat.element.locator("dialog:modal");
  assert.deepEqual(await panel.boundingBox(), { x: 0, y: 0, ...PHONE.viewport });
  assert.ok(await panel.locator(".scroller").evaluate((it) => it.scrollWidth === it.clientWidth));
  await panel.getByRole("button", { name: "Cerrar el chat" }).tap();
  await chat.button("Abrir el chat").waitFor();
});

test("the page's styles stay out, and its theme and words come in", async (t) => {
  const attributes =
    'session-url="/session" theme="dark" lang="es" heading="Ayuda" greeting="Hola" no-photos local-time';
  const chat = await openChat(world, t, (await startSite({ attributes })).url, { timezoneId: "America/Lima" });
  await chat.sees("Ayuda");
  await chat.sees("Hola");
  await chat.element.evaluate((element) => element.style.setProperty("--forgium-accent", "rgb(0, 100, 0)"));
  await chat.say(QUESTION);
  await chat.sees("Esto es lo que encontré");
  assert.equal(chat.posted("/messages")[0].postDataJSON().data.time_zone, "America/Lima");
  assert.equal(await chat.button("Adjuntar una foto").count(), 0);

  /** @type {(selector: string, properties: string[]) => Promise<string[]>} */
  const style = (selector, properties) =>
    chat.element
      .locator(selector)
      .evaluate((it, names) => names.map((name) => getComputedStyle(it).getPropertyValue(name)), properties);
  const inherited = ["font-size", "font-style", "letter-spacing", "text-transform", "text-align"];
  assert.deepEqual(await style(".reply", inherited), ["15px", "normal", "normal", "none", "start"]);
  assert.deepEqual(await style(".question", ["background-color"]), ["rgb(0, 100, 0)"]);
  assert.deepEqual(await style(".panel", ["background-color"]), ["rgb(23, 26, 33)"]);
});

test("a page can bring its own token and send a message, and is told of a handoff", async (t) => {
  const site = await startSite({ attributes: "floating" });
  await site.account.call("PUT", "/v1/settings", { handoff: true });
  const chat = await openChat(world, t, site.url);
  const text = "I want to talk to a person";
  await chat.element.evaluate((element, text) => {
    const getToken = async () => (await (await fetch("/other", { method: "POST" })).json()).token;
    return Object(Object.assign(element, { getToken })).send(text);
  }, text);
  await chat.settled();
  const [{ conversation_id, run_id, text: reply }] = await chat.raised("reply");
  assert.deepEqual(await chat.raised("handoff"), [{ conversation_id, run_id, messages: [{ text, reply }] }]);
});

test("an origin that is not listed is named to the developer", async (t) => {
  const site = await startSite({ attributes: FLOATING });
  await site.account.call("PUT", "/v1/settings", { allowed_origins: [] });
  const chat = await openChat(world, t, site.url, { refusals: ["net::ERR_FAILED"] });
  await chat.button("Open the chat").click();
  await chat.sees("The assistant can't be reached.");
  assert.ok(String((await chat.raised("error"))[0].message).includes(`allowed_origins lacks ${site.url}`));
  assert.match(chat.tab.errors.pop() ?? "", /CORS/);
});

test("a conversation and its view work unbundled and without the element, on an API key", async (t) => {
  const { account } = await startSite();
  const tab = await world.open(t, `${world.forgium.url}/console`);
  await tab.page.route("**/assets/**", (route) => {
    const source = new URL(`../../web/widget${new URL(route.request().url()).pathname}`, import.meta.url);
    return route.fulfill({ path: fileURLToPath(source) });
  });
  const ask = async (/** @type {string[]} */ [key, text]) => {
    const paths = ["conversation/client", "conversation/conversation", "views/conversation", "views/words"];
    const modules = await Promise.all(paths.map((path) => import(`/assets/${path}.js`)));
    const { Client, Conversation, ConversationView, wordsFor } = Object.assign({}, ...modules);
    const conversation = new Conversation({ client: new Client("", async () => key, "u1"), context: () => ({}) });
    document.body.append(new ConversationView(conversation, { words: wordsFor([]), openers: [] }).element);
    const firstStep = new Promise((onTrace) => conversation.observers.add({ onTrace }));
    conversation.say(text);
    return (await firstStep).capability;
  };
  assert.equal(await tab.page.evaluate(ask, [account.key, QUESTION]), "lookup_person");
  await tab.sees("ana@example.com");
});
