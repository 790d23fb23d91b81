// Signing in, where the key goes, and what each scope is offered.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MARKUP } from "./support/browser.js";
import { World } from "./support/world.js";

const world = new World();

test("dev's link signs in, and the key reaches no URL, cookie or log", async (t) => {
  const { key } = world.forgium.demo;
  const tab = await world.open(t, world.forgium.link);
  await tab.follow("Capabilities");
  await tab.page.reload();
  await tab.sees("list_consorcios");

  assert.equal(tab.page.url(), `${world.forgium.url}/console#/capabilities`);
  for (const request of tab.requests) {
    const [sent] = request.url().split("#");
    assert.ok(sent.startsWith(world.forgium.url) && !sent.includes(key), sent);
  }
  assert.deepEqual(await tab.page.context().storageState(), { cookies: [], origins: [] });
  assert.ok(!world.forgium.log.includes(key));

  await tab.press("Sign out");
  await tab.sees("API key");
  assert.equal(await tab.page.evaluate(() => sessionStorage.length), 0);
});

test("outside dev, a link with a key signs nobody in", async (t) => {
  const tab = await world.open(t, `${world.forgium.url}/console`);
  await tab.sees("API key");
  await tab.hideDemoHost();
  const asked = tab.page.waitForResponse("**/console/host.json");
  await tab.page.goto(world.forgium.link);
  await (await asked).finished();
  await tab.page.reload();

  await tab.sees("API key");
  assert.equal(tab.page.url(), `${world.forgium.url}/console`);
});

test("a wrong key is explained, and one that is revoked signs its tab out and leaves only its drafts", async (t) => {
  const { account } = await world.account();
  const tab = await world.open(t, `${world.forgium.url}/console`, { refusals: ["401", "401"] });
  await tab.field("API key").fill("fgk_wrong");
  await tab.press("Sign in");
  await tab.sees("The key was not accepted");
  await tab.field("API key").fill(account.key);
  await tab.press("Sign in");
  await tab.sees(`Acme ${MARKUP}`);
  await tab.sees("No turns in the last 30 days");

  await tab.follow("Playground");
  await tab.say("Book the barbecue");
  await tab.visit("#/capabilities/new");
  await tab.field("Definition").fill("half written");

  const another = await account.withScope("admin");
  await account.revokeKey();
  await tab.refocus();
  await tab.sees("It has been revoked or has expired");
  assert.doesNotMatch(await tab.page.evaluate(() => JSON.stringify(sessionStorage)), /barbecue|fgk_/);
  await tab.field("API key").fill(another.key);
  await tab.press("Sign in");
  assert.equal(await tab.field("Definition").inputValue(), "half written");
});

test("a key that is found revoked by a reload leaves nothing of its conversation", async (t) => {
  const { account } = await world.account();
  const tab = await world.open(t, account.link, { refusals: ["401"] });
  await tab.follow("Playground");
  await tab.say("Book the barbecue");
  await account.revokeKey();
  await tab.reload();
  await tab.sees("The key was not accepted");
  assert.equal(await tab.page.evaluate(() => sessionStorage.length), 0);
});

test("a tab that starts without a connection can try again, and another key sees nothing of the first's", async (t) => {
  const { account } = await world.account();
  const tab = await world.open(t, account.link, { refusals: ["503", "503", "403"] });
  const reloadOffline = async () => {
    await tab.page.route("**/v1/account", (route) => route.fulfill({ status: 503 }), { times: 1 });
    await tab.reload();
  };
  await tab.follow("Playground");
  await tab.say("Book the barbecue");
  await reloadOffline();
  await tab.press("Try again");
  await tab.sees("Book the barbecue");

  await reloadOffline();
  await tab.field("API key").fill((await (await world.account()).account.withScope("chat")).key);
  await tab.press("Sign in");
  await tab.sees("Start a conversation");
});

test("an address that cannot work offers a way on, and no second try", async (t) => {
  const { account } = await world.account();
  const tab = await world.open(t, (await account.withScope("audit")).link, { refusals: ["404"] });
  await tab.visit("#/capabilities/import");
  await tab.sees("Only an admin key can add capabilities");
  await tab.visit(`#/runs/run_${"0".repeat(32)}`);
  await tab.follow("Go to Conversations");
  await tab.sees("No runs found");
});

