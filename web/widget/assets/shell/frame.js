// The box around a conversation: in the page's flow, or floating over it behind a launcher.

import { button, icon, iconButton } from "../views/controls.js";
import { fill, h } from "../views/dom.js";

/** @import { Words } from "../views/words.js" */

/** @typedef {{ words: Words, heading: string, isFloating: boolean }} Look */

/** Here a floating chat fills the screen, so it is modal. `frame.css` styles it by `:modal`. */
const SMALL_SCREEN = matchMedia("(max-width: 520px), (max-height: 480px)");

export const coversThePage = () => SMALL_SCREEN.matches;

export class Frame {
  #body = h("div", { class: "body" });
  #startOver;
  #launcher;
  #panel;
  #look;

  /**
   * @param {Look} look
   * @param {{ startOver: () => void, setOpen: (isOpen: boolean) => void }} actions
   */
  constructor(look, { startOver, setOpen }) {
    const { words, heading, isFloating } = look;
    this.#look = look;
    this.#startOver = iconButton("new", words.startOver, startOver);
    const close = isFloating && iconButton("close", words.close, () => setOpen(false));
    const header = h("div", { class: "header", part: "header" }, h("p", {}, heading), this.#startOver, close);
    const attributes = { class: "panel", part: "panel", "aria-label": heading };
    this.#panel = h(isFloating ? "dialog" : "section", attributes, header, this.#body);
    if (isFloating) {
      const launching = { class: "primary launcher", part: "launcher", "aria-haspopup": "dialog" };
      this.#launcher = button(launching, () => setOpen(!this.#dialog?.open), icon("chat"), icon("close"));
      this.#closeOnEscape(() => setOpen(false));
    }
    this.element = h("div", { class: "frame", lang: words.language }, this.#launcher, this.#panel);
    // The page sees these as keys pressed on no field, and would take them for its own shortcuts.
    for (const type of ["keydown", "keypress", "keyup"]) this.element.addEventListener(type, keepTyping);
  }

  get #dialog() {
    return this.#panel instanceof HTMLDialogElement ? this.#panel : undefined;
  }

  /** @param {Look} look */
  looksLike({ words, heading, isFloating }) {
    return words === this.#look.words && heading === this.#look.heading && isFloating === this.#look.isFloating;
  }

  /** @param {Node} content */
  show(content) {
    fill(this.#body, content);
  }

  /** @param {boolean} isOffered */
  offerStartOver(isOffered) {
    this.#startOver.hidden = !isOffered;
  }

  /** @param {boolean} isOpen */
  setOpen(isOpen) {
    const [dialog, launcher] = [this.#dialog, this.#launcher];
    if (!dialog || !launcher) return;
    const hadFocus = dialog.matches(":focus-within");
    const isModal = isOpen && coversThePage();
    if (dialog.open && (!isOpen || dialog.matches(":modal") !== isModal)) dialog.close();
    if (isModal && !dialog.open) dialog.showModal();
    // Unlike `show()`, this leaves the focus where it is, as a page that has just loaded needs.
    else if (isOpen && !dialog.open) dialog.open = true;

    launcher.classList.remove("unread");
    launcher.ariaExpanded = String(isOpen);
    launcher.ariaLabel = isOpen ? this.#look.words.close : this.#look.words.open;
    if (hadFocus && !isOpen) launcher.focus();
  }

  markUnread() {
    if (!this.#launcher || this.#dialog?.open) return;
    this.#launcher.classList.add("unread");
    this.#launcher.ariaLabel = this.#look.words.openUnread;
  }

  /** A phone's keyboard covers the page without resizing it, so the panel is fitted to what is left. */
  fitViewport() {
    const viewport = visualViewport?.scale === 1 ? visualViewport : undefined;
    this.#panel.style.setProperty("--visible-height", viewport ? `${viewport.height}px` : "");
    this.#panel.style.setProperty("--visible-top", viewport ? `${viewport.offsetTop}px` : "");
  }

  /** @param {() => void} close */
  #closeOnEscape(close) {
    // A modal dialog is also cancelled by a phone's back gesture.
    this.#panel.addEventListener("cancel", (event) => event.target === this.#panel && close());
    this.#panel.addEventListener("keydown", (/** @type {Event} */ event) => {
      if (event instanceof KeyboardEvent && event.key === "Escape" && !event.isComposing) close();
    });
  }
}

/** @param {Event} event */
function keepTyping(event) {
  const isInField = event.target instanceof HTMLTextAreaElement || event.target instanceof HTMLInputElement;
  if (isInField && event instanceof KeyboardEvent && event.key?.length === 1) event.stopPropagation();
}
