// A chat as any user, with each turn's trace beside it.

import { listCapabilities } from "../../api/capabilities.js";
import { get } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { button, field, input, select } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { emptyState, page, row } from "../../ui/layout.js";
import { composer } from "./composer.js";
import { runTurn } from "./turn.js";

const STARTERS = 4;

/**
 * Made once, so that the conversation survives a visit to another page.
 * @type {Playground | undefined}
 */
let playground;

export async function playgroundPage() {
  const [host, views] = await Promise.all([get("/console/host.json"), may("read") ? listCapabilities() : []]);
  playground ??= new Playground(host.path);
  const active = views.filter((view) => view.lifecycle_status === "active");
  playground.offer(active.flatMap((view) => view.capability.examples?.[0]?.message ?? []).slice(0, STARTERS));
  playground.resume();
  return playground.element;
}

/** `crypto.randomUUID` is missing on a page served over plain HTTP. */
const freshConversationId = () => `console_${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

class Playground {
  #conversationId = freshConversationId();
  #user = input({ value: "u1", required: true, onchange: () => this.#startOver() });
  #locale = select(
    [
      ["", "Default"],
      ["es", "Español"],
      ["en", "English"],
    ],
    "",
  );
  #turns = h("div", { class: "turns", role: "log", "aria-label": "Conversation" });
  #welcome = h("div", { class: "welcome" });
  #composer = composer((text, image) => this.#say(text, image));

  /** @param {string | null} demoPath Where the demo host's routes are, if there is one. */
  constructor(demoPath) {
    this.demoPath = demoPath;
    const actions = [
      field("User ID", this.#user),
      field("Language", this.#locale),
      button("New conversation", () => this.#startOver()),
    ];
    const heading = { title: "Playground", lead: "Real turns, as any user. They count in usage and in gaps.", actions };
    this.element = page(heading, h("div", { class: "card chat" }, this.#turns, this.#welcome, this.#composer.element));
    this.element.classList.add("playground");
  }

  /** @param {string[]} messages */
  offer(messages) {
    const starters = messages.map((text) => button(text, () => this.#say(text), "chip"));
    const alternative = starters.length > 0 ? ", or try an example from your capabilities" : "";
    const advice = `Write what one of your users would${alternative}.`;
    fill(this.#welcome, emptyState("playground", "Start a conversation", advice, row(starters)));
  }

  /** An element that is put back on the page has lost its scroll position. */
  resume() {
    requestAnimationFrame(() => this.#turns.scrollTo(0, this.#turns.scrollHeight));
  }

  #startOver() {
    this.#conversationId = freshConversationId();
    fill(this.#turns);
  }

  /**
   * @param {string} text
   * @param {File} [image]
   * @returns {Promise<void>}
   */
  #say(text, image) {
    const message = {
      conversationId: this.#conversationId,
      userId: this.#user.value,
      locale: this.#locale.value,
      text,
      image,
    };
    this.#composer.focus();
    return runTurn(this.#turns, message, { demoPath: this.demoPath, say: (next) => this.#say(next) });
  }
}
