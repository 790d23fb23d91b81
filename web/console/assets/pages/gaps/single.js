// Single gaps, newest first.

import { batches } from "../../api/batches.js";
import { get, url } from "../../api/client.js";
import { h } from "../../ui/dom.js";
import { relativeTime, sentence } from "../../ui/format.js";
import { code, muted } from "../../ui/layout.js";
import { continued, table } from "../../ui/lists.js";
import { causeBadge } from "./causes.js";

/** @typedef {import("../../api/shapes.js").Gap} Gap */

const REPORT = "/v1/diagnostics/capability-gaps";

/**
 * The user's words or, where they may not be shown, the run's ID. Either leads to the run.
 * @param {import("../../api/shapes.js").Excerpt} turn
 */
export function excerpt({ message, truncated, agent_run_id: runId }) {
  const words = message === undefined ? muted(code(runId ?? "Not shown")) : message + (truncated ? "…" : "");
  return runId ? h("a", { class: "excerpt", href: url`#/runs/${runId}` }, words) : words;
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

/** @param {Gap} [last] */
const loadGaps = (last) => get(REPORT + (last ? url`?before=${last.created_at}&before_id=${last.id}` : ""));

/** Nothing if there are no gaps. */
export async function gapLog() {
  const newest = await batches(loadGaps);
  if (newest.items.length === 0) return undefined;
  return continued(newest, "Show older gaps", (gaps) => h("div", { class: "card" }, gapTable(gaps)));
}
