// Nothing irreversible happens by accident, and no label claims what did not happen.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CREDENTIAL, World } from "./support/world.js";

const world = new World();

test("the second click of a double click presses nothing that the first one drew", async (t) => {
  const { account, path, tab } = await world.openLookup(t);
  const { mouse } = tab.page;
  await tab.navigate(() => tab.press("Disable"));
  await tab.page.getByRole("button", { name: "Enable" }).hover();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
  await tab.follow("Revisions");
  assert.equal((await account.call("GET", path)).lifecycle_status, "disabled");
  assert.ok(!tab.requests.some((request) => request.url().endsWith("/enable")));
});

test("adding a credential never replaces one, and a pasted header is sent once", async (t) => {
  const { account, host, tab } = await world.openLookup(t, ["412"]);
  const sent = async () => (await account.say("u1", "What is the email of Ana?")) && host.headers.at(-1)?.authorization;
  await tab.follow("Credentials");
  await tab.press("Add credential");
  await tab.field("Reference").fill(CREDENTIAL);
  await tab.field("Secret").fill("another");
  await tab.press("Save");
  await tab.sees("it was kept");
  await tab.press("Cancel");
  assert.equal(await sent(), "Bearer token");

  await tab.press("Replace");
  await tab.sees("lookup_person");
  await tab.field("Secret").fill("Bearer another");
  await tab.navigate(() => tab.press("Replace"));
  assert.equal(await sent(), "Bearer another");
});

test("a disabled capability is said to stay so, and to need its credential", async (t) => {
  const { account, lookup, path, tab } = await world.openLookup(t);
  await account.call("PATCH", path, { capability: { ...lookup, retry_count: 2 } }, 1);
  await account.call("POST", `${path}/disable`, undefined, 2);
  await tab.follow("Revisions");
  assert.equal(await tab.page.getByRole("button", { name: /Roll back/ }).count(), 0);
  await tab.follow("1 · Published");
  await tab.press("Roll back to revision 1");
  await tab.press("Roll back");
  await tab.sees("It is still disabled");

  await tab.follow("Credentials");
  await tab.press("Delete");
  await tab.sees("It is used by 1 capability, 1 disabled");
});

test("a dialog that names 300 capabilities keeps its buttons in view", async (t) => {
  const { account, lookup } = await world.account();
  const capabilities = Array.from({ length: 300 }, (_, n) => ({ ...lookup, name: `lookup_${n}` }));
  await account.call("POST", "/v1/capabilities/import", { domain: "people", capabilities });
  const tab = await world.open(t, account.link, { viewport: { width: 360, height: 640 } });
  await tab.follow("Credentials");
  await tab.press("Delete");
  const box = await tab.page.getByRole("button", { name: "Cancel" }).boundingBox();
  assert.ok(box && box.y + box.height < 640);
});

test("an Enter that is held down presses once", async (t) => {
  const { account, path, tab } = await world.openLookup(t);
  await tab.page.getByRole("button", { name: "Disable" }).focus();
  await tab.navigate(() => tab.page.keyboard.down("Enter"));
  await tab.page.keyboard.down("Enter");
  await tab.page.keyboard.up("Enter");
  await tab.follow("Revisions");
  assert.equal((await account.call("GET", path)).lifecycle_status, "disabled");
  assert.ok(!tab.requests.some((request) => request.url().endsWith("/enable")));
});

test("neither Escape nor Back closes a dialog whose work may yet fail", async (t) => {
  const { tab } = await world.openLookup(t, ["409"]);
  await tab.follow("Credentials");
  await tab.page.route("**/v1/capability-credentials/*", async (route) => {
    for (let presses = 0; presses < 3; presses++) await tab.page.keyboard.press("Escape");
    await tab.navigate(() => tab.page.goBack());
    await route.continue();
  });
  await tab.press("Delete");
  await tab.press("Delete");
  await tab.sees("Credential in use");
});
