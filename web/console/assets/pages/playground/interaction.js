// A confirmation or a selection, drawn as an application would draw it.
//
// Forgium never performs the operation. Under `forgium dev` the buttons go to the demo host, which
// does, and reports the result. Anywhere else there is no host to call, so the card can only be dismissed.

import { Interaction } from "../../conversation/interaction.js";
import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { badge, facts, muted, row } from "../../ui/layout.js";

/** @typedef {import("../../conversation/interaction.js").State} State */
/** @typedef {import("../../conversation/interaction.js").Summary} Summary */

/** A new button is inert for longer than a double tap takes, which a browser may not report as one. */
const ARMING_MS = 700;

/**
 * None of these words could be read as the name of the operation, as "Cancelled" could.
 * @type {Record<Exclude<State, "open">, [import("../../ui/layout.js").Tone, string, string]>}
 */
const STATES = {
  selecting: ["info", "Waiting", "The host is preparing your choice."],
  confirming: ["info", "Waiting", "The host has been asked."],
  completed: ["good", "Done", "The host performed it."],
  failed: ["bad", "Failed", "The host did not perform it."],
  dismissed: ["plain", "Dismissed", "Nothing was changed."],
  expired: ["plain", "Expired", "Nothing was changed."],
  lapsed: ["plain", "Closed by a reload", "Nothing was changed."],
  unknown: ["warn", "No answer", "The host did not say whether it performed it."],
};

export class InteractionCard {
  element = h("section", { class: "card interaction stack", tabindex: -1 });
  #interaction;
  #hasHost;
  /** @type {State | undefined} */
  #drawn;

  /**
   * @param {Interaction | Summary} interaction A summary is what a reload has left.
   * @param {boolean} hasHost
   */
  constructor(interaction, hasHost) {
    this.#interaction = interaction;
    this.#hasHost = hasHost;
  }

  update() {
    const interaction = this.#interaction;
    const { state, preview } = interaction;
    if (state === this.#drawn) return;
    this.#drawn = state;
    if (this.element.matches(":focus-within")) this.element.focus({ preventScroll: true });
    this.element.ariaLabel = preview ? "Confirmation" : "Selection";
    const particulars = preview && facts(preview.fields.map(({ label, value }) => [label, value]));
    const ending = state !== "open" && row(badge(STATES[state][0], STATES[state][1]), muted(STATES[state][2]));
    const controls = !ending && interaction instanceof Interaction && this.#controls(interaction);
    fill(this.element, h("h2", {}, preview?.title ?? "Choose one"), particulars, ending, controls);
  }

  /** @param {Interaction} interaction */
  #controls(interaction) {
    const options = interaction.options?.map((option) =>
      this.#hostButton(option.label, () => interaction.select(option), "option"),
    );
    const confirm = !options && this.#hostButton("Confirm", () => interaction.confirm(), "primary");
    const performer = this.#hasHost
      ? "These buttons go to the demo host, not to Forgium."
      : "Only your application can perform this.";
    return [
      options && h("div", { class: "options" }, options),
      row(confirm, armed(button("Dismiss", () => interaction.dismiss()))),
      h("small", { class: "muted" }, interaction.hasMissed ? "The host did not answer. Choose again." : performer),
    ];
  }

  /**
   * @param {string} label
   * @param {() => Promise<void>} work
   * @param {"primary" | "option"} look
   */
  #hostButton(label, work, look) {
    const element = button(label, work, look);
    element.disabled = true;
    return this.#hasHost ? armed(element) : element;
  }
}

/** @param {HTMLButtonElement} element */
function armed(element) {
  element.disabled = true;
  setTimeout(() => element.removeAttribute("disabled"), ARMING_MS);
  return element;
}
