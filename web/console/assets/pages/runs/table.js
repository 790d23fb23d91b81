// Runs as rows, and the links from a run to what it involved.

import { url } from "../../api/client.js";
import { h } from "../../ui/dom.js";
import { duration, moment } from "../../ui/format.js";
import { muted, row } from "../../ui/layout.js";
import { continued, table } from "../../ui/lists.js";
import { outcomeBadge, ratingBadge } from "../../ui/outcomes.js";

/** @typedef {import("../../api/shapes.js").Run} Run */
/** @typedef {import("../../ui/lists.js").Column<Run>} Column */

/** @param {import("../../api/shapes.js").Call} call */
export function callLink({ capability, capability_id: id, revision }) {
  const words = `${capability} · rev ${revision}`;
  return id ? h("a", { href: url`#/capabilities/${id}?revision=${revision}` }, words) : words;
}

/**
 * Where the user's ID may not be shown, the end of their pseudonym still tells users apart.
 * @param {Run} run
 */
export const userName = ({ user_id: id, subject }) => id ?? `User …${subject.slice(-6)}`;

/** @param {Run} run */
function title(run) {
  const calls = run.calls.map(({ capability, revision }) => `${capability} · rev ${revision}`);
  return [
    h("a", { class: "name", href: url`#/runs/${run.run_id}` }, userName(run)),
    h("p", { class: "muted clipped" }, calls.join(" → ") || "No call"),
    h("p", { class: "muted narrow-only" }, moment(run.created_at), run.rating && ` · rated ${run.rating}`),
  ];
}

/**
 * @param {import("../../api/batches.js").Batch<Run>} newest
 * @param {Column[]} [more]
 */
export function runTable(newest, more = []) {
  /** @type {Column[]} */
  const columns = [
    { title: "User and calls", look: "main", cell: title },
    ...more,
    { title: "Rating", look: "wide-only", cell: (run) => row(ratingBadge(run.rating)) },
    { title: "Outcome", cell: (run) => outcomeBadge(run.outcome) },
    { title: "Took", look: "number wide-only", cell: (run) => muted(duration(run.timing.total_ms)) },
    { title: "When", look: "number wide-only", cell: (run) => muted(moment(run.created_at)) },
  ];
  return continued(newest, "Show older runs", (runs) => h("div", { class: "card" }, table(columns, runs)));
}
