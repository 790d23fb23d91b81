// One conversation of the playground: the widget's, with an API key for a token, the demo for a host,
// and the traces that the widget does not keep. It is saved in the tab.

import { Problem, send, url } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { currentKey, reportRefusedKey } from "../../api/key.js";
import { findRuns, loadRun } from "../../api/runs.js";
import { Client } from "../../conversation/client.js";
import { Conversation } from "../../conversation/conversation.js";

/** @typedef {import("../../conversation/conversation.js").Turn} Turn */
/** @typedef {import("../../conversation/interaction.js").Host} Host */

/**
 * @typedef {object} Trace
 * @property {import("../../api/shapes.js").Step[]} steps
 * @property {string[]} afterwards What the host or the console did about a card.
 * @property {{ outcome: string, model: string, timing: import("../../api/shapes.js").Timing }} [result]
 * @property {string} [problem] Why the turn could not run.
 */

/**
 * @typedef {object} Setting
 * @property {string} userId
 * @property {string | null} demoPath
 * @property {() => string} locale
 * @property {() => object} identity The user's attributes and token, which are never saved.
 * @property {(turn: Turn) => void} onChange
 */

/**
 * @typedef {object} Saved
 * @property {string} userId
 * @property {string} locale
 * @property {import("../../conversation/conversation.js").Saved} conversation
 * @property {Trace[]} traces One for each turn.
 */

const STORED_AS = "forgium.playground";

/** @returns {Saved | undefined} */
export const savedSession = () => JSON.parse(sessionStorage.getItem(STORED_AS) ?? "null") ?? undefined;

/** @type {import("../../conversation/client.js").TokenSource} */
async function apiKey(refused) {
  if (refused) reportRefusedKey();
  return currentKey() ?? Promise.reject(new Error("The tab is signed out."));
}

class KeyClient extends Client {
  #identity;

  /** @param {Setting} setting */
  constructor({ userId, identity }) {
    super("", apiKey, userId);
    this.#identity = identity;
  }

  /** @type {Client["send"]} */
  send(turn, progress) {
    return super.send({ ...turn, message: { ...turn.message, ...this.#identity() } }, progress);
  }
}

export class Session {
  /** @type {WeakMap<Turn, Trace>} */
  #traces = new WeakMap();
  /** @type {Map<string, Turn>} By the ID of its interaction. */
  #offers = new Map();
  #isClosed = false;
  #setting;

  /**
   * @param {Setting} setting
   * @param {Saved} [saved]
   */
  constructor(setting, saved) {
    this.#setting = setting;
    const context = () => ({ locale: setting.locale() || undefined });
    const host = this.#askHost.bind(this);
    this.conversation = new Conversation({ client: new KeyClient(setting), host, context }, saved?.conversation);
    for (const [index, trace] of saved?.traces.entries() ?? []) this.#traces.set(this.conversation.turns[index], trace);
    this.conversation.observers.add({
      onChange: (turn) => {
        if (!turn.step && !turn.answer) this.#traces.delete(turn);
        this.#changed(turn);
      },
      onProgress: (turn) => this.#isClosed || setting.onChange(turn),
      onTrace: (step, turn) => this.traceOf(turn).steps.push(step),
      onReply: (reply, turn) => this.#finish(turn, reply),
      onProblem: (problem) => this.#fail(problem),
    });
  }

  get hasHost() {
    return this.#setting.demoPath !== null;
  }

  /** @param {Turn} turn */
  traceOf(turn) {
    const trace = this.#traces.get(turn) ?? { steps: [], afterwards: [] };
    this.#traces.set(turn, trace);
    return trace;
  }

  /** @param {string} text */
  keepTyped(text) {
    this.conversation.draft = text;
    this.save();
  }

  save() {
    if (!currentKey()) return;
    const { conversation } = this;
    const traces = conversation.turns.map((turn) => this.traceOf(turn));
    const saved = { userId: this.#setting.userId, locale: this.#setting.locale(), conversation, traces };
    try {
      sessionStorage.setItem(STORED_AS, JSON.stringify(saved));
    } catch {
      // The storage is full, and an older state must not come back in its place.
      sessionStorage.removeItem(STORED_AS);
    }
  }

  close() {
    this.#isClosed = true;
  }

  /** Whether Forgium has stopped keeping the first message. Only an admin key may ask. */
  async wasErased() {
    const runId = this.conversation.turns.find((turn) => turn.answer)?.answer?.runId;
    if (!runId || !may("administer")) return false;
    try {
      const { created_at: at } = await loadRun(runId);
      const kept = await findRuns({ user_id: this.#setting.userId, from: at, to: at });
      return kept.items.length === 0;
    } catch (error) {
      return error instanceof Problem && error.code === "not_found";
    }
  }

  /** @param {Turn} turn */
  #changed(turn) {
    if (this.#isClosed) return;
    this.save();
    this.#setting.onChange(turn);
  }

  /**
   * @param {Turn} turn
   * @param {import("../../conversation/shapes.js").Reply} reply
   */
  #finish(turn, reply) {
    const { outcome, model, timing } = /** @type {typeof reply & NonNullable<Trace["result"]>} */ (reply);
    Object.assign(this.traceOf(turn), { steps: reply.capability_trace.events, result: { outcome, model, timing } });
    if (reply.interaction) this.#offers.set(reply.interaction.interaction_id, turn);
    this.#changed(turn);
  }

  /** @param {Error} problem */
  #fail(problem) {
    const turn = this.conversation.turns.at(-1);
    if (!turn) return;
    this.traceOf(turn).problem = problem.message;
    this.#changed(turn);
  }

  /** @type {Host} */
  async #askHost(action, request) {
    const { interaction_id: id } = /** @type {{ interaction_id: string }} */ (request);
    const note = (/** @type {string} */ words) => {
      const turn = this.#offers.get(id);
      if (!turn) return;
      this.traceOf(turn).afterwards.push(words);
      this.#changed(turn);
    };
    const { userId: user_id, demoPath } = this.#setting;
    try {
      if (!demoPath) {
        const body = { interaction_id: id, user_id, status: "cancelled" };
        await send("POST", url`/v1/conversations/${this.conversation.id}/operation-results`, { body });
        note("Console reported to Forgium");
        return undefined;
      }
      const route = action === "dismiss" ? "cancel" : action;
      const decision = await send("POST", `${demoPath}/${route}`, { body: { ...request, user_id } });
      if (action === "select") note("Host prepared the choice");
      else note(decision.reported ? "Host reported to Forgium" : "Forgium did not take the host's report");
      return decision;
    } catch (error) {
      note(`Refused: ${error instanceof Error ? error.message : error}`);
      return error instanceof Problem && error.code === "not_found" ? { status: "not_found" } : undefined;
    }
  }
}