test("a lost connection is explained, and the page can be tried again", async (t) => {
  const { account } = await world.account();
  const tab = await world.open(t, account.link, { refusals: ["net::ERR_INTERNET_DISCONNECTED"] });
  await tab.page.route("**/v1/**", (route) => route.abort("internetdisconnected"));
  await tab.follow("History");
  await tab.sees("Forgium did not answer");
  await tab.page.unrouteAll();
  await tab.press("Try again");
  await tab.sees("Account created");
});

test("an audit key is offered nothing that changes anything, and sees no message", async (t) => {
  const { account, lookup } = await world.account();
  const { id } = await account.publish(lookup);
  await account.call("PATCH", `/v1/capabilities/${id}`, { capability: { ...lookup, retry_count: 1 } }, 1);
  await account.call("PUT", "/v1/diagnostics/settings", { diagnostic_message_mode: "text" });
  await account.say("u1", "Book the barbecue for Saturday");
  const tab = await world.open(t, (await account.withScope("audit")).link);

  const path = [
    "Capabilities",
    "lookup_person",
    "Usage",
    "Revisions",
    "Gaps",
    "Every gap",
    "History",
    "Credentials",
    "Settings",
  ];
  for (const link of path) {
    await tab.follow(link);
    if (link === "Gaps") {
      await tab.main.locator("summary").click();
      await tab.sees("No capability covers this");
    }
    const controls = tab.main.locator("button, textarea:read-write, a[href*='/new'], a[href*='/test']");
    assert.deepEqual(await controls.allTextContents(), [], link);
    assert.doesNotMatch(await tab.main.innerText(), /barbecue/);
  }
  assert.equal(await tab.page.getByRole("link", { name: "Playground" }).count(), 0);
  assert.deepEqual(new Set(tab.requests.map((request) => request.method())), new Set(["GET"]));
});

test("a chat key gets the playground alone", async (t) => {
  const { account, lookup } = await world.account();
  await account.publish(lookup);
  const tab = await world.open(t, (await account.withScope("chat")).link, { refusals: ["403"] });
  assert.deepEqual(await tab.page.getByRole("link").allTextContents(), ["Playground"]);
  await tab.field("Message").fill("What is the email of Ana?");
  await tab.press("Send");
  await tab.sees(`ana@example.com ${MARKUP}`);
});

test("the keyboard alone reaches a capability and disables it", async (t) => {
  const { account, lookup } = await world.account();
  const { id } = await account.publish(lookup);
  const tab = await world.open(t, account.link);
  const focused = () => tab.page.locator(":focus").textContent();
  const activate = async (/** @type {string} */ name, key = "Tab") => {
    for (let presses = 0; (await focused()) !== name; presses++) {
      assert.ok(presses < 20, `${name} is out of reach`);
      await tab.page.keyboard.press(key);
    }
    await tab.navigate(() => tab.page.keyboard.press("Enter"));
  };
  await activate("Capabilities", "Shift+Tab");
  await activate("lookup_person");
  await activate("Disable");
  assert.equal(await focused(), "Enable");
  assert.equal((await account.call("GET", `/v1/capabilities/${id}`)).lifecycle_status, "disabled");
});

test("every page fits a phone, and the theme can be switched", async (t) => {
  const { account, lookup } = await world.account();
  await account.publish({ ...lookup, name: "a".repeat(64), description: "ñ".repeat(2000) });
  await account.say("u1", "Book the barbecue");
  const tab = await world.open(t, account.link, { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  const path = [
    "Playground",
    "Capabilities",
    "a".repeat(64),
    "Contract test",
    "Revisions",
    "Conversations",
    "Recall",
    "Settings",
    "Keys",
    "Widget",
    "Gaps",
    "History",
    "Credentials",
    "Overview",
  ];
  for (const link of path) {
    await tab.follow(link);
    assert.equal(await tab.page.evaluate(() => document.documentElement.scrollWidth), 360, link);
  }
  const sections = tab.field("Sections");
  assert.ok(await sections.evaluate((links) => links.scrollWidth <= links.clientWidth), "a section is out of sight");
  const background = () => tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.notEqual(await background(), "rgb(255, 255, 255)");
  await tab.press("Switch between light and dark");
  assert.equal(await background(), "rgb(255, 255, 255)");
});
