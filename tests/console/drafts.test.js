// Typed work is never lost, and unsaved work never looks published.

import assert from "node:assert/strict";
import { test } from "node:test";
import { json, startStage } from "./support/stage.js";
import { World } from "./support/world.js";

const world = new World();
const [OLD, NEW] = ['"retry_count": 0', '"retry_count": 3'];

test("edits are marked, outlive a reload, and go only once that is confirmed", async (t) => {
  const { tab } = await world.openLookup(t);
  await tab.edit(OLD, NEW);
  await tab.reload();
  await tab.sees("Unsaved edits");
  for (const action of ["Sign out", "Discard"]) {
    await tab.press(action);
    await tab.press("Cancel");
  }
  await tab.follow("Capabilities");
  await tab.follow("Edits to lookup_person");
  assert.ok((await tab.field("Definition").inputValue()).includes(NEW));

  await tab.press("Discard");
  await tab.navigate(() => tab.press("Discard"));
  assert.ok((await tab.field("Definition").inputValue()).includes(OLD));
  await tab.loses("Unsaved edits");
});

test("what is typed during a save stays, and can be saved in turn", async (t) => {
  const { account, path, tab } = await world.openLookup(t);
  await tab.page.route(
    `**${path}`,
    async (route) => {
      await tab.edit("30000", "20000");
      await route.continue();
    },
    { times: 1 },
  );
  await tab.edit(OLD, NEW);
  await tab.navigate(() => tab.press("Save"));
  await tab.sees("Unsaved edits");
  await tab.navigate(() => tab.press("Save"));
  const { revision, capability } = await account.call("GET", path);
  assert.deepEqual([revision, capability.retry_count, capability.timeout_ms], [3, 3, 20000]);
});

test("edits to a capability that was deleted meanwhile can be published anew", async (t) => {
  const { account, path, tab } = await world.openLookup(t, ["404", "404"]);
  await tab.edit(OLD, NEW);
  await account.raw("DELETE", path, undefined, 1);
  await tab.navigate(() => tab.press("Save"));
  await tab.sees("deleted while you were editing");
  await tab.navigate(() => tab.press("Publish"));
  assert.equal((await account.call("GET", "/v1/capabilities")).capabilities[0].capability.retry_count, 3);
});

test("a contract test calls the edited URL, and a verdict goes with the text that it was about", async (t) => {
  const { host, tab } = await world.openLookup(t);
  const moved = await startStage(json({ email: "ana@example.com" }));
  await tab.press("Validate");
  await tab.sees("The definition is valid");
  await tab.edit(host.url, moved.url);
  await tab.loses("The definition is valid");

  await tab.follow("Contract test");
  await tab.press("Run test");
  await tab.sees("Your unsaved edits passed");
  assert.deepEqual([host.seen.length, moved.seen.length], [0, 1]);
});

test("saving no change makes no revision", async (t) => {
  const { account, lookup, path, tab } = await world.openLookup(t);
  await tab.field("Definition").fill(JSON.stringify(lookup));
  await tab.press("Save");
  await tab.sees("nothing was saved");
  assert.equal((await account.call("GET", path)).revision, 1);
});

test("disabling a capability while editing it is no conflict", async (t) => {
  const { account, path, tab } = await world.openLookup(t);
  await tab.edit(OLD, NEW);
  for (const action of ["Disable", "Save"]) await tab.navigate(() => tab.press(action));
  const { lifecycle_status: state, capability } = await account.call("GET", path);
  assert.deepEqual([state, capability.retry_count], ["disabled", 3]);
});

test("a backtest that was refused is not said to have run", async (t) => {
  const { tab } = await world.openLookup(t, ["422"]);
  await tab.edit(OLD, '"retry_count": 99');
  await tab.press("Backtest");
  await tab.sees("1 fault to mend");
  await tab.edit("99", "1");
  assert.doesNotMatch(await tab.main.innerText(), /since its backtest/);
});
