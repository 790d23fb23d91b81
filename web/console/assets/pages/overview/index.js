// Turns by outcome, latency, and the busiest capabilities.

import { url } from "../../api/client.js";
import { loadUsage, trafficByCapability } from "../../api/usage.js";
import { h } from "../../ui/dom.js";
import { card, page, switcher } from "../../ui/layout.js";
import { ranking, usageCharts } from "./usage.js";

const PERIODS = [7, 30, 90];
const BUSIEST = 6;

/** @param {import("../../router.js").Place} place */
export async function overviewPage({ query }) {
  const period = PERIODS.find((days) => String(days) === query.get("days")) ?? 30;
  const report = await loadUsage(period);
  const actions = switcher(
    "segments",
    "Period",
    PERIODS.map((days) => [`#/overview?days=${days}`, `${days} days`, days === period]),
  );
  const heading = { title: "Overview", lead: "How your chat is doing. Days are UTC.", actions };
  return page(heading, usageCharts(report, period, busiest(report)));
}

/** @param {import("../../api/shapes.js").Usage} report */
function busiest(report) {
  const traffic = [...trafficByCapability(report).values()].sort((a, b) => b.calls - a.calls).slice(0, BUSIEST);
  const link = (/** @type {{ id: string, name: string }} */ { id, name }) =>
    h("a", { href: url`#/capabilities/${id}/usage` }, name);
  const rows = traffic.map((each) => ({ label: link(each), value: each.calls }));
  return card({ title: "Busiest capabilities" }, ranking(rows, "No turn has selected a capability yet."));
}
