// One turn: the message, the reply as it streams in, and the trace beside them.

import { sendMessage } from "../../api/chat.js";
import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { problemNotice } from "../../ui/feedback.js";
import { row } from "../../ui/layout.js";
import { InteractionCard } from "./interaction.js";
import { Trace } from "./trace.js";

/**
 * @param {HTMLElement} turns
 * @param {Parameters<typeof sendMessage>[0]} message
 * @param {{ demoPath: string | null, say: (text: string) => Promise<void> }} playground
 */
export async function runTurn(turns, message, { demoPath, say }) {
  const trace = new Trace();
  const answer = h("p", { class: "bubble reply" });
  const question = h("p", { class: "bubble user" }, message.image && thumbnail(message.image), message.text);
  const exchange = h("div", { class: "exchange" }, question, answer);
  const turn = h("article", { class: "turn", "aria-busy": "true" }, exchange, trace.element);
  const follow = () => turns.scrollTo(0, turns.scrollHeight);
  turns.append(turn);
  follow();
  try {
    const onText = (/** @type {string} */ text) => {
      fill(answer, text);
      follow();
    };
    const reply = await sendMessage(message, { onStep: (step) => trace.add(step), onText });
    fill(answer, reply.text);
    trace.finish(reply);
    if (reply.suggestions) {
      const chips = reply.suggestions.map(({ text }) => button(text, () => say(text), "chip"));
      exchange.append(row(chips));
    }
    if (reply.interaction) {
      const card = new InteractionCard(reply.interaction, { ...message, demoPath }, trace, follow);
      exchange.append(card.element);
    }
  } catch (error) {
    const retry = button("Send again", () => runTurn(turns, message, { demoPath, say }));
    answer.replaceWith(problemNotice(error, retry));
  }
  turn.ariaBusy = "false";
  follow();
}

/** @param {File} file */
function thumbnail(file) {
  const address = URL.createObjectURL(file);
  const release = () => URL.revokeObjectURL(address);
  return h("img", { src: address, alt: file.name, onload: release, onerror: release });
}
