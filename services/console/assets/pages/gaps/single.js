// Single gaps, newest first.

import { get, url } from "../../api/client.js";
import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { attempt } from "../../ui/feedback.js";
import { relativeTime, sentence } from "../../ui/format.js";
import { code, muted, stack } from "../../ui/layout.js";
import { table } from "../../ui/lists.js";
import { causeBadge } from "./causes.js";

/** @typedef {import("../../api/shapes.js").Gap} Gap */

const REPORT = "/v1/diagnostics/capability-gaps";

/**
 * The user's words or, where they may not be shown, the run to look up.
 * @param {import("../../api/shapes.js").Excerpt} turn
 */
export function excerpt({ message, truncated, agent_run_id: runId }) {
  if (message === undefined) return muted(code(runId ?? "Not shown"));
  return h("span", { title: runId }, message, truncated && "…");
}

/** @param {Gap[]} gaps */
export function gapTable(gaps) {
  const showsText = gaps.some((gap) => gap.message !== undefined);
  /** @type {import("../../ui/lists.js").Column<Gap>[]} */
  const columns = [
    { title: showsText ? "Message" : "Run", look: "main", cell: excerpt },
    { title: "Cause", look: "wide-only", cell: (gap) => causeBadge(gap.cause) },
    { title: "Category", look: "wide-only", cell: (gap) => muted(sentence(gap.category)) },
    { title: "When", look: "number", cell: (gap) => muted(relativeTime(gap.created_at)) },
  ];
  return table(columns, gaps);
}

/** Nothing if there are no gaps. */
export async function gapLog() {
  /** @type {Gap[]} */
  const gaps = [];
  const [list, outlet] = [h("div", { class: "card" }), h("div")];
  const more = button("Show older gaps", () => attempt(outlet, load));
  async function load() {
    const last = gaps.at(-1);
    const page = await get(REPORT + (last ? url`?before=${last.created_at}&before_id=${last.id}` : ""));
    gaps.push(...page.events);
    fill(list, gapTable(gaps));
    if (!page.has_more) more.remove();
  }
  const element = stack(list, outlet, more);
  await load();
  return gaps.length > 0 ? element : undefined;
}
