// A usage report in figures and charts, for the account or for one capability.

import { queryOf } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { lastDays } from "../../api/usage.js";
import { h, sized } from "../../ui/dom.js";
import { count, counted, duration, percent, roughCount, sentence } from "../../ui/format.js";
import { card, emptyCard, muted, stack, stats, swatch } from "../../ui/layout.js";
import { OUTCOMES } from "../../ui/outcomes.js";
import { lines, stackedBars } from "./charts.js";

/** @typedef {import("../../api/shapes.js").Usage} Usage */
/** @typedef {import("../../api/shapes.js").Totals} Totals */
/** @typedef {(label: Node | string, filter: Record<string, string>) => HTMLElement} LinkToRuns */

/**
 * @param {Usage} report
 * @param {number} period
 * @param {HTMLElement} beside What stands next to the latency chart.
 * @param {string} [capabilityId] Whose report it is.
 */
export function usageCharts(report, period, beside, capabilityId) {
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
  const tokens = /** @type {const} */ (["input", "output"]).map((name) => ({
    name,
    label: sentence(name),
    values: totals.map((day) => day?.tokens[name]),
  }));
  /** @type {LinkToRuns} */
  const link = (label, filter) => {
    const query = queryOf({ ...filter, capability_id: capabilityId, from: `${days[0]}T00:00:00.000Z` });
    return h("a", { href: `#/runs${query}` }, label);
  };
  const pair = (/** @type {HTMLElement[]} */ ...cards) => h("div", { class: "pair" }, cards);
  const { total } = report;
  const hasTokens = total.tokens.input + total.tokens.output > 0;
  return stack(
    headline(total, period),
    pair(
      card({ title: "Turns by outcome" }, stackedBars({ days, series: outcomes, format: count })),
      card({ title: "Every outcome" }, everyOutcome(total, link)),
    ),
    pair(card({ title: "Latency" }, lines({ days, series: latencies, format: duration })), beside),
    pair(
      card(
        { title: "Tokens" },
        hasTokens ? stackedBars({ days, series: tokens, format: roughCount }) : muted("No model has reported any."),
      ),
      card({ title: "Quality of answers" }, quality(total, link)),
    ),
  );
}

/**
 * A call that led to another is counted, but is no turn.
 * @param {Totals} total
 */
const turnsOf = ({ calls, outcomes }) => calls - (outcomes.chained ?? 0);

/**
 * @param {Totals} total
 * @param {number} period
 */
function headline(total, period) {
  const { outcomes, latency_ms: latency, ratings, tokens } = total;
  const [answered, rated] = [outcomes.answered ?? 0, ratings.up + ratings.down];
  return stats([
    ["Turns", count(turnsOf(total)), `in ${period} days`],
    ["Answered", percent(answered, turnsOf(total)), counted(answered, "turn")],
    ["Rated up", rated > 0 ? percent(ratings.up, rated) : "–", `of ${counted(rated, "rating")}`],
    ["Median latency", latency.p50 > 0 ? duration(latency.p50) : "<1 ms", `p95 ${duration(latency.p95)}`],
    ["Tokens", roughCount(tokens.input + tokens.output), `${roughCount(tokens.output)} of them output`],
  ]);
}

/**
 * @param {Totals} total
 * @param {LinkToRuns} link
 */
function everyOutcome(total, link) {
  const rows = OUTCOMES.map((outcome) => {
    const turns = total.outcomes[outcome] ?? 0;
    return tally(link(swatch(outcome, sentence(outcome)), { outcome }), turns, percent(turns, turnsOf(total)));
  });
  return h("ul", { class: "tallies" }, rows, tally("Chained calls", total.outcomes.chained ?? 0, "–"));
}

/**
 * @param {Totals} total
 * @param {LinkToRuns} link
 */
function quality({ failure_reasons: reasons, ratings }, link) {
  /** @type {[label: Node | string, meaning: string, value?: number][]} */
  const figures = [
    [link("Rated up", { rating: "up" }), "", ratings.up],
    [link("Rated down", { rating: "down" }), "", ratings.down],
    ["Repaired", "The model's second answer passed the check.", reasons.answer_repaired],
    ["Replaced", "Code wrote the answer instead.", reasons.ungrounded_answer_replaced],
    ["Drift", "A reply departed from its output schema.", reasons.drift],
  ];
  const rows = figures.map(([label, meaning, value]) =>
    tally([label, h("small", { class: "muted" }, meaning)], value ?? 0),
  );
  return h("ul", { class: "tallies" }, rows);
}

/**
 * @param {import("../../ui/dom.js").Child} label
 * @param {number} value
 * @param {string} [share]
 */
const tally = (label, value, share) =>
  h("li", {}, h("span", {}, label), h("strong", {}, count(value)), share && muted(share));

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
