// The demo's capabilities with the built-in engine: cards, photos, the sample page and the README.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { World } from "../console/support/world.js";
import { MESSAGES, openChat } from "./support/chat.js";
import { Site } from "./support/site.js";

const ONE_MATCH = "Cancel the elevator expense";
const TWO_MATCHES = "Cancel the internet expense";
const world = new World();
const file = (/** @type {string} */ path) => readFileSync(new URL(`../../${path}`, import.meta.url));

/**
 * @param {import("node:test").TestContext} t
 * @param {string[]} [refusals]
 */
async function visit(t, refusals) {
  const site = await new Site(world.forgium.demo).start();
  site.user = t.name;
  return openChat(world, t, site.url, { refusals });
}

test("on the sample page, a choice and a confirmation cancel one expense", async (t) => {
  const chat = await openChat(world, t, `${world.forgium.url}/demo#key=${world.forgium.demo.key}`);
  await chat.say(TWO_MATCHES);
  await chat.card.getByRole("button", { name: "July" }).click();
  await chat.sees("Cancel expense");
  assert.ok(await chat.hasFocus(chat.card));
  await chat.button("Confirm").click();
  await chat.sees("Done.");
  await chat.page.getByRole("row", { name: "Internet Julio $42.000 Cancelado" }).waitFor();
  await chat.page.getByRole("row", { name: "Internet Agosto $45.000 Vigente" }).waitFor();

  await chat.say(ONE_MATCH);
  await chat.button("Not now").click();
  await chat.sees("Dismissed. Nothing was changed.");
  await chat.isAccessible();
  assert.ok(!chat.page.url().includes("key") && !(await chat.stored()).includes(world.forgium.demo.key));

  await chat.page.reload();
  await chat.sees("Done.");
  await chat.page.getByLabel("User").selectOption("manager");
  await chat.sees("How can I help?");
  await chat.page.getByRole("row", { name: "Internet Julio $42.000 Vigente" }).waitFor();
});

test("without its link, the sample page gives no session", async (t) => {
  const chat = await openChat(world, t, `${world.forgium.url}/demo`, { refusals: ["401", "401"] });
  await chat.sees("Sign in to use the chat.");
  await chat.tab.sees("open the link to the sample page");
});

test("a double click never confirms, and the host is asked once", async (t) => {
  const chat = await visit(t);
  await chat.say(TWO_MATCHES);
  await chat.button("Not now").click({ trial: true });
  await chat.isAccessible();
  const [{ interaction }] = await chat.raised("reply");
  const { interaction_id, selection } = Object(interaction);
  const preview = { title: "Cancel it", fields: [{ label: "Period", value: "July" }] };
  const confirmation = {
    operation: "cancel_expense",
    operation_ref: "op_7",
    expires_at: selection.expires_at,
    preview,
  };
  await chat.answerNext("select", { confirmation });

  // Two taps in one moment, each of which counts as a first click.
  const isInert = await chat.card.evaluate(async (card) => {
    const press = (/** @type {string} */ selector) => Object(card.querySelector(selector)).click();
    press(".option:last-child");
    await new Promise((resolve) => new MutationObserver(resolve).observe(card, { attributeFilter: ["data-state"] }));
    press(".primary");
    return card.querySelector(".primary:disabled") !== null;
  });
  assert.ok(isInert);
  assert.equal((await chat.raised("select"))[0].option_ref, selection.options[1].option_ref);

  // The second click of a slow double click.
  await chat.button("Confirm").click({ trial: true });
  await chat.button("Confirm").hover();
  await chat.page.mouse.down({ clickCount: 2 });
  await chat.page.mouse.up({ clickCount: 2 });
  assert.deepEqual(await chat.raised("confirm"), []);
  await chat.isAccessible();

  await chat.answerNext("confirm", { status: "completed", message: "It is cancelled." });
  await chat.button("Confirm").dblclick();
  await chat.sees("It is cancelled.");
  const [{ conversation_id }] = await chat.raised("reply");
  const expected = { conversation_id, interaction_id, operation: "cancel_expense", operation_ref: "op_7" };
  assert.deepEqual(await chat.raised("confirm"), [expected]);
});

test("a card says no more than the host has said", async (t) => {
  const chat = await visit(t);
  await chat.say(ONE_MATCH);
  await chat.button("Not now").click();
  assert.match(await chat.card.innerText(), /Dismissed\. Nothing was changed\.$/);
  assert.equal((await chat.raised("dismiss")).length, 1);

  await chat.say(ONE_MATCH);
  await chat.answerNext("confirm", { status: "failed" });
  await chat.button("Confirm").click();
  await chat.sees("This could not be done.");

  await chat.say(ONE_MATCH);
  await chat.answerNext("confirm", "rejection");
  await chat.button("Confirm").click();
  await chat.sees("We can't tell whether this was done.");

  await chat.say(TWO_MATCHES);
  await chat.card.getByRole("button", { name: "July" }).click();
  await chat.sees("That choice did not go through.");
  const codes = (await chat.raised("error")).map((error) => error.code);
  assert.deepEqual(codes, ["host_failed", "no_listener"]);
});

