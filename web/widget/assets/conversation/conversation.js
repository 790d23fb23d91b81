// The state of one conversation. It knows nothing of the page, and tells its observers of each change.

import { Interaction } from "./interaction.js";
import { Problem } from "./problem.js";

/** @import { Client } from "./client.js" */
/** @import { Host, Summary } from "./interaction.js" */
/** @import { Photo } from "./photo.js" */
/** @import { Citation, Message, Offer, Reply, Step } from "./shapes.js" */

/**
 * The part of a reply that is shown and saved.
 * @typedef {object} Answer
 * @property {string} runId
 * @property {string} text
 * @property {Citation[]} citations
 * @property {string[]} capabilities The one behind each call that gave a result.
 * @property {string[]} suggestions
 */

/**
 * A turn is under way until it has an `answer` or a `failure`.
 * @typedef {object} Turn
 * @property {string} key Its `Idempotency-Key`.
 * @property {Message} message Without the photo.
 * @property {boolean} hasPhoto
 * @property {Photo} [photo] It is not saved.
 * @property {Step} [step] The latest.
 * @property {string} [textSoFar]
 * @property {Answer} [answer]
 * @property {{ code: string, waitSeconds?: number }} [failure]
 * @property {Interaction | Summary} [interaction]
 * @property {string} [rating]
 */

/**
 * @typedef {object} Observer
 * @property {(turn: Turn) => void} [onChange]
 * @property {(turn: Turn) => void} [onProgress] More text or another step has come.
 * @property {(step: Step, turn: Turn) => void} [onTrace]
 * @property {(reply: Reply, turn: Turn) => void} [onReply]
 * @property {(problem: Problem) => void} [onProblem]
 */

/** @typedef {{ client: Client, host: Host, context: () => Pick<Message, "locale" | "time_zone"> }} Setting */
/** @typedef {{ id: string, draft: string, turns: Turn[] }} Saved */

/** The API's limits, in code points. */
export const MAX_MESSAGE_CHARACTERS = 16_000;
export const MAX_COMMENT_CHARACTERS = 2000;
/** Older turns leave the screen. */
const MAX_TURNS = 100;

/** Sending the same message again cannot mend these. */
const FINAL_CODES = ["invalid_request", "too_large", "unsupported_media_type", "forbidden", "refused"];
/** After these the key is spent, so the message can only be asked anew. */
const SPENT_CODES = ["reply_not_kept", "idempotency_conflict"];

/** `crypto.randomUUID` is missing on a page that is served over plain HTTP. */
const randomId = () => Array.from(crypto.getRandomValues(new BigUint64Array(2)), (half) => half.toString(36)).join("");

export class Conversation {
  /** @type {Set<Observer>} */
  observers = new Set();
  #setting;

  /**
   * @param {Setting} setting
   * @param {Saved} [saved]
   */
  constructor(setting, saved = { id: `chat_${randomId()}`, draft: "", turns: [] }) {
    this.#setting = setting;
    this.id = saved.id;
    /** What the user has typed and not yet sent. */
    this.draft = saved.draft;
    this.turns = saved.turns;
  }

  get isBusy() {
    const last = this.turns.at(-1);
    return Boolean(last && !last.answer && !last.failure);
  }

  /** Fetches the reply that a reload cut off. */
  resume() {
    const last = this.turns.at(-1);
    if (!last || !this.isBusy) return;
    if (last.hasPhoto) this.#update(last, { failure: { code: "photo_lost" } });
    else this.#run(last);
  }

