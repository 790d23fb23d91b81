// What a draft would change for recent messages. No endpoint is called and nothing is stored.

import { Problem } from "../../api/client.js";
import { postStreamed } from "../../api/stream.js";
import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { attempt, notice } from "../../ui/feedback.js";
import { count, counted, sentence } from "../../ui/format.js";
import { badge, card, code, row, stats } from "../../ui/layout.js";
import { paged, table } from "../../ui/lists.js";
import { excerpt } from "../gaps/single.js";

/** @typedef {import("../../api/shapes.js").ChangedTurn} ChangedTurn */

/** @type {Record<string, import("../../ui/layout.js").Tone>} */
const TONES = { closed: "good", moved: "info", broken: "bad", inconclusive: "warn" };

/** @param {import("../../api/shapes.js").Route} route */
const destination = ({ outcome, capability }) => [`${sentence(outcome)} `, capability && code(capability)];

/** @param {ChangedTurn} turn */
const move = ({ live, draft }) => h("p", { class: "muted narrow-only" }, destination(live), " → ", destination(draft));

/** @type {import("../../ui/lists.js").Column<ChangedTurn>[]} */
const COLUMNS = [
  { title: "Change", cell: (turn) => badge(TONES[turn.change], sentence(turn.change)) },
  { title: "Message", look: "main", cell: (turn) => [excerpt(turn), move(turn)] },
  { title: "Now", look: "wide-only", cell: (turn) => destination(turn.live) },
  { title: "With the draft", look: "wide-only", cell: (turn) => destination(turn.draft) },
];

/**
 * @param {string} manifest
 * @param {HTMLElement} outlet
 * @param {AbortSignal} relevance Aborted once the report would be about another text.
 * @param {string | null} [topicId] Only this topic's messages are replayed.
 */
export async function backtest(manifest, outlet, relevance, topicId) {
  const stopper = new AbortController();
  const signal = AbortSignal.any([stopper.signal, relevance]);
  const bar = h("progress", { "aria-label": "Messages replayed" });
  const progress = (/** @type {{ done: number, total: number }} */ { done, total }) =>
    Object.assign(bar, { max: total, value: done });
  const stop = button("Stop", () => stopper.abort(), "small");
  fill(
    outlet,
    notice("info", topicId ? "Replaying the topic's messages" : "Replaying recent messages", row(bar, stop)),
  );
  try {
    const topic = topicId ? `,"topic_id":${JSON.stringify(topicId)}` : "";
    const options = { body: `{"manifest":${manifest}${topic}}`, signal };
    const outcome = await postStreamed("/v1/backtests", options, { progress });
    const widen = () => attempt(outlet, () => backtest(manifest, outlet, relevance));
    fill(outlet, report(outcome, topicId ? button("Backtest recent messages", widen) : undefined));
  } catch (error) {
    if (outlet.contains(bar)) fill(outlet);
    if (topicId && error instanceof Problem && error.code === "not_found") await backtest(manifest, outlet, relevance);
    else if (!signal.aborted) throw error;
  }
}

/**
 * @param {import("../../api/shapes.js").Backtest} backtest
 * @param {HTMLElement} [widen] Given if only a topic was replayed.
 */
function report({ model, summary, turns }, widen) {
  if (summary.replayed === 0) {
    const advice = h("p", {}, "A backtest needs stored conversations. Send a few messages first.");
    return notice("info", "Nothing to replay", advice);
  }
  const unknown = summary.inconclusive > 0 ? ` The model failed on ${count(summary.inconclusive)}.` : "";
  const messages = counted(summary.replayed, "message") + (widen ? " of the topic" : "");
  const replayed = `${messages} replayed in context through ${model}. No endpoint was called.`;
  const caveat = widen
    ? "What the draft would take from other capabilities shows only among recent messages."
    : "A new name is tried beside the old one, and a disabled capability stays disabled.";
  const lead = `${replayed}${unknown} ${caveat}`;
  /** @type {(label: string, value: number, note: string) => [string, string, string]} */
  const harm = (label, value, note) =>
    widen && value === 0 ? [label, "–", "other messages were not replayed"] : [label, count(value), note];
  const figures = stats([
    ["Closed", count(summary.closed), "gaps that would be served"],
    harm("Moved", summary.moved, "to another capability"),
    harm("Broken", summary.broken, "would lose their answer"),
    ["Unchanged", count(summary.unchanged), `${counted(summary.gaps_left, "gap")} among them`],
  ]);
  const changed = paged(turns, (shown) => table(COLUMNS, shown));
  const heading = { title: "Backtest", lead, actions: widen };
  return card(heading, figures, turns.length > 0 && h("div", { class: "card bounded" }, changed));
}
