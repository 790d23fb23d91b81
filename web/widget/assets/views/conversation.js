// A whole conversation: its turns, what is shown before the first, and the message box.

import { Composer } from "./composer.js";
import { button, icon, suggestions } from "./controls.js";
import { h } from "./dom.js";
import { TurnView } from "./turn.js";

/** @import { Conversation, Observer, Turn } from "../conversation/conversation.js" */
/** @import { Words } from "./words.js" */

/**
 * @typedef {object} Options
 * @property {Words} words
 * @property {string} greeting
 * @property {string[]} openers Questions to start with.
 * @property {boolean} takesPhotos
 * @property {Node} [aside] Shown under the openers.
 */

/** Within this many pixels of the end, the reader counts as being there. */
const NEAR_THE_END = 24;

export class ConversationView {
  /** @type {Map<Turn, TurnView>} */
  #views = new Map();
  #conversation;
  #words;
  #composer;
  #welcome;
  #log;
  #scroller;
  #latest;
  /** Whether new text is scrolled into view. Scrolling back, or using an older turn, stops that. */
  #isFollowing = true;
  #resizes = new ResizeObserver(() => this.#follow());
  /** @type {Observer} */
  #observer = { onChange: () => this.#update(), onProgress: (turn) => this.#views.get(turn)?.update() };

  /**
   * @param {Conversation} conversation
   * @param {Options} options
   */
  constructor(conversation, { words, greeting, openers, takesPhotos, aside }) {
    this.#conversation = conversation;
    this.#words = words;
    this.#composer = new Composer(conversation, words, takesPhotos);
    const say = (/** @type {string} */ text) => {
      this.#keepFocus();
      conversation.say(text);
    };
    const opening = [h("span", { class: "emblem" }, icon("chat")), h("p", {}, greeting)];
    this.#welcome = h("div", { class: "welcome", part: "welcome" }, opening, suggestions(openers, say), aside);
    this.#log = h("div", { class: "log", role: "log", "aria-label": words.conversation });
    const scrolling = { class: "scroller", role: "group", "aria-label": words.conversation, tabindex: 0 };
    this.#scroller = h("div", scrolling, this.#welcome, this.#log);
    const toLatest = { class: "plain round to-latest", "aria-label": words.latest, hidden: true };
    this.#latest = button(toLatest, () => this.#goToLatest(), icon("latest"));
    const foot = h("div", { class: "foot" }, this.#latest, this.#composer.element);
    this.element = h("div", { class: "conversation" }, this.#scroller, foot);

    if (takesPhotos) this.#acceptPhotos();
    this.#watchScrolling();
    conversation.observers.add(this.#observer);
    this.#update();
  }

  focus() {
    this.#composer.focus();
  }

  /** Stops following the conversation, which can go on without a view. */
  close() {
    this.#conversation.observers.delete(this.#observer);
    this.#resizes.disconnect();
  }

  /**
   * The element of a turn, for a page that adds something of its own.
   * @param {Turn} turn
   */
  elementOf(turn) {
    return this.#views.get(turn)?.element;
  }

  #update() {
    const { turns } = this.#conversation;
    for (const [turn, view] of this.#views) {
      if (turns.includes(turn)) continue;
      view.element.remove();
      this.#views.delete(turn);
    }
    for (const turn of turns) (this.#views.get(turn) ?? this.#add(turn)).update();
    this.#welcome.hidden = turns.length > 0;
    this.#composer.update();
  }

  /** @param {Turn} turn */
  #add(turn) {
    const setting = { conversation: this.#conversation, words: this.#words, keepFocus: () => this.#keepFocus() };
    const view = new TurnView(turn, setting);
    this.#views.set(turn, view);
    this.#log.append(view.element);
    this.#isFollowing = true;
    return view;
  }

  /** On a touch screen, focusing the message box would cover the answer with a keyboard. */
  #keepFocus() {
    if (matchMedia("(pointer: coarse)").matches) this.#scroller.focus({ preventScroll: true });
    else this.focus();
  }

  #acceptPhotos() {
    this.element.addEventListener("paste", (event) => this.#composer.receive(event));
    this.element.addEventListener("drop", (event) => this.#composer.receive(event));
    this.element.addEventListener("dragover", (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
  }

  #watchScrolling() {
    const scroller = this.#scroller;
    let lastTop = 0;
    scroller.addEventListener("scroll", () => {
      if (this.#isAtTheEnd()) this.#isFollowing = true;
      else if (scroller.scrollTop < lastTop) this.#isFollowing = false;
      lastTop = scroller.scrollTop;
      this.#offerLatest();
    });
    this.#log.addEventListener("click", (event) => {
      const isInLastTurn = event.composedPath().some((target) => target === this.#log.lastChild);
      if (!isInLastTurn) this.#isFollowing = false;
    });
    this.#resizes.observe(this.#log);
    this.#resizes.observe(scroller);
  }

  #isAtTheEnd() {
    const { scrollHeight, scrollTop, clientHeight } = this.#scroller;
    return scrollHeight - scrollTop - clientHeight < NEAR_THE_END;
  }

  #follow() {
    const scroller = this.#scroller;
    const last = [...this.#views.values()].at(-1);
    if (last && this.#isFollowing) {
      scroller.scrollTop = Math.max(scroller.scrollTop, Math.min(last.scrollLimit, scroller.scrollHeight));
    }
    this.#offerLatest();
  }

  #offerLatest() {
    this.#latest.hidden = this.#views.size === 0 || this.#isAtTheEnd();
  }

  #goToLatest() {
    this.#keepFocus();
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }
}
