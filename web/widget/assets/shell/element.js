// `<forgium-chat>`: its attributes and methods, and what it shows.

import { button, notice } from "../views/controls.js";
import { ConversationView } from "../views/conversation.js";
import { fill, h } from "../views/dom.js";
import { explain, wordsFor } from "../views/words.js";
import { Chat } from "./chat.js";
import { coversThePage, Frame } from "./frame.js";
import { Memory } from "./memory.js";
import { Page } from "./page.js";
import { tokenFrom } from "./session.js";

/** @import { Words } from "../views/words.js" */
/** @import { GetToken } from "./session.js" */

const CONNECTION = ["session-url", "api-url"];
const APPEARANCE = ["floating", "lang", "heading", "greeting", "no-photos"];

export class ForgiumChat extends HTMLElement {
  static observedAttributes = [...CONNECTION, ...APPEARANCE, "open"];
  /** Where the script came from, which is where the API is unless `api-url` says otherwise. */
  static baseUrl = "";
  static styles = new CSSStyleSheet();

  #root = this.attachShadow({ mode: "open" });
  #page = new Page(this);
  /** @type {AbortController | undefined} Present while the element is in a page. */
  #presence;
  /** @type {GetToken | undefined} */
  #getToken;
  /** @type {Chat | undefined} */
  #chat;
  /** @type {Promise<void> | undefined} */
  #connecting;
  /** @type {Frame | undefined} */
  #frame;
  /** @type {ConversationView | undefined} */
  #view;
  /** Whether the message box is to take the focus as soon as there is one. */
  #wantsFocus = false;

