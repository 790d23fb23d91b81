// The events by which the widget tells the host's page what happens, and asks it to act.

/** @import { Conversation, Observer } from "../conversation/conversation.js" */
/** @import { Decision, Host } from "../conversation/interaction.js" */
/** @import { Problem } from "../conversation/problem.js" */

export class Page {
  #element;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
  }

  /**
   * @param {string} name
   * @param {object} detail
   * @param {object} [methods]
   */
  raise(name, detail, methods) {
    const event = new CustomEvent(`forgium-${name}`, { detail, bubbles: true, composed: true });
    this.#element.dispatchEvent(Object.assign(event, methods));
  }

  /** @param {Pick<Problem, "code" | "message">} problem */
  complain({ code, message }) {
    console.warn(`forgium-chat: ${code}: ${message}`);
    this.raise("error", { code, message });
  }

  /** @type {Host} A listener answers by calling `respondWith` before it returns, as in a service worker. */
  ask = async (action, request) => {
    /** @type {Promise<Decision | undefined> | undefined} */
    let answer;
    const respondWith = (/** @type {Decision | Promise<Decision>} */ given) => {
      answer ??= Promise.resolve(given);
    };
    this.raise(action, request, { respondWith });
    if (!answer && action !== "dismiss") {
      this.complain({ code: "no_listener", message: `No listener of forgium-${action} called respondWith.` });
    }
    return answer?.catch((error) => void this.complain({ code: "host_failed", message: String(error) }));
  };

  /**
   * @param {Conversation} conversation
   * @returns {Observer}
   */
  observerOf(conversation) {
    return {
      onTrace: (step) => this.raise("trace", step),
      onProblem: (problem) => this.complain(problem),
      onReply: (reply) => {
        this.raise("reply", reply);
        if (reply.outcome !== "handoff") return;
        const messages = conversation.turns.map(({ message, answer }) => ({ text: message.text, reply: answer?.text }));
        this.raise("handoff", { conversation_id: reply.conversation_id, run_id: reply.run_id, messages });
      },
    };
  }
}
