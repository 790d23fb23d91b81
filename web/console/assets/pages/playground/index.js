// A chat as any user, with each turn's trace beside it. The conversation itself is the widget's.

import { listCapabilities } from "../../api/capabilities.js";
import { get } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { onTextWithdrawn } from "../../api/watch.js";
import { button, field, input, select } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { emptyState, page, row } from "../../ui/layout.js";
import { TestUser } from "../capabilities/trial.js";
import { composer } from "./composer.js";
import { Session, savedSession } from "./session.js";
import { TurnView } from "./turn.js";

/** @typedef {import("../../conversation/conversation.js").Turn} Turn */

const STARTERS = 4;

/**
 * Made once, so that a turn goes on during a visit to another page.
 * @type {Playground | undefined}
 */
let playground;

onTextWithdrawn(() => playground?.forgetIfErased());

export async function playgroundPage() {
  const [host, views] = await Promise.all([get("/console/host.json"), may("read") ? listCapabilities() : []]);
  playground ??= new Playground(host.path);
  await playground.forgetIfErased();
  playground.offer(views.filter((view) => view.lifecycle_status === "active").map((view) => view.capability));
  requestAnimationFrame(() => playground?.follow());
  return playground.element;
}

class Playground {
  #user = input({ value: "u1", required: true, onchange: () => this.#startOver() });
  #locale = select(Object.entries({ "": "Default", es: "Español", en: "English" }), "");
  #testUser = new TestUser();
  #boundFields = row();
  #turns = h("div", { class: "turns", role: "log", "aria-label": "Conversation" });
  #welcome = h("div", { class: "welcome" });
  /** @type {Map<Turn, TurnView>} */
  #views = new Map();
  #demoPath;
  #session;
  #composer;

  /** @param {string | null} demoPath Where the demo host's routes are, if there is one. */
  constructor(demoPath) {
    const saved = savedSession();
    this.#demoPath = demoPath;
    this.#user.value = saved?.userId ?? this.#user.value;
    this.#locale.value = saved?.locale ?? "";
    this.#locale.addEventListener("change", () => this.#session.save());
    this.#session = this.#open(saved);
    this.#composer = composer(this.#session.conversation.draft, {
      isBusy: () => this.#session.conversation.isBusy,
      onType: (text) => this.#session.keepTyped(text),
      send: (text, photo) => this.#session.conversation.say(text, photo),
    });
    const actions = [
      field("User ID", this.#user),
      this.#boundFields,
      field("Language", this.#locale),
      button("New conversation", () => this.#startOver()),
    ];
    const heading = { title: "Playground", lead: "Real turns, as any user. They count in usage and in gaps.", actions };
    this.element = page(heading, h("div", { class: "card chat" }, this.#turns, this.#welcome, this.#composer.element));
    this.element.classList.add("playground");
    this.#draw();
    this.#session.conversation.resume();
  }

  /** @param {import("../../api/shapes.js").Definition[]} definitions */
  offer(definitions) {
    const messages = definitions.flatMap((each) => each.examples?.[0]?.message ?? []).slice(0, STARTERS);
    const starters = messages.map((text) => button(text, () => this.#say(text), "chip"));
    const alternative = starters.length > 0 ? ", or try an example from your capabilities" : "";
    const advice = `Write what one of your users would${alternative}.`;
    fill(this.#welcome, emptyState("playground", "Start a conversation", advice, row(starters)));
    fill(this.#boundFields, this.#testUser.boundFieldsFor(definitions));
  }

  follow() {
    this.#turns.scrollTo(0, this.#turns.scrollHeight);
  }

  async forgetIfErased() {
    const session = this.#session;
    if ((await session.wasErased()) && session === this.#session) this.#startOver();
  }

  /** @param {import("./session.js").Saved} [saved] */
  #open(saved) {
    const setting = {
      userId: this.#user.value,
      demoPath: this.#demoPath,
      locale: () => this.#locale.value,
      identity: () => this.#testUser.identity,
      onChange: (/** @type {Turn} */ turn) => this.#draw(turn),
    };
    return new Session(setting, saved);
  }

  #startOver() {
    const { draft } = this.#session.conversation;
    this.#session.close();
    this.#session = this.#open();
    this.#session.keepTyped(draft);
    this.#draw();
  }

  /** @param {string} text */
  #say(text) {
    this.#composer.focus();
    this.#session.conversation.say(text);
  }

  /** @param {Turn} [changed] */
  #draw(changed) {
    const { turns } = this.#session.conversation;
    for (const [turn, view] of this.#views) {
      if (turns.includes(turn)) continue;
      view.element.remove();
      this.#views.delete(turn);
    }
    for (const turn of turns.filter((each) => !this.#views.has(each))) {
      const view = new TurnView(turn, this.#session, (text) => this.#say(text));
      this.#views.set(turn, view);
      this.#turns.append(view.element);
      view.update();
    }
    // A new turn takes "Send again" away from the one before.
    for (const turn of new Set([changed, turns.at(-2)])) if (turn) this.#views.get(turn)?.update();
    if (changed === turns.at(-1)) this.follow();
  }
}
