// A confirmation or a selection, from the host's offer to its end.
//
// Invariants: only the host performs an operation, and it is asked to at most once. The state says
// no more than the host has said. The host's references are private fields, and are never saved.

/** @import { Choice, Confirmation, Offer, Option, Preview } from "./shapes.js" */

/**
 * What the host answers: how the operation ended, or the confirmation that follows a choice.
 * @typedef {object} Decision
 * @property {string} [status] `completed`, `failed`, `cancelled` or `not_found`.
 * @property {string} [message] Shown in place of the usual words for that status.
 * @property {Confirmation} [confirmation]
 */

/** @typedef {(action: "confirm" | "select" | "dismiss", request: object) => Promise<Decision | undefined>} Host */

/**
 * @typedef {object} Setting
 * @property {(action: Parameters<Host>[0], references: object) => ReturnType<Host>} askHost
 * @property {() => number} now
 * @property {() => void} onChange
 */

/**
 * `unknown` follows a confirmation that the host did not answer. `lapsed` follows a reload.
 * @typedef {"completed" | "failed" | "dismissed" | "expired" | "unknown" | "lapsed"} Ending
 * @typedef {"open" | "selecting" | "confirming" | Ending} State
 */

/** @typedef {{ state: State, preview?: Preview, message?: string }} Summary What is saved. */

/** A host may show a dialog of its own first. An answer that comes later still counts. */
const HOST_TIMEOUT_MS = 120_000;
/** The API allows no later expiry, and a timer that is set much further ahead fires at once. */
const MAX_LIFETIME_MS = 30 * 60_000;

/** @type {Record<string, Ending | undefined>} By the host's status. */
const ENDINGS = { completed: "completed", failed: "failed", not_found: "failed", cancelled: "dismissed" };

export class Interaction {
  /** @type {State} */
  state = "open";
  /** @type {Preview | undefined} */
  preview;
  /** @type {string | undefined} */
  message;
  /** Whether the host failed to answer the last choice, which can be made again. */
  hasMissed = false;
  /** @type {Confirmation | undefined} */
  #confirmation;
  /** @type {Choice | undefined} */
  #selection;
  #setting;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {Offer} offer
   * @param {Setting} setting
   */
  constructor({ confirmation, selection }, setting) {
    this.#setting = setting;
    this.#selection = selection;
    this.#confirmation = confirmation;
    this.#open();
  }

  /** What can be chosen, until a confirmation takes its place. */
  get options() {
    return this.#confirmation ? undefined : this.#selection?.options;
  }

  /** @param {Option} option */
  async select({ option_ref }) {
    if (!this.#isOpen() || !this.options) return;
    this.#enter("selecting", HOST_TIMEOUT_MS, "unknown");
    const decision = await this.#ask("select", { option_ref });
    if (this.#end(decision)) return;
    this.#confirmation = isConfirmation(decision?.confirmation) ? decision?.confirmation : undefined;
    this.hasMissed = !this.#confirmation;
    this.#open();
  }

  async confirm() {
    if (!this.#isOpen() || !this.#confirmation) return;
    this.#enter("confirming", HOST_TIMEOUT_MS, "unknown");
    if (!this.#end(await this.#ask("confirm"))) this.#enter("unknown");
  }

  async dismiss() {
    if (!this.#isOpen()) return;
    this.#enter("dismissed");
    await this.#ask("dismiss");
  }

  /** @returns {Summary} The state is the one that a reload leaves. */
  toJSON() {
    /** @type {Partial<Record<State, Ending>>} */
    const afterReload = { open: "lapsed", selecting: "lapsed", confirming: "unknown" };
    return { state: afterReload[this.state] ?? this.state, preview: this.preview, message: this.message };
  }

  #timeLeft() {
    const expiry = Date.parse((this.#confirmation ?? this.#selection)?.expires_at ?? "");
    return Math.min(expiry - this.#setting.now(), MAX_LIFETIME_MS);
  }

  #open() {
    this.preview = this.#confirmation?.preview;
    if (this.#timeLeft() > 0) this.#enter("open", this.#timeLeft(), "expired");
    else this.#enter("expired");
  }

  /** The expiry is checked again because timers stand still while a device sleeps. */
  #isOpen() {
    if (this.state === "open" && this.#timeLeft() <= 0) this.#enter("expired");
    return this.state === "open";
  }

  /**
   * @param {State} state
   * @param {number} [limit] After how many milliseconds `next` follows.
   * @param {Ending} [next]
   */
  #enter(state, limit, next) {
    clearTimeout(this.#timer);
    if (next) this.#timer = setTimeout(() => this.#enter(next), limit);
    this.state = state;
    this.#setting.onChange();
  }

  /**
   * @param {Parameters<Host>[0]} action
   * @param {object} [more]
   */
  #ask(action, more) {
    const { operation } = this.#confirmation ?? this.#selection ?? {};
    const reference = this.#confirmation
      ? { operation_ref: this.#confirmation.operation_ref }
      : { selection_ref: this.#selection?.selection_ref };
    return this.#setting.askHost(action, { operation, ...reference, ...more });
  }

  /**
   * Ends the interaction if the host's answer says how, and tells whether it did.
   * @param {Decision} [decision]
   */
  #end(decision) {
    const ending = ENDINGS[decision?.status ?? ""];
    if (!ending) return false;
    if (typeof decision?.message === "string") this.message = decision.message;
    this.#enter(ending);
    return true;
  }
}

/**
 * This one comes from the host's page, so Forgium has not checked it.
 * @param {Confirmation} [confirmation]
 */
const isConfirmation = (confirmation) =>
  typeof confirmation?.operation_ref === "string" && Array.isArray(confirmation.preview?.fields);
