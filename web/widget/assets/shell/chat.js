// Who is signed in, and which conversation is theirs.
//
// Invariant: there is no conversation until Forgium has said whose token the host gave, and it is
// dropped as soon as a token is somebody else's.

import { Client } from "../conversation/client.js";
import { Conversation } from "../conversation/conversation.js";
import { Problem } from "../conversation/problem.js";
import { Session } from "./session.js";

/** @import { Saved } from "../conversation/conversation.js" */
/** @import { GetToken, Profile } from "./session.js" */

/**
 * @typedef {object} Setting
 * @property {string} baseUrl
 * @property {GetToken} getToken
 * @property {import("./memory.js").Memory} memory
 * @property {import("./page.js").Page} page
 * @property {import("../conversation/conversation.js").Setting["context"]} context
 * @property {() => void} onSwitch Another conversation, or none, is to be shown.
 * @property {() => void} onChange
 * @property {() => void} onReply
 */

export class Chat {
  /** @type {Profile | undefined} */
  profile;
  /** @type {Conversation | undefined} */
  conversation;
  /** @type {Conversation | undefined} The one that "New conversation" put aside. */
  previous;
  /** @type {Problem | undefined} Why there is no conversation. */
  problem;
  #setting;
  #session;
  #isClosed = false;

  /** @param {Setting} setting */
  constructor(setting) {
    this.#setting = setting;
    this.#session = new Session(setting.baseUrl, setting.getToken, (profile) => this.#meet(profile));
  }

  /** Asks the host who is signed in. It never rejects. */
  async connect() {
    if (this.problem) this.#refuse(undefined);
    try {
      await this.#session.renew();
    } catch (error) {
      if (this.#isClosed) return;
      const problem = Problem.from(error);
      this.#setting.page.complain(problem);
      if (!this.conversation) this.#refuse(problem);
    }
  }

  startOver() {
    if (!this.profile || !this.conversation?.turns.length) return;
    const fresh = this.#create(this.profile);
    fresh.draft = this.conversation.draft;
    this.previous = this.conversation;
    this.#show(fresh);
  }

  goBack() {
    const { previous } = this;
    if (!previous) return;
    previous.draft = this.conversation?.draft ?? "";
    this.previous = undefined;
    this.#show(previous);
  }

  save() {
    if (this.profile && this.conversation) this.#setting.memory.keep(this.profile.subject, this.conversation);
  }

  /** What is still under way finishes unseen, and is not saved. */
  close() {
    this.#isClosed = true;
    this.#drop();
  }

  /** @param {Profile} [profile] */
  #meet(profile) {
    if (this.#isClosed || (profile && profile.subject === this.profile?.subject)) return;
    const { memory } = this.#setting;
    this.#drop();
    if (!profile) {
      memory.forget();
      this.#refuse(new Problem("signed_out", "Nobody is signed in."));
      return;
    }
    this.profile = profile;
    this.#show(this.#create(profile, memory.recall(profile.subject)));
    this.conversation?.resume();
  }

  #drop() {
    this.conversation?.observers.clear();
    this.previous?.observers.clear();
    this.profile = this.conversation = this.previous = this.problem = undefined;
  }

  /**
   * @param {Profile} profile
   * @param {Saved} [saved]
   */
  #create({ subject }, saved) {
    const { baseUrl, page, context, onChange, onReply } = this.#setting;
    const client = new Client(baseUrl, this.#session.tokensOf(subject));
    const conversation = new Conversation({ client, host: page.ask, context }, saved);
    conversation.observers.add({ onChange: () => this.save() });
    conversation.observers.add({ onChange, onReply });
    conversation.observers.add(page.observerOf(conversation));
    return conversation;
  }

  /** @param {Conversation} conversation */
  #show(conversation) {
    this.conversation = conversation;
    this.save();
    this.#setting.onSwitch();
  }

  /** @param {Problem | undefined} problem */
  #refuse(problem) {
    this.problem = problem;
    this.#setting.onSwitch();
  }
}
