// A conversation as its user saw it, with what lay behind each reply.

import { url } from "../../api/client.js";
import { loadTranscript } from "../../api/runs.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { notice } from "../../ui/feedback.js";
import { moment } from "../../ui/format.js";
import { code, muted, page, row, stack } from "../../ui/layout.js";
import { continued } from "../../ui/lists.js";
import { outcomeBadge, ratingBadge } from "../../ui/outcomes.js";
import { citedReply, sourceList } from "../../ui/reply.js";
import { callLink } from "./table.js";

/** @typedef {import("../../api/shapes.js").Message} Message */

const MAX_TURNS_AT_ONCE = 1000;

/**
 * @param {string} userId
 * @param {string} id
 */
export const conversationAddress = (userId, id) => url`#/runs/conversation?user_id=${userId}&id=${id}`;

export function transcriptsAreOff() {
  const settings = h("a", { href: "#/settings" }, "Settings");
  return notice("info", "Transcripts are off", h("p", {}, "Turn them on in ", settings, " to read users' messages."));
}

/**
 * @param {string} userId
 * @param {string} id
 */
export async function conversationPage(userId, id) {
  /** @type {[string, string]} */
  const back = [url`#/runs?user_id=${userId}`, userId];
  return page({ title: "Conversation", back, lead: code(id) }, await transcript(userId, id));
}

/**
 * @param {string} userId
 * @param {string} conversationId
 * @param {string} [runId] The turn to point out.
 */
export async function transcript(userId, conversationId, runId) {
  const draw = (/** @type {Message[]} */ messages) => {
    const turns = messages.map((message) => turn(message, message.run_id === runId));
    return h("section", { class: "card chat", "aria-label": "Transcript" }, turns);
  };
  const turns = continued(
    await reaching(await loadTranscript(userId, conversationId), runId),
    "Show later turns",
    draw,
  );
  const current = () => turns.querySelector("[aria-current]");
  const isFarDown = current()?.previousElementSibling;
  return stack(
    isFarDown && row(button("Go to this run's turn", () => current()?.scrollIntoView({ block: "center" }), "small")),
    turns,
    h("small", { class: "muted" }, "Each reading of a transcript is recorded with the key that made it."),
  );
}

/**
 * The first batch, grown until it has this run's turn.
 * @param {import("../../api/batches.js").Batch<Message>} first
 * @param {string} [runId]
 */
async function reaching(first, runId) {
  let { items, older } = first;
  while (runId && older && items.length < MAX_TURNS_AT_ONCE && !items.some((each) => each.run_id === runId)) {
    const next = await older();
    [items, older] = [[...items, ...next.items], next.older];
  }
  return { items, older };
}

/**
 * @param {Message} message
 * @param {boolean} isCurrent
 */
function turn({ run_id: runId, at, text, reply, outcome, citations, calls, rating, comment }, isCurrent) {
  const names = calls.map((call) => call.capability);
  const exchange = h(
    "div",
    { class: "exchange" },
    h("p", { class: "bubble user" }, text || h("em", {}, "An image, which is not kept")),
    h("p", { class: "bubble reply" }, citedReply(reply, citations)),
  );
  const behind = h(
    "aside",
    { class: "trace" },
    h("header", {}, row(outcomeBadge(outcome), ratingBadge(rating)), muted(moment(at))),
    comment && h("q", {}, comment),
    calls.map((call) => h("div", {}, callLink(call))),
    sourceList(reply, citations, names),
    h("footer", {}, isCurrent ? muted("This run") : h("a", { href: url`#/runs/${runId}` }, runId)),
  );
  return h("article", { class: "turn", "aria-current": isCurrent && "true" }, exchange, behind);
}
