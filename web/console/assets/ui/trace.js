// The steps of a run, and where its time went.

import { h, sized } from "./dom.js";
import { duration, sentence } from "./format.js";
import { code, swatch } from "./layout.js";

/** @typedef {import("../api/shapes.js").Step} Step */

/** @type {Record<string, string | undefined>} */
const TONES = {
  not_selected: "plain",
  arguments_invalid: "warn",
  unresolved: "warn",
  safe_fallback: "plain",
  execution_failed: "bad",
  runtime_failed: "bad",
};

/** @param {Step[]} steps */
export function stepList(steps) {
  const items = steps.map(({ status, capability, revision, reason_code: reason }) => {
    const selected = status === "selected" && code(`${capability} · rev ${revision}`);
    return h("li", { class: TONES[status] ?? "good" }, sentence(status), selected, reason && code(reason));
  });
  return h("ol", { class: "steps" }, items);
}

/** @param {import("../api/shapes.js").Timing} timing */
export function timingBar({ total_ms: total, model_ms: model, endpoint_ms: endpoint }) {
  const parts = Object.entries({ model, endpoint, forgium: Math.max(0, total - model - endpoint) });
  const bar = parts.map(([name, ms]) => sized(h("i", { class: `ink-${name}` }), ms / (total || 1)));
  const legend = parts.map(([name, ms]) => swatch(name, `${sentence(name)} ${duration(ms)}`));
  return [h("div", { class: "timing" }, bar), h("div", { class: "legend" }, legend)];
}
