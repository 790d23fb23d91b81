// Chat through a scripted model that streams its answer.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MARKUP } from "./support/browser.js";
import { json, startStage } from "./support/stage.js";
import { World } from "./support/world.js";

const call = { id: "c1", function: { name: "lookup_person", arguments: '{"name":"Ana"}' } };
const model = await startStage(json({}, 500));
const world = new World({ FORGIUM_MODEL: "scripted", FORGIUM_MODEL_URL: `${model.url}/v1` });

/** @param {string} content */
const delta = (content) => `data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`;

test("text and steps appear while the model is still writing, and withdrawn text goes", async (t) => {
  const { account, lookup } = await world.account();
  await account.publish(lookup);
  model.script.push(json({ choices: [{ message: { tool_calls: [call] }, finish_reason: "tool_calls" }] }));
  /** @type {Promise<import("node:http").ServerResponse>} */
  const asked = new Promise((resolve) => model.script.push(resolve));
  const tab = await world.open(t, account.link);
  await tab.follow("Playground");
  await tab.field("Message").fill(`What is the email of Ana? ${MARKUP}`);
  await tab.press("Send");

  const answer = (await asked).writeHead(200, { "content-type": "text/event-stream" });
  answer.write(delta("Here is ana@example.com 🚚. ") + delta("It is as follows. "));
  await tab.sees("Here is ana@example.com 🚚.");
  await tab.sees("Result received");

  answer.end(`${delta("The balance is 740.")}data: [DONE]\n\n`);
  await tab.sees("ungrounded_answer_replaced");
  await tab.sees("Answered");
  assert.doesNotMatch(await tab.page.locator(".bubble.reply").innerText(), /Here is|740/);
  await tab.sees(`ana@example.com ${MARKUP}`);
});
