// Writing, testing and changing capabilities, and their credentials.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MARKUP } from "./support/browser.js";
import { json } from "./support/stage.js";
import { CREDENTIAL, object, World } from "./support/world.js";

const world = new World();

test("faults are marked at their lines, and a mended draft is published", async (t) => {
  const { account, lookup } = await world.account();
  const tab = await world.open(t, account.link, { refusals: ["422"] });
  const marked = () => tab.page.locator("[data-fault]").allTextContents();
  await tab.follow("Capabilities");
  await tab.sees("No capabilities yet");
  await tab.follow("New capability");

  await tab.field("Definition").fill('{\n"name": "a"\n"url": 1\n}');
  await tab.sees("expected a comma or }");
  assert.deepEqual(await marked(), ['"url": 1']);

  const faulty = { ...lookup, timeout_ms: 1, [`a/${MARKUP}`]: true };
  await tab.field("Definition").fill(JSON.stringify(faulty, null, 1));
  await tab.press("Publish");
  await tab.sees("2 faults to mend");
  assert.deepEqual(await marked(), [' "timeout_ms": 1,', ` ${JSON.stringify(`a/${MARKUP}`)}: true`]);

  await tab.field("Definition").fill(JSON.stringify(lookup));
  await tab.press("Validate");
  await tab.sees("Exclusion terms: salaries.");
  await tab.press("Publish");
  await tab.sees("Published lookup_person");
  assert.deepEqual((await account.call("GET", "/v1/capabilities")).capabilities[0].capability, lookup);
});

test("faults that only the service knows come in the same round, from Validate as from Publish", async (t) => {
  const { lookup, tab } = await world.openLookup(t, ["422", "422", "409"]);
  await tab.visit("#/capabilities/new");
  assert.equal(JSON.parse(await tab.field("Definition").inputValue()).auth.credential_ref, "");
  const faulty = {
    ...lookup,
    url: `${lookup.url}/{missing}`,
    auth: { type: "bearer", credential_ref: "cred_unknown" },
    input_schema: object({ name: { type: "string" } }),
  };
  const repeated = JSON.stringify(faulty, null, 1).replace(' "method"', ' "method": "GET",\n "method"');
  await tab.field("Definition").fill(repeated);

  for (const action of ["Validate", "Publish"]) {
    await tab.press(action);
    await tab.sees("5 faults to mend");
    const marked = await tab.page.locator("[data-fault]").allTextContents();
    assert.deepEqual(
      marked.map((line) => line.split('"')[1]),
      ["name", "method", "url", "credential_ref", "name"],
    );
  }
  await tab.field("Definition").fill(JSON.stringify(lookup, null, 1));
  await tab.press("Validate");
  await tab.sees("is taken");
});

test("numbers keep their digits through viewing, editing, diffing and testing", async (t) => {
  const { account, host, lookup } = await world.account();
  const input_schema = object({ id: { type: "integer" }, price: { type: "number" } });
  const capability = { ...lookup, input_schema, examples: [{ message: "Price it", arguments: "EXACT" }] };
  const exact = '{"id":8123456789012345679,"price":1.10}';
  const body = JSON.stringify({ domain: "shop", capability }).replace('"EXACT"', exact);
  const { id } = await account.call("POST", "/v1/capabilities", body);
  const tab = await world.open(t, account.link);
  await tab.follow("Capabilities");
  await tab.follow("lookup_person");

  await tab.edit("8123456789012345679", "8123456789012345678");
  await tab.press("Tidy");
  await tab.navigate(() => tab.press("Save"));
  const edited = exact.replace("679", "678");
  assert.ok((await account.raw("GET", `/v1/capabilities/${id}`)).includes(edited));

  await tab.follow("Revisions");
  assert.deepEqual(await tab.page.locator("mark").allTextContents(), ["8123456789012345679", "8123456789012345678"]);
  assert.match(await tab.page.locator("ins").innerText(), /"price": 1\.10\}/);

  await tab.follow("Contract test");
  await tab.press("Run test");
  await tab.sees("Revision 2 passed");
  assert.deepEqual(host.seen, [edited]);
});

