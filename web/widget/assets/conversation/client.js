// The requests of a conversation, with a token from any source.
//
// Invariant: every attempt at a message carries the same body and `Idempotency-Key`, so it runs once.

import { eventsOf } from "./events.js";
import { Problem } from "./problem.js";

/** @import { Message, Reply, Step } from "./shapes.js" */

/**
 * Gives a bearer token. When it is passed one that Forgium refused, it gives another if it can.
 * @typedef {(refused?: string) => Promise<string>} TokenSource
 */

/** @typedef {{ onStep: (step: Step) => void, onText: (textSoFar: string) => void }} Progress */

export const REQUEST_TIMEOUT_MS = 20_000;
/** Forgium writes to an open stream every 15 seconds. A photo's upload has to fit in this too. */
const MAX_SILENCE_MS = 60_000;
const RETRY_PAUSES_MS = [500, 2000];
const MAX_PAUSE_MS = 5000;
/** The `Date` header counts whole seconds, so a smaller difference says nothing about the clocks. */
const MIN_SKEW_MS = 5000;

export class Client {
  #baseUrl;
  #tokens;
  #user;
  #skew = 0;

  /**
   * @param {string} baseUrl
   * @param {TokenSource} tokens
   * @param {string} [userId] Needed with an API key. A session token names its own user.
   */
  constructor(baseUrl, tokens, userId) {
    this.#baseUrl = baseUrl;
    this.#tokens = tokens;
    this.#user = { user_id: userId };
  }

  /** The time by Forgium's clock, since a device's own may be hours out. */
  now() {
    return Date.now() + this.#skew;
  }

  /**
   * Runs a turn, and tries again after a passing fault.
   * @param {{ conversationId: string, key: string, message: Message }} turn
   * @param {Progress} progress
   * @returns {Promise<Reply>}
   */
  async send({ conversationId, key, message }, progress) {
    const body = { conversation_id: conversationId, data: { ...this.#user, ...message } };
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#stream(body, key, progress);
      } catch (error) {
        const problem = Problem.from(error);
        const pause = Math.max(RETRY_PAUSES_MS[attempt] ?? Infinity, problem.waitSeconds * 1000);
        if (!problem.isPassing || pause > MAX_PAUSE_MS) throw problem;
        progress.onText("");
        await new Promise((resolve) => setTimeout(resolve, pause));
      }
    }
  }

  /**
   * @param {string} runId
   * @param {{ rating: string, comment?: string }} feedback
   */
  async rate(runId, feedback) {
    await this.#post(`/v1/runs/${encodeURIComponent(runId)}/feedback`, { ...this.#user, ...feedback });
  }

  /**
   * @param {object} body
   * @param {string} key
   * @param {Progress} progress
   * @returns {Promise<Reply>}
   */
  async #stream(body, key, { onStep, onText }) {
    const silence = watchdog(MAX_SILENCE_MS);
    const headers = { accept: "text/event-stream", "idempotency-key": key };
    let text = "";
    try {
      const response = await this.#post("/v1/channels/http/messages", body, headers, silence.signal);
      for await (const event of eventsOf(response, silence.feed)) {
        const data = JSON.parse(event.data);
        if (event.name === "done") return data;
        if (event.name === "error") throw new Problem(data.code, data.detail);
        if (event.name === "trace") onStep(data);
        if (event.name === "replace") text = "";
        if (event.name === "text") text += data.text;
        onText(text);
      }
      throw new Problem("unreachable", "The connection closed before the reply was complete.");
    } finally {
      silence.stop();
    }
  }

  /**
   * @param {string} path
   * @param {object} body
   * @param {Record<string, string>} [headers]
   */
  async #post(path, body, headers, signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS)) {
    const postWith = (/** @type {string} */ token) =>
      fetch(this.#baseUrl + path, {
        method: "POST",
        headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
        body: JSON.stringify(body),
        credentials: "omit",
        signal,
      });
    const token = await this.#tokens();
    let response = await postWith(token);
    if (response.status === 401) response = await postWith(await this.#tokens(token));
    if (!response.ok) throw await Problem.of(response);

    const skew = Date.parse(response.headers.get("date") ?? "") - Date.now();
    this.#skew = Math.abs(skew) > MIN_SKEW_MS ? skew : 0;
    return response;
  }
}

/**
 * A signal that aborts once `feed` has not been called for `limit` milliseconds.
 * @param {number} limit
 */
function watchdog(limit) {
  const controller = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  const stop = () => clearTimeout(timer);
  const feed = () => {
    stop();
    timer = setTimeout(() => controller.abort(), limit);
  };
  feed();
  return { signal: controller.signal, feed, stop };
}