test("a card closes when it expires by Forgium's clock, whatever the device's says", async (t) => {
  const chat = await visit(t);
  await chat.page.clock.install({ time: Date.now() + 3 * 3600_000 });
  await chat.say(ONE_MATCH);
  await chat.button("Confirm").click({ trial: true });
  await chat.page.clock.fastForward("10:10");
  await chat.sees("This has expired, and nothing was changed.");
  assert.equal(await chat.card.getByRole("button").count(), 0);
});

test("a reload closes the cards, since no reference is stored", async (t) => {
  const chat = await visit(t);
  await chat.say(ONE_MATCH);
  await chat.answerNext("confirm", "silence");
  await chat.button("Confirm").click();
  await chat.sees("Working on it…");
  await chat.say(TWO_MATCHES);
  const references = JSON.stringify(await chat.raised("reply")).match(/(?<=_ref":")[^".]+/g) ?? [];
  assert.equal(references.length, 4);

  await chat.page.reload();
  await chat.sees("We can't tell whether this was done.");
  await chat.sees("This is no longer open");
  assert.equal(await chat.element.locator(".card button").count(), 0);
  const stored = await chat.stored();
  assert.ok(stored.includes(TWO_MATCHES) && !references.some((reference) => stored.includes(reference)));
});

test("a card that was lost on its way can be asked for anew", async (t) => {
  const chat = await visit(t, ["net::ERR_FAILED", "409"]);
  await chat.page.route(MESSAGES, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await chat.say(ONE_MATCH);
  await chat.sees("The reply was lost on its way here.");
  await chat.button("Try again").click();
  await chat.sees("Cancel expense");
  assert.equal(await chat.turns.count(), 1);
});

test("a photo is sent as a JPEG of a few megapixels, and another file is refused", async (t) => {
  const chat = await visit(t);
  const picker = chat.element.locator("input[type=file]");
  await picker.setInputFiles({ name: "notes.png", mimeType: "image/png", buffer: Buffer.from("not a picture") });
  await chat.sees("That file can't be opened as a photo.");

  await picker.setInputFiles({ name: "invoice.png", mimeType: "image/png", buffer: file("tests/images/invoice.png") });
  await chat.sees("invoice.png");
  await chat.isAccessible();
  await chat.say("Register this invoice");
  await chat.sees("Register expense");

  await chat.page.route(MESSAGES, () => {});
  await chat.box.evaluate(async (box) => {
    const canvas = new OffscreenCanvas(4000, 3000);
    canvas.getContext("2d");
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], "pasted.png"));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });
  await chat.sees("pasted.png");
  const [request] = await Promise.all([chat.page.waitForRequest(MESSAGES), chat.button("Send").click()]);
  const { media_type, base64 } = request.postDataJSON().data.image;
  const size = await chat.page.evaluate(async (base64) => {
    const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
    const { width, height } = await createImageBitmap(new Blob([bytes]));
    return [width, height];
  }, base64);
  assert.deepEqual([media_type, base64.slice(0, 4), size], ["image/jpeg", "/9j/", [2309, 1732]]);

  await chat.page.reload();
  await chat.sees("Attach the photo again.");
  assert.equal(await chat.button("Try again").count(), 0);
});

test("the README's commands, on one screen, end in a chat in a page of one's own", async (t) => {
  const section = String(file("README.md")).match(/^## A chat in your own page$.*?(?=^## )/ms)?.[0] ?? "";
  assert.ok(section.split("\n").length <= 40);
  const script = section.match(/```sh\n(.*?)```/s)?.[1] ?? assert.fail("the README has no such section");

  const { url, demo } = world.forgium;
  const [cwd, PORT] = [mkdtempSync(join(tmpdir(), "forgium-readme-")), await freePort()];
  const env = { PATH: process.env.PATH, PORT, FORGIUM_AGENT_BASE_URL: url, FORGIUM_AGENT_API_KEY: demo.key };
  const shell = spawn("bash", ["-euo", "pipefail", "-c", script], { cwd, env, detached: true, stdio: "ignore" });
  t.after(() => {
    if (shell.pid && shell.exitCode === null) process.kill(-shell.pid);
    rmSync(cwd, { recursive: true });
  });
  const address = `http://127.0.0.1:${PORT}`;
  while (!(await fetch(address).catch(() => undefined))) {
    assert.equal(shell.exitCode, null);
    await setTimeout(50);
  }

  const chat = await openChat(world, t, address);
  await chat.button("Open the chat").click();
  await chat.say("What is Juan Pérez's email?");
  await chat.sees("juan@example.com");
});

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return String(port);
}
