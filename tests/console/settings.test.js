// Settings, keys and the widget's snippet.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MARKUP } from "./support/browser.js";
import { World } from "./support/world.js";

const world = new World();

test("the form keeps what was typed, points at a fault, and saves only what changed", async (t) => {
  const { account } = await world.account();
  const tab = await world.open(t, account.link, { refusals: ["400"] });
  await tab.follow("Settings");
  await tab.field("Transcripts").check();
  await tab.field("Tokens a day").fill("5000");
  await tab.field("Allowed origins").fill("shop.acme.com");
  await tab.reload();
  await tab.sees("Unsaved changes");
  await tab.press("Save");
  await tab.sees(/^Allowed origins, entry 1, must/);
  assert.equal(await tab.field("Allowed origins").getAttribute("aria-invalid"), "true");

  const theirs = await account.call("PUT", "/v1/settings", { handoff: true, limits: { turns_per_user_minute: 9 } });
  await tab.field("Allowed origins").fill("https://shop.acme.com");
  await tab.navigate(() => tab.press("Save"));
  assert.deepEqual(await account.call("GET", "/v1/settings"), {
    ...theirs,
    transcripts: true,
    allowed_origins: ["https://shop.acme.com"],
    limits: { turns_per_user_minute: 9, tokens_per_day: 5000 },
  });
  await tab.loses("Unsaved changes");
});

test("a key is named, shown once, and revoked after a warning", async (t) => {
  const { account } = await world.account();
  const tab = await world.open(t, account.link);
  await tab.visit("#/settings/keys");
  await tab.press("Create key");
  await tab.field("Name").fill(`Shop ${MARKUP}`);
  await tab.press("Create");
  await tab.sees("Copy the key now");
  await tab.page.keyboard.press("Escape");
  assert.match(await tab.field("Key").innerText(), /^fgk_/);
  await tab.press("Done");
  await tab.sees(`Shop ${MARKUP}`);
  await tab.loses(/fgk_/);

  await tab.press("Revoke");
  await tab.sees("last admin key");
  await tab.press("Revoke");
  await tab.sees("API key");
});

test("the widget's snippet names this installation, and is copied as it is shown", async (t) => {
  const { account } = await world.account();
  const tab = await world.open(t, account.link, { permissions: ["clipboard-read", "clipboard-write"] });
  await tab.visit("#/settings/widget");
  await tab.sees("No origin is allowed yet");
  await tab.field("Heading").fill('Ask "Acme"');
  await tab.press("Copy snippet");
  await tab.sees("Copied");
  assert.deepEqual((await tab.page.evaluate(() => navigator.clipboard.readText())).split("\n"), [
    `<script src="${world.forgium.url}/widget.js" defer></script>`,
    '<forgium-chat session-url="/chat/session" heading="Ask &quot;Acme&quot;" floating></forgium-chat>',
  ]);
});