  /**
   * Starts a turn, unless one is under way.
   * @param {string} text
   * @param {Photo} [photo]
   */
  say(text, photo) {
    if (this.isBusy) return;
    const message = { text: text || undefined, ...this.#setting.context() };
    const turn = { key: randomId(), message, hasPhoto: Boolean(photo), photo };
    this.turns = [...this.turns, turn].slice(-MAX_TURNS);
    this.#run(turn);
  }

  /** @param {Turn} turn */
  canRetry(turn) {
    const isWhole = !turn.hasPhoto || Boolean(turn.photo?.image);
    return turn === this.turns.at(-1) && isWhole && !!turn.failure && !FINAL_CODES.includes(turn.failure.code);
  }

  /** @param {Turn} turn */
  retry(turn) {
    if (!this.canRetry(turn)) return;
    if (SPENT_CODES.includes(turn.failure?.code ?? "")) turn.key = randomId();
    this.#run(turn);
  }

  /**
   * Tells whether Forgium took the rating.
   * @param {Turn} turn
   * @param {string} rating
   * @param {string} [comment]
   */
  async rate(turn, rating, comment) {
    try {
      await this.#setting.client.rate(turn.answer?.runId ?? "", { rating, comment });
      this.#update(turn, { rating });
      return true;
    } catch (error) {
      this.#tell((observer) => observer.onProblem?.(Problem.from(error)));
      return false;
    }
  }

  /** @returns {Saved} It holds no photo, token or reference of the host's. */
  toJSON() {
    const turns = this.turns.map(({ key, message, hasPhoto, answer, failure, interaction, rating }) => {
      return { key, message, hasPhoto, answer, failure, interaction, rating };
    });
    return { id: this.id, draft: this.draft, turns };
  }

  /** @param {Turn} turn */
  async #run(turn) {
    this.#update(turn, { failure: undefined, step: undefined, textSoFar: "" });
    const request = { conversationId: this.id, key: turn.key, message: { ...turn.message, image: turn.photo?.image } };
    const onStep = (/** @type {Step} */ step) => {
      turn.step = step;
      this.#tell((observer) => observer.onTrace?.(step, turn));
    };
    const onText = (/** @type {string} */ text) => {
      turn.textSoFar = text;
      this.#tell((observer) => observer.onProgress?.(turn));
    };
    await this.#setting.client.send(request, { onStep, onText }).then(
      (reply) => this.#finish(turn, reply),
      (error) => this.#fail(turn, Problem.from(error)),
    );
  }

  /**
   * @param {Turn} turn
   * @param {Reply} reply
   */
  #finish(turn, reply) {
    // Only the thumbnail is needed from here on.
    const photo = turn.photo && { thumbnail: turn.photo.thumbnail };
    const interaction = reply.interaction && this.#interaction(turn, reply.interaction);
    this.#update(turn, { answer: answerOf(reply), interaction, photo });
    this.#tell((observer) => observer.onReply?.(reply, turn));
  }

  /**
   * @param {Turn} turn
   * @param {Problem} problem
   */
  #fail(turn, problem) {
    this.#update(turn, { failure: { code: problem.code, waitSeconds: problem.waitSeconds } });
    this.#tell((observer) => observer.onProblem?.(problem));
  }

  /**
   * @param {Turn} turn
   * @param {Offer} offer
   */
  #interaction(turn, offer) {
    const { client, host } = this.#setting;
    const { interaction_id } = offer;
    return new Interaction(offer, {
      askHost: (action, references) => host(action, { conversation_id: this.id, interaction_id, ...references }),
      now: () => client.now(),
      onChange: () => this.#update(turn, {}),
    });
  }

  /**
   * @param {Turn} turn
   * @param {Partial<Turn>} changes
   */
  #update(turn, changes) {
    Object.assign(turn, changes);
    this.#tell((observer) => observer.onChange?.(turn));
  }

  /** @param {(observer: Observer) => void} news */
  #tell(news) {
    for (const observer of this.observers) news(observer);
  }
}

/**
 * @param {Reply} reply
 * @returns {Answer}
 */
function answerOf({ run_id, text, citations = [], suggestions = [], capability_trace: { events } }) {
  const capabilities = [];
  let selected = "";
  for (const { status, capability } of events) {
    selected = capability ?? selected;
    if (status === "result_received") capabilities.push(selected);
  }
  return { runId: run_id, text, citations, capabilities, suggestions: suggestions.map(({ text }) => text) };
}
