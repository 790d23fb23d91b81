// A confirmation or a selection, drawn as an application would draw it.
//
// Forgium never performs the operation. Under `forgium dev` the buttons go to the demo host, which
// does, and reports the result. Anywhere else there is no host to call, so the card can only be dismissed.

import { send, url } from "../../api/client.js";
import { button, whileBusy } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { attempt } from "../../ui/feedback.js";
import { clockTime, sentence } from "../../ui/format.js";
import { badge, code, facts, row } from "../../ui/layout.js";

/** @typedef {import("../../api/shapes.js").Confirmation} Confirmation */
/** @typedef {import("../../api/shapes.js").Choice} Choice */

/** @type {Record<string, import("../../ui/layout.js").Tone>} */
const TONES = { completed: "good", cancelled: "plain", failed: "bad" };

export class InteractionCard {
  #content = h("div", { class: "stack" });
  #footer = h("footer", { class: "stack" });
  #outlet = h("div");
  element = h("section", { class: "card interaction stack", tabindex: -1 }, this.#content, this.#outlet, this.#footer);

  /**
   * @param {import("../../api/shapes.js").Interaction} interaction
   * @param {{ conversationId: string, userId: string, demoPath: string | null }} setting
   * @param {import("./trace.js").Trace} trace
   * @param {() => void} onGrown
   */
  constructor({ interaction_id, confirmation, selection }, setting, trace, onGrown) {
    this.ids = { interaction_id, user_id: setting.userId };
    this.setting = setting;
    this.trace = trace;
    this.onGrown = onGrown;
    if (confirmation) this.#showConfirmation(confirmation);
    if (selection) this.#showSelection(selection);
  }

  /** @param {Confirmation} confirmation */
  #showConfirmation({ operation, operation_ref, expires_at, preview }) {
    const fields = facts(preview.fields.map(({ label, value }) => [label, value]));
    this.#show("Confirmation", preview.title, operation, fields);
    const confirm = this.#hostButton("Confirm", () => this.#decide("confirm", { operation_ref }), "primary");
    this.#offer(expires_at, [confirm, this.#cancelButton({ operation_ref })]);
  }

  /** @param {Choice} selection */
  #showSelection({ operation, selection_ref, expires_at, options }) {
    const choose = async (/** @type {string} */ option_ref) => {
      const reply = await this.#askHost("select", { selection_ref, option_ref });
      this.trace.addHostStep("Host prepared the choice");
      this.#showConfirmation(reply.confirmation);
    };
    const buttons = options.map(({ option_ref, label }) => this.#hostButton(label, () => choose(option_ref), "option"));
    this.#show("Selection", "Choose one", operation, h("div", { class: "options" }, buttons));
    this.#offer(expires_at, [this.#cancelButton({ selection_ref })]);
  }

  /**
   * @param {string} kind
   * @param {string} title
   * @param {string} operation
   * @param {HTMLElement} body
   */
  #show(kind, title, operation, body) {
    this.element.ariaLabel = kind;
    fill(this.#content, h("header", { class: "heading" }, h("h2", {}, title), code(operation)), body);
  }

  /**
   * @param {string} expiry
   * @param {HTMLElement[]} buttons
   */
  #offer(expiry, buttons) {
    const performer = this.setting.demoPath
      ? "These buttons go to the demo host, not to Forgium."
      : "Only your application can perform this.";
    fill(this.#footer, row(buttons), h("small", { class: "muted" }, `${performer} Open until ${clockTime(expiry)}.`));
  }

  /**
   * @param {string} label
   * @param {() => Promise<void>} work
   * @param {"primary" | "option"} look
   */
  #hostButton(label, work, look) {
    const element = button(label, () => this.#act(work), look);
    element.disabled = !this.setting.demoPath;
    return element;
  }

  /** @param {object} reference */
  #cancelButton(reference) {
    return button("Cancel", () =>
      this.#act(() => (this.setting.demoPath ? this.#decide("cancel", reference) : this.#dismiss())),
    );
  }

  /** @param {() => Promise<void>} work */
  async #act(work) {
    await whileBusy(this.element, () => attempt(this.#outlet, work));
    this.element.focus({ preventScroll: true });
    if (!this.element.closest(".turn")?.nextElementSibling) this.onGrown();
  }

  /**
   * @param {string} action
   * @param {object} references
   */
  #askHost(action, references) {
    return send("POST", `${this.setting.demoPath}/${action}`, { body: { ...this.ids, ...references } });
  }

  /**
   * @param {"confirm" | "cancel"} action
   * @param {object} reference
   */
  async #decide(action, reference) {
    const { status, reported } = await this.#askHost(action, reference);
    this.trace.addHostStep("Host settled the operation", status);
    this.trace.addHostStep(reported ? "Host reported to Forgium" : "Forgium did not take the host's report");
    this.#settle(status);
  }

  async #dismiss() {
    const path = url`/v1/conversations/${this.setting.conversationId}/operation-results`;
    await send("POST", path, { body: { ...this.ids, status: "cancelled" } });
    this.trace.addHostStep("Console reported to Forgium", "cancelled");
    this.#settle("cancelled");
  }

  /** @param {string} status */
  #settle(status) {
    for (const option of this.#content.querySelectorAll("button")) option.disabled = true;
    fill(this.#footer, row(badge(TONES[status], sentence(status))));
  }
}