test("a contract test says what was wrong", async (t) => {
  const { account, host, lookup, path, tab } = await world.openLookup(t, ["422", "422", "422"]);
  await account.call("PATCH", path, { capability: { ...lookup, url: `${lookup.url}/{name}` } }, 1);
  await tab.follow("Contract test");
  host.script.push(json({ email: 7 }));
  await tab.press("Run test");
  await tab.sees("response_invalid");
  assert.equal((await tab.main.getByRole("alert").innerText()).split("/email").length, 2);
  await tab.sees('"integer"', tab.page.locator("ins"));

  await tab.field("Arguments").fill('{\n"name": 7\n}');
  await tab.press("Run test");
  await tab.sees("Line 2");

  await tab.field("Arguments").fill('{"name": "Ana"}');
  host.script.push(json({}, 404), json({ email: 7 }));
  await tab.press("Run test");
  await tab.sees("passed, but nothing was proved");
  await tab.press("Run test");
  await tab.navigate(() => tab.press("Use these changes"));
  await tab.sees("Unsaved edits");
  assert.match(await tab.field("Definition").inputValue(), /"email": {"type": "integer"/);
});

test("a stale revision is explained, and unsaved work survives it and a visit elsewhere", async (t) => {
  const { account, lookup, path, tab } = await world.openLookup(t, ["412", "412"]);
  await tab.edit('"retry_count": 0', '"retry_count": 3');
  const deployer = await account.withScope("admin", "Deploy bot");
  await deployer.call("PATCH", path, { capability: { ...lookup, business_rules: [`Theirs ${MARKUP}`] } }, 1);
  await tab.press("Disable");
  await tab.sees("by Deploy bot and is now at revision 2. Nothing was done.");
  await tab.follow("Overview");
  await tab.navigate(() => tab.page.goBack());

  await tab.press("Save");
  await tab.sees("You were looking at revision 1, but it was revised");
  await tab.sees("Theirs", tab.page.locator("ins"));
  await tab.press("Save mine over revision 2");
  await tab.sees("Saved as revision 3");
  const saved = await account.call("GET", path);
  assert.deepEqual([saved.lifecycle_status, saved.capability], ["active", { ...lookup, retry_count: 3 }]);
  await tab.follow("Revisions");
  await tab.sees("by Deploy bot");
});

test("disable, enable, compare, roll back and delete", async (t) => {
  const { account, lookup, path, tab } = await world.openLookup(t, ["404"]);
  await tab.edit('"retry_count": 0', '"retry_count": 2');
  for (const action of ["Save", "Disable", "Enable"]) await tab.navigate(() => tab.press(action));

  await tab.follow("Revisions");
  await tab.field("Compare revision").fill("1");
  await tab.navigate(() => tab.page.keyboard.press("Enter"));
  await tab.navigate(() => tab.field("With revision").press("ArrowDown"));
  const added = await tab.page.locator("ins").allTextContents();
  assert.deepEqual(added, ['  "lifecycle_status": "disabled",', '    "retry_count": 2']);

  await tab.follow("1 · Published");
  await tab.press("Roll back to revision 1");
  await tab.navigate(() => tab.press("Roll back"));
  const restored = await account.call("GET", path);
  assert.deepEqual([restored.revision, restored.capability], [5, lookup]);

  await tab.press("Delete");
  await tab.navigate(() => tab.press("Delete"));
  await tab.sees("No capabilities yet");
  await tab.navigate(() => tab.page.goBack());
  await tab.sees("6 · Deleted");
  assert.equal(await tab.main.getByRole("button").count(), 0);
});

test("a credential can be set and deleted, and never read", async (t) => {
  const { account, tab } = await world.openLookup(t, ["409"]);
  await tab.follow("Credentials");
  await tab.press("Delete");
  await tab.press("Delete");
  await tab.sees("Credential in use");
  await tab.page.keyboard.press("Escape");

  await tab.press("Add credential");
  await tab.field("Reference").fill("cred_shop");
  await tab.field("Secret").fill("s3cret-value");
  await tab.navigate(() => tab.press("Save"));
  await tab.sees("cred_shop");
  await tab.press("Replace");
  assert.equal(await tab.field("Secret").inputValue(), "");
  assert.doesNotMatch(await tab.page.content(), /s3cret/);
  await tab.press("Cancel");

  await tab.press("Delete");
  await tab.navigate(() => tab.press("Delete"));
  const { credentials } = await account.call("GET", "/v1/capability-credentials");
  assert.deepEqual([credentials.length, credentials[0].credential_ref], [1, CREDENTIAL]);
});

test("1,000 capabilities are searched in the browser, and drawn a page at a time", async (t) => {
  const { account, lookup } = await world.account();
  const capabilities = Array.from({ length: 1000 }, (_, n) => ({ ...lookup, name: `lookup_${1000 + n}` }));
  capabilities[777].description = "Envíos a Añatuya";
  await account.call("POST", "/v1/capabilities/import", { domain: "people", capabilities });
  const tab = await world.open(t, account.link);
  const names = () => tab.main.locator("td a").allTextContents();

  await tab.follow("Capabilities");
  const reads = () => tab.requests.filter((request) => request.url().includes("/v1/")).length;
  const before = reads();
  await tab.press("Next");
  await tab.sees("51–100 of 1,000");
  assert.deepEqual(
    await names(),
    capabilities.slice(50, 100).map(({ name }) => name),
  );
  await tab.field("Search capabilities").pressSequentially("anatuya ENVIOS");
  assert.deepEqual(await names(), ["lookup_1777"]);
  await tab.field("State").selectOption("disabled");
  await tab.sees("Nothing matches");
  assert.equal(reads(), before);
});

test("a long history is read only when asked for, and only as far as it is shown", async (t) => {
  const { account, lookup, path, tab } = await world.openLookup(t, ["404"]);
  for (let revision = 1; revision < 205; revision++) {
    await account.call("PATCH", path, { capability: { ...lookup, timeout_ms: 1000 + revision } }, revision);
  }
  const reads = () => tab.requests.filter((request) => request.url().includes("/history?")).length;
  const shown = () => tab.field("Revisions").getByRole("listitem").count();
  assert.equal(reads(), 0);
  await tab.follow("Revisions");
  assert.deepEqual([reads(), await shown()], [1, 50]);
  await tab.press("Show older revisions");
  await tab.sees("106 · Revised");
  assert.deepEqual([reads(), await shown()], [2, 100]);

  await account.raw("DELETE", path, undefined, 205);
  await tab.follow("204 · Revised");
  await tab.sees("206 · Deleted");
});
