// The rating of an answer, and the comment that may follow a bad one.

import { MAX_COMMENT_CHARACTERS } from "../conversation/conversation.js";
import { iconButton } from "./controls.js";
import { fill, h } from "./dom.js";

/** @import { Conversation, Turn } from "../conversation/conversation.js" */
/** @import { Words } from "./words.js" */

const RATINGS = /** @type {const} */ (["up", "down"]);

export class Feedback {
  /** Holds the comment's form while it is open. */
  outlet = h("div");
  #isSending = false;

  /**
   * @param {Conversation} conversation
   * @param {Turn} turn
   * @param {Words} words
   * @param {(text: string) => void} remark
   */
  constructor(conversation, turn, words, remark) {
    this.conversation = conversation;
    this.turn = turn;
    this.words = words;
    this.remark = remark;
    this.buttons = RATINGS.map((rating) => iconButton(rating, words[rating], () => this.#rate(rating)));
    this.#press();
  }

  /** @param {string} rating */
  async #rate(rating) {
    if (rating !== this.turn.rating && !(await this.#send(rating))) return;
    fill(this.outlet, rating === "down" && this.#form());
    this.outlet.querySelector("input")?.focus();
  }

  #form() {
    const { comment: label, sendComment, send } = this.words;
    const input = h("input", { "aria-label": label, placeholder: label, maxlength: MAX_COMMENT_CHARACTERS });
    const onsubmit = async (/** @type {Event} */ event) => {
      event.preventDefault();
      const comment = input.value.trim();
      if (comment && !(await this.#send("down", comment))) return;
      this.buttons[1].focus();
      fill(this.outlet);
    };
    const submit = h("button", { class: "plain", "aria-label": sendComment }, send);
    return h("form", { class: "comment", onsubmit }, input, submit);
  }

  /**
   * @param {string} rating
   * @param {string} [comment]
   */
  async #send(rating, comment) {
    if (this.#isSending) return false;
    this.#isSending = true;
    const isTaken = await this.conversation.rate(this.turn, rating, comment);
    this.#isSending = false;
    this.remark(isTaken ? this.words.thanks : this.words.notSent);
    this.#press();
    return isTaken;
  }

  #press() {
    for (const [position, rating] of RATINGS.entries()) {
      this.buttons[position].ariaPressed = String(rating === this.turn.rating);
    }
  }
}
