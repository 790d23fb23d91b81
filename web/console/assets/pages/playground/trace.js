// The steps of a turn as they happen, then where its time went.

import { fill, h, sized } from "../../ui/dom.js";
import { duration, sentence } from "../../ui/format.js";
import { code, muted, swatch } from "../../ui/layout.js";
import { outcomeBadge } from "../../ui/outcomes.js";

/** @type {Record<string, string | undefined>} */
const TONES = {
  not_selected: "plain",
  arguments_invalid: "warn",
  unresolved: "warn",
  safe_fallback: "plain",
  execution_failed: "bad",
  runtime_failed: "bad",
};

export class Trace {
  #heading = h("header");
  #steps = h("ol", { class: "steps" });
  element = h("aside", { class: "trace", "aria-label": "Trace" }, this.#heading, this.#steps);

  /** @param {import("../../api/shapes.js").Step} step */
  add({ status, capability, revision, reason_code: reason }) {
    const selected = status === "selected" && code(`${capability} · rev ${revision}`);
    this.#steps.append(h("li", { class: TONES[status] ?? "good" }, sentence(status), selected, reason && code(reason)));
  }

  /**
   * Something that happened after the turn, outside Forgium.
   * @param {string} words
   * @param {string} [detail]
   */
  addHostStep(words, detail) {
    this.#steps.append(h("li", { class: "info" }, words, detail && code(detail)));
  }

  /** @param {import("../../api/shapes.js").Reply} reply */
  finish({ outcome, timing, model, run_id: runId }) {
    fill(this.#heading, outcomeBadge(outcome), h("strong", {}, duration(timing.total_ms)));
    const parts = Object.entries({
      model: timing.model_ms,
      endpoint: timing.endpoint_ms,
      forgium: Math.max(0, timing.total_ms - timing.model_ms - timing.endpoint_ms),
    });
    const bar = parts.map(([name, ms]) => sized(h("i", { class: `ink-${name}` }), ms / (timing.total_ms || 1)));
    const legend = parts.map(([name, ms]) => swatch(name, `${sentence(name)} ${duration(ms)}`));
    this.element.append(
      h("div", { class: "timing" }, bar),
      h("div", { class: "legend" }, legend),
      h("footer", {}, muted(model), muted(runId)),
    );
  }
}