  connectedCallback() {
    this.#root.adoptedStyleSheets = [ForgiumChat.styles];
    for (const name of ["getToken", "open"]) this.#adoptProperty(name);
    if (this.#memory.isOpen && !coversThePage()) this.open = true;

    this.#presence = new AbortController();
    const options = { signal: this.#presence.signal };
    document.addEventListener("visibilitychange", () => this.#onVisibility(), options);
    addEventListener("pagehide", () => this.#chat?.save(), options);
    // The back button can bring a page back whole, after its user has signed out.
    addEventListener("pageshow", (event) => event.persisted && this.#restart(), options);
    addEventListener("resize", () => this.open && this.#frame?.setOpen(true), options);
    for (const type of ["resize", "scroll"]) {
      visualViewport?.addEventListener(type, () => this.#frame?.fitViewport(), options);
    }
    this.#restart();
  }

  disconnectedCallback() {
    this.#presence?.abort();
    this.#presence = undefined;
    this.#chat?.save();
    this.#restart();
  }

  /**
   * @param {string} name
   * @param {string | null} before
   * @param {string | null} after
   */
  attributeChangedCallback(name, before, after) {
    if (!this.#presence || before === after) return;
    if (CONNECTION.includes(name)) this.#restart();
    else if (name === "open") this.#onToggle();
    else this.#draw();
  }

  /** Whether a floating chat is open. */
  get open() {
    return this.hasAttribute("open");
  }

  set open(isOpen) {
    this.toggleAttribute("open", Boolean(isOpen));
  }

  /** Takes the place of `session-url`, for a host whose request needs more than cookies. */
  get getToken() {
    return this.#getToken;
  }

  set getToken(getToken) {
    const wasSet = Boolean(this.#getToken);
    this.#getToken = getToken;
    // A framework may set a new function each time that it draws the page.
    if (!wasSet) this.#restart();
  }

  /**
   * Opens the chat and sends a message as the user. Tells whether it could.
   * @param {string} text
   */
  async send(text) {
    this.open = true;
    await this.#connecting;
    const conversation = this.#chat?.conversation;
    if (!conversation || conversation.isBusy || !text.trim()) return false;
    conversation.say(text.trim());
    return true;
  }

  /** Forgets the conversation and the token. A page calls it when its user signs in or out. */
  reset() {
    this.#memory.forget();
    this.#restart();
  }

  focus() {
    this.#wantsFocus = !this.#view;
    this.#view?.focus();
  }

  get #memory() {
    return new Memory(this.id || (this.getAttribute("session-url") ?? ""));
  }

  /**
   * A property that the page set before this script ran hides the accessor of that name.
   * @param {string} name
   */
  #adoptProperty(name) {
    const own = Object.getOwnPropertyDescriptor(this, name);
    if (own && Reflect.deleteProperty(this, name)) Reflect.set(this, name, own.value);
  }

  #restart() {
    this.#chat?.close();
    this.#chat = undefined;
    this.#draw();
  }

  /** A floating chat costs the host and Forgium nothing until it is opened. */
  #connectIfShown() {
    const sessionUrl = this.getAttribute("session-url");
    const isShown = this.open || !this.hasAttribute("floating");
    if (this.#chat || !isShown || !(sessionUrl || this.#getToken)) return;
    this.#chat = new Chat({
      baseUrl: (this.getAttribute("api-url") ?? ForgiumChat.baseUrl).replace(/\/$/, ""),
      getToken: () => (this.#getToken ? this.#getToken() : tokenFrom(sessionUrl ?? "")),
      memory: this.#memory,
      page: this.#page,
      context: () => ({
        locale: this.lang || undefined,
        time_zone: this.hasAttribute("local-time") ? Intl.DateTimeFormat().resolvedOptions().timeZone : undefined,
      }),
      onSwitch: () => this.#draw(),
      onChange: () => this.#offerStartOver(),
      onReply: () => this.#frame?.markUnread(),
    });
    this.#connecting = this.#chat.connect();
  }

  /** While the page was hidden, its user may have signed out in another tab. */
  #onVisibility() {
    if (document.hidden) this.#chat?.save();
    else this.#connecting = this.#chat?.connect();
  }

  #onToggle() {
    this.#memory.isOpen = this.open;
    this.#frame?.setOpen(this.open);
    this.#connectIfShown();
    // On a small screen, a keyboard would hide the suggestions.
    this.#wantsFocus = false;
    if (this.open && !coversThePage()) this.focus();
    this.#page.raise("toggle", { open: this.open });
  }

  #draw() {
    const hadFocus = this.#wantsFocus || Boolean(this.#root.querySelector(".body:focus-within"));
    this.#view?.close();
    this.#view = undefined;
    if (!this.#presence) return fill(this.#root);

    const pageLanguage = this.closest("[lang]")?.getAttribute("lang");
    const words = wordsFor([pageLanguage, this.#chat?.profile?.language, ...navigator.languages]);
    const frame = this.#frameFor(words);
    frame.show(this.#content(words));
    frame.setOpen(this.open);
    this.#offerStartOver();
    this.#connectIfShown();
    if (hadFocus) this.focus();
  }

  /**
   * The frame is kept while it looks the same, so that an open panel does not open again.
   * @param {Words} words
   */
  #frameFor(words) {
    const heading = this.getAttribute("heading") || words.heading;
    const look = { words, heading, isFloating: this.hasAttribute("floating") };
    if (this.#frame?.element.isConnected && this.#frame.looksLike(look)) return this.#frame;
    const startOver = () => {
      this.#chat?.startOver();
      this.focus();
    };
    this.#frame = new Frame(look, { startOver, setOpen: (isOpen) => this.toggleAttribute("open", isOpen) });
    fill(this.#root, this.#frame.element);
    return this.#frame;
  }

  /** @param {Words} words */
  #content(words) {
    const chat = this.#chat;
    if (chat?.problem) {
      const retry = button({ class: "plain" }, () => chat.connect(), words.retry);
      return h("div", { class: "waiting", role: "alert" }, notice(explain(chat.problem, words), retry));
    }
    if (!chat?.conversation) return h("p", { class: "waiting muted", role: "status" }, words.connecting);
    this.#view = new ConversationView(chat.conversation, {
      words,
      greeting: this.getAttribute("greeting") || words.greeting,
      openers: chat.profile?.suggestions ?? [],
      takesPhotos: !this.hasAttribute("no-photos"),
      aside: chat.previous && button({ class: "quiet" }, () => chat.goBack(), words.goBack),
    });
    return this.#view.element;
  }

  #offerStartOver() {
    this.#frame?.offerStartOver(Boolean(this.#chat?.conversation?.turns.length));
  }
}
