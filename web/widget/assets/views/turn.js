// One turn: the user's message, and then the progress, the answer or the failure.

import { Card } from "./card.js";
import { button, iconButton, notice, suggestions } from "./controls.js";
import { fill, h } from "./dom.js";
import { Feedback } from "./feedback.js";
import { markdown } from "./markdown.js";
import { Sources } from "./sources.js";
import { MaskedText } from "./values.js";
import { explain } from "./words.js";

/** @import { Answer, Conversation, Turn } from "../conversation/conversation.js" */
/** @import { Words } from "./words.js" */

/**
 * @typedef {object} Setting
 * @property {Conversation} conversation
 * @property {Words} words
 * @property {() => void} keepFocus Called before a button that may have the focus goes away.
 */

/** In pixels. It leaves the last line of the question in view. */
const SPACE_ABOVE_AN_ANSWER = 64;

export class TurnView {
  #response = h("div", { class: "response" });
  /** What only the last turn offers: suggestions, or another try. */
  #offers = h("div", { class: "offers" });
  /** A screen reader is spared the pieces, and reads the answer once it is whole. */
  #progress = h("div", { class: "reply", "aria-hidden": "true" });
  #turn;
  #setting;
  /** @type {unknown} The answer, the failure or the progress. */
  #drawn;
  /** @type {Card | undefined} */
  #card;

  /**
   * @param {Turn} turn
   * @param {Setting} setting
   */
  constructor(turn, setting) {
    this.#turn = turn;
    this.#setting = setting;
    const { words } = setting;
    const picture = turn.photo?.thumbnail ?? h("em", {}, words.photo);
    const photo = turn.hasPhoto && h("span", { class: "photo", role: "img", "aria-label": words.photo }, picture);
    const question = h("p", { class: "question", part: "question", dir: "auto" }, photo, turn.message.text);
    this.element = h("div", { class: "turn" }, speaker(words.you), question, this.#response);
  }

  /** How far the log scrolls by itself. A long answer is read from its start, and a card is seen whole. */
  get scrollLimit() {
    return this.#card ? Infinity : this.element.offsetTop + this.#response.offsetTop - SPACE_ABOVE_AN_ANSWER;
  }

  update() {
    const { answer, failure } = this.#turn;
    const stage = answer ?? failure ?? this.#progress;
    if (stage !== this.#drawn) {
      this.#drawn = stage;
      this.element.dataset.state = (answer && "answered") ?? (failure && "failed") ?? "waiting";
      if (answer) this.#drawAnswer(answer);
      else if (failure) this.#drawFailure(failure);
      else fill(this.#response, this.#progress);
    }
    if (stage === this.#progress) this.#drawProgress();
    if (this.#turn !== this.#setting.conversation.turns.at(-1)) this.#offers.remove();
    this.#card?.update();
  }

  #drawProgress() {
    const { words } = this.#setting;
    const { step, textSoFar = "" } = this.#turn;
    const doing = { selected: words.lookingUp, result_received: words.writing }[step?.status ?? ""] ?? words.thinking;
    const style = { tableLabel: words.table, drawValue: () => "", hasLinks: false };
    const activity = h("p", { class: "activity" }, h("i"), h("i"), h("i"), !textSoFar && doing);
    fill(this.#progress, markdown(new MaskedText(textSoFar, []), style), activity);
    for (const table of this.#progress.querySelectorAll("[tabindex]")) table.removeAttribute("tabindex");
  }

  /** @param {Answer} answer */
  #drawAnswer(answer) {
    const { conversation, words, keepFocus } = this.#setting;
    const { interaction } = this.#turn;
    const text = new MaskedText(answer.text, answer.citations);
    const sources = new Sources(text.values, answer.capabilities, words);
    const body = markdown(text, { tableLabel: words.table, drawValue: (value) => sources.mark(value), hasLinks: true });
    const say = (/** @type {string} */ suggestion) => {
      keepFocus();
      conversation.say(suggestion);
    };
    this.#card = interaction && new Card(interaction, words);
    fill(this.#offers, answer.suggestions.length > 0 && suggestions(answer.suggestions, say));
    fill(
      this.#response,
      speaker(words.assistant),
      h("div", { class: "reply", part: "reply", dir: "auto" }, body),
      this.#offers,
      this.#card?.element ?? this.#tools(answer, text.values.length > 0 ? sources : undefined),
    );
  }

  /**
   * @param {Answer} answer
   * @param {Sources} [sources]
   */
  #tools(answer, sources) {
    const { conversation, words } = this.#setting;
    const status = h("span", { class: "muted", role: "status" });
    const remark = (/** @type {string} */ text) => fill(status, text);
    const feedback = new Feedback(conversation, this.#turn, words, remark);
    const copy = async () => {
      const copying = navigator.clipboard.writeText(answer.text);
      remark(await copying.then(() => words.copied).catch(() => words.notCopied));
    };
    // A page that is served over plain HTTP has no clipboard.
    const copyButton = navigator.clipboard && iconButton("copy", words.copy, copy);
    const row = h("div", { class: "tools", part: "tools" }, copyButton, feedback.buttons, sources?.button, status);
    return h("div", { "aria-live": "off" }, row, sources?.list, feedback.outlet);
  }

  /** @param {NonNullable<Turn["failure"]>} failure */
  #drawFailure(failure) {
    const { conversation, words, keepFocus } = this.#setting;
    const retry = () => {
      keepFocus();
      conversation.retry(this.#turn);
    };
    fill(this.#offers, conversation.canRetry(this.#turn) && button({ class: "plain" }, retry, words.retry));
    fill(this.#response, notice(explain(failure, words), this.#offers));
  }
}

/** @param {string} name Who speaks next, for those who can't see the layout. */
const speaker = (name) => h("span", { class: "unseen" }, name);
