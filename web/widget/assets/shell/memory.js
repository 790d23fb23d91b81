// What survives a reload. It is kept in `sessionStorage`, so it belongs to one tab and ends with it.
//
// Invariant: a conversation is given back only to the user who had it, and is deleted for any other.

/** @import { Conversation, Saved } from "../conversation/conversation.js" */

/** Raise this when `Saved` changes, since a tab can outlive an upgrade. */
const FORMAT = 1;

export class Memory {
  #prefix;

  /** @param {string} name Tells the chats of one site apart. */
  constructor(name) {
    this.#prefix = `forgium-chat:${name}`;
  }

  /**
   * @param {string} subject
   * @returns {Saved | undefined}
   */
  recall(subject) {
    const kept = this.#read("conversation");
    if (kept?.format === FORMAT && kept.subject === subject) return kept.conversation;
    this.forget();
    return undefined;
  }

  /**
   * @param {string} subject
   * @param {Conversation} conversation
   */
  keep(subject, conversation) {
    this.#write("conversation", { format: FORMAT, subject, conversation });
  }

  forget() {
    this.#write("conversation");
  }

  get isOpen() {
    return this.#read("open") === true;
  }

  set isOpen(isOpen) {
    this.#write("open", isOpen || undefined);
  }

  /** @param {string} name */
  #read(name) {
    try {
      return JSON.parse(sessionStorage.getItem(`${this.#prefix}:${name}`) ?? "null");
    } catch {
      return null;
    }
  }

  /**
   * @param {string} name
   * @param {unknown} [value]
   */
  #write(name, value) {
    const key = `${this.#prefix}:${name}`;
    try {
      // If the new value does not fit, an older one must not come back in its place.
      sessionStorage.removeItem(key);
      if (value) sessionStorage.setItem(key, JSON.stringify(value));
    } catch {
      // Storage is blocked or full. The chat works, and a reload starts it afresh.
    }
  }
}
