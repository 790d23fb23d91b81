// One turn: the message, the reply as it streams in, and the trace beside them.

import { url } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { notice } from "../../ui/feedback.js";
import { duration, sentence } from "../../ui/format.js";
import { muted, row } from "../../ui/layout.js";
import { outcomeBadge } from "../../ui/outcomes.js";
import { citedReply, sourceList } from "../../ui/reply.js";
import { stepList, timingBar } from "../../ui/trace.js";
import { InteractionCard } from "./interaction.js";

/** Below this width a trace stands under its reply, and starts folded so that a card stays in view. */
const WIDE = matchMedia("(width >= 1100px)");

export class TurnView {
  #response = h("div", { class: "response" });
  #heading = h("summary");
  #trace = h("div", { class: "trace" });
  /** @type {InteractionCard | undefined} */
  #card;
  /** @type {import("../../conversation/conversation.js").Answer | undefined} */
  #drawnAnswer;

  /**
   * @param {import("../../conversation/conversation.js").Turn} turn
   * @param {import("./session.js").Session} session
   * @param {(text: string) => void} say
   */
  constructor(turn, session, say) {
    this.turn = turn;
    this.session = session;
    this.say = say;
    const photo = turn.photo?.thumbnail ?? (turn.hasPhoto && h("em", {}, "An image "));
    const exchange = h(
      "div",
      { class: "exchange" },
      h("p", { class: "bubble user" }, photo, turn.message.text),
      this.#response,
    );
    const fold = h(
      "details",
      { class: "trace-fold", "aria-label": "Trace", open: WIDE.matches },
      this.#heading,
      this.#trace,
    );
    this.element = h("article", { class: "turn" }, exchange, fold);
  }

  update() {
    const { answer, failure, textSoFar } = this.turn;
    if (failure) fill(this.#response, this.#failureNotice(failure.code));
    else if (!answer) fill(this.#response, h("p", { class: "bubble reply" }, textSoFar));
    else if (answer !== this.#drawnAnswer) this.#drawAnswer(answer);
    this.#card?.update();
    this.#drawTrace();
    this.element.ariaBusy = String(!answer && !failure);
  }

  /** @param {string} code */
  #failureNotice(code) {
    const { conversation } = this.session;
    const retry = conversation.canRetry(this.turn) && button("Send again", () => conversation.retry(this.turn));
    return notice("bad", sentence(code), h("p", {}, this.session.traceOf(this.turn).problem), retry);
  }

  /** @param {import("../../conversation/conversation.js").Answer} answer */
  #drawAnswer(answer) {
    const { interaction } = this.turn;
    const chips = answer.suggestions.map((text) => button(text, () => this.say(text), "chip"));
    this.#drawnAnswer = answer;
    this.#card = interaction && new InteractionCard(interaction, this.session.hasHost);
    const bubble = h("p", { class: "bubble reply" }, citedReply(answer.text, answer.citations));
    fill(this.#response, bubble, chips.length > 0 && row(chips), this.#card?.element);
  }

  #drawTrace() {
    const { answer, failure } = this.turn;
    const { steps, afterwards, result } = this.session.traceOf(this.turn);
    const list = stepList(steps);
    list.append(...afterwards.map((words) => h("li", { class: "info" }, words)));
    if (!answer || !result) {
      fill(this.#heading, muted(failure ? "No run" : "Under way"));
      return fill(this.#trace, list);
    }
    const { runId, text, citations, capabilities } = answer;
    const run = may("read") ? h("a", { href: url`#/runs/${runId}` }, runId) : muted(runId);
    fill(this.#heading, outcomeBadge(result.outcome), h("strong", {}, duration(result.timing.total_ms)));
    const footer = h("footer", {}, muted(result.model), run);
    fill(this.#trace, list, timingBar(result.timing), sourceList(text, citations, capabilities), footer);
  }
}
