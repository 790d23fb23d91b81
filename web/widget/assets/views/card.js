// A confirmation or a selection.
//
// Invariant: only a press that was meant for a button reaches it. A new button is inert for a moment,
// never takes the focus, and ignores the second click of a double click.

import { Interaction } from "../conversation/interaction.js";
import { button, icon } from "./controls.js";
import { fill, h } from "./dom.js";

/** @import { State, Summary } from "../conversation/interaction.js" */
/** @import { Words } from "./words.js" */

/** Longer than a double click or a double tap takes. */
const ARMING_MS = 700;

/** @type {Partial<Record<State, import("./controls.js").Icon>>} */
const ICONS = { completed: "check", failed: "alert", unknown: "alert", dismissed: "close" };

export class Card {
  element = h("div", { class: "card", part: "card", role: "group", tabindex: -1 });
  #body = h("div");
  #footer = h("div");
  #interaction;
  #words;
  /** @type {Partial<Summary>} */
  #drawn = {};

  /**
   * @param {Interaction | Summary} interaction A summary is what a reload has left.
   * @param {Words} words
   */
  constructor(interaction, words) {
    this.#interaction = interaction;
    this.#words = words;
    fill(this.element, this.#body, this.#footer);
  }

  update() {
    const { state, preview } = this.#interaction;
    if (state === this.#drawn.state) return;
    if (this.element.matches(":focus-within")) this.element.focus({ preventScroll: true });
    if (!this.#drawn.state || preview !== this.#drawn.preview) this.#drawBody();
    this.#drawn = { state, preview };
    this.element.dataset.state = state;

    if (state !== "open") {
      const text = this.#interaction.message ?? this.#words.states[state];
      fill(this.#footer, h("p", { class: "ending" }, icon(ICONS[state] ?? "clock"), text));
    } else if (this.#interaction instanceof Interaction) {
      this.#drawButtons(this.#interaction);
    }
  }

  #drawBody() {
    const { title, fields } = this.#interaction.preview ?? { title: this.#words.choose, fields: [] };
    const rows = fields.map(({ label, value }) => h("div", {}, h("dt", {}, `${label}`), h("dd", {}, `${value}`)));
    this.element.ariaLabel = title;
    fill(this.#body, h("p", { class: "title" }, title), rows.length > 0 && h("dl", {}, rows));
  }

  /** @param {Interaction} interaction */
  #drawButtons(interaction) {
    const words = this.#words;
    const options = interaction.options?.map((option) =>
      armed("option", option.label, () => interaction.select(option)),
    );
    const confirm = !options && armed("primary", words.confirm, () => interaction.confirm());
    const dismiss = armed("plain", words.dismiss, () => interaction.dismiss());
    fill(
      this.#footer,
      options && h("div", { class: "options" }, options),
      interaction.hasMissed && h("p", { class: "missed" }, words.missed),
      h("div", { class: "decision" }, confirm, dismiss),
    );
  }
}

/**
 * @param {string} look
 * @param {string} label
 * @param {() => unknown} action
 */
function armed(look, label, action) {
  const element = button({ class: look, disabled: true }, action, label);
  setTimeout(() => element.removeAttribute("disabled"), ARMING_MS);
  return element;
}
