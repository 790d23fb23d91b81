// One run: its calls, trace and cost, and the conversation around it.

import { get, url } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { loadRun } from "../../api/runs.js";
import { h } from "../../ui/dom.js";
import { notice, problemNotice } from "../../ui/feedback.js";
import { count, counted, exactTime } from "../../ui/format.js";
import { card, code, facts, page, stack } from "../../ui/layout.js";
import { outcomeBadge, ratingBadge } from "../../ui/outcomes.js";
import { stepList, timingBar } from "../../ui/trace.js";
import { callLink, userName } from "./table.js";
import { transcript, transcriptsAreOff } from "./transcript.js";

/** @typedef {import("../../api/shapes.js").Run} Run */

/** @param {string} id */
export async function runPage(id) {
  const run = await loadRun(id);
  const { model_calls: modelCalls, input_tokens: tokensIn, output_tokens: tokensOut } = run.usage;
  const user = run.user_id ? h("a", { href: url`#/runs?user_id=${run.user_id}` }, run.user_id) : userName(run);
  const calls = run.calls.map((call) => h("div", {}, callLink(call)));
  const particulars = facts([
    ["User", user],
    ["When", exactTime(run.created_at)],
    ["Calls", calls.length > 0 ? calls : "None"],
    ["Model", `${run.model}, ${counted(modelCalls, "call")}`],
    ["Tokens", `${count(tokensIn)} in, ${count(tokensOut)} out`],
  ]);
  const trace = h("div", { class: "trace" }, stepList(run.capability_trace.events), timingBar(run.timing));
  return page(
    {
      title: "Run",
      back: ["#/runs", "Conversations"],
      status: [outcomeBadge(run.outcome), ratingBadge(run.rating)],
      lead: code(id),
    },
    stack(card({ title: "What happened" }, h("div", { class: "pair" }, particulars, trace)), await conversationOf(run)),
  );
}

/** @param {Run} run */
async function conversationOf({ run_id: runId, user_id: userId, conversation_id: conversationId }) {
  if (userId && conversationId) return transcript(userId, conversationId, runId).catch(problemNotice);
  if (!may("administer")) return notice("info", "An audit key is shown no messages");
  if (!(await get("/v1/settings")).transcripts) return transcriptsAreOff();
  return notice("info", "Its message has expired or has been erased");
}
