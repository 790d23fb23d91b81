// A usage report in figures and charts, for the account or for one capability.

import { may } from "../../api/identity.js";
import { lastDays } from "../../api/usage.js";
import { h, sized } from "../../ui/dom.js";
import { count, counted, duration, percent, sentence } from "../../ui/format.js";
import { card, emptyCard, muted, stack, stats } from "../../ui/layout.js";
import { OUTCOMES } from "../../ui/outcomes.js";
import { lines, stackedBars } from "./charts.js";

/** @typedef {import("../../api/shapes.js").Usage} Usage */

/**
 * @param {Usage} report
 * @param {number} period
 * @param {HTMLElement} beside What stands next to the latency chart.
 */
export function usageCharts(report, period, beside) {
  if (report.total.calls === 0) {
    const action = may("converse") && h("a", { class: "button primary", href: "#/playground" }, "Open the playground");
    const advice = "Charts appear here after the first message, from your application or from the playground.";
    return emptyCard("overview", `No turns in the last ${period} days`, advice, action);
  }
  const days = lastDays(period);
  const totals = days.map((day) => report.days.find((each) => each.day === day));
  const outcomes = OUTCOMES.map((name) => ({
    name,
    label: sentence(name),
    values: totals.map((day) => day?.outcomes[name]),
  }));
  const latencies = /** @type {const} */ (["p50", "p95"]).map((name) => ({
    name,
    label: name,
    values: totals.map((day) => day?.latency_ms[name]),
  }));
  return stack(
    headline(report.total),
    card({ title: "Turns by outcome" }, stackedBars({ days, series: outcomes, format: count })),
    h(
      "div",
      { class: "pair" },
      card({ title: "Latency" }, lines({ days, series: latencies, format: duration })),
      beside,
    ),
  );
}

/** @param {import("../../api/shapes.js").Totals} total */
function headline({ calls, outcomes, latency_ms: latency }) {
  const turns = calls - (outcomes.chained ?? 0);
  /** @type {(outcome: string) => [string, string, string]} */
  const share = (outcome) => [
    sentence(outcome),
    percent(outcomes[outcome] ?? 0, turns),
    counted(outcomes[outcome] ?? 0, "turn"),
  ];
  return stats([
    ["Turns", count(turns), "in this period"],
    share("answered"),
    share("unresolved"),
    share("failed"),
    ["Median latency", latency.p50 > 0 ? duration(latency.p50) : "<1 ms", `p95 ${duration(latency.p95)}`],
  ]);
}

/**
 * @param {{ label: Node | string, value: number }[]} rows The largest first.
 * @param {string} whenEmpty
 */
export function ranking(rows, whenEmpty) {
  const items = rows.map(({ label, value }) =>
    h("li", {}, h("span", {}, label), muted(count(value)), sized(h("i"), value / rows[0].value)),
  );
  return rows.length > 0 ? h("ol", { class: "ranking" }, items) : muted(whenEmpty);
}
