// Gaps grouped into topics, each with its cause, its trend and a next step.

import { get, url } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { fill, h } from "../../ui/dom.js";
import { notice } from "../../ui/feedback.js";
import { count, counted, relativeTime } from "../../ui/format.js";
import { badge, muted, row, stack } from "../../ui/layout.js";
import { paged } from "../../ui/lists.js";
import { searchable } from "../../ui/search.js";
import { adviceFor, causeBadge } from "./causes.js";
import { gapTable } from "./single.js";

/** @typedef {import("../../api/shapes.js").Topic} Topic */

/** The most gaps that the API groups, so this many is all of them. */
const ALL = 2000;
const SAMPLES = 3;

/**
 * @param {number} gapsEach
 * @returns {Promise<{ topics: Topic[], has_older_gaps: boolean }>}
 */
const loadTopics = (gapsEach) => get(url`/v1/diagnostics/gap-topics?limit=${ALL}&gaps=${gapsEach}`);

/** @param {Topic} topic */
const title = (topic) => topic.label ?? `Topic …${topic.id.slice(-6)}`;

/** @param {Topic} topic */
const size = (topic) => `${counted(topic.count, "gap")} from ${counted(topic.users, "user")}`;

/** Nothing if there are no topics. */
export async function topicList() {
  const { topics, has_older_gaps: isPartial } = await loadTopics(ALL);
  if (topics.length === 0) return undefined;
  const list = searchable({
    label: "Search topics",
    items: topics,
    words: (topic) =>
      [title(topic), topic.cause, topic.nearest_capability, ...topic.gaps.map((gap) => gap.message)].join(" "),
    draw: (shown) => h("ol", { class: "entries" }, shown.map(draw)),
  });
  return stack(list, isPartial && muted(`Topics cover the newest ${count(ALL)} gaps.`));
}

/** @param {Topic} topic */
function draw(topic) {
  const nearest = topic.nearest_capability && ` · nearest: ${topic.nearest_capability}`;
  const words = h(
    "div",
    { class: "topic" },
    h("div", { class: "name" }, title(topic)),
    muted(size(topic), " · last seen ", relativeTime(topic.last_seen), nearest),
  );
  const body = h("div", { class: "body" });
  const summary = h("summary", { class: "entry-summary" }, words, row(trend(topic.trend), causeBadge(topic.cause)));
  const ontoggle = () => body.hasChildNodes() || fill(body, particulars(topic));
  return h("li", {}, h("details", { ontoggle }, summary, body));
}

/** @param {Topic["trend"]} trend */
function trend({ recent, previous }) {
  const arrow = ["↓", "→", "↑"][Math.sign(recent - previous) + 1];
  return badge("plain", `${arrow} ${count(recent)} this week, ${count(previous)} before`);
}

/** @param {Topic} topic */
function particulars({ id, cause, gaps, nearest_capability: nearest }) {
  const draftLook = cause === "nothing_fits" ? "button primary" : "button";
  const actions = row(
    nearest && h("a", { class: "button", href: url`#/capabilities?search=${nearest}` }, `Find ${nearest}`),
    may("administer") && h("a", { class: draftLook, href: url`#/capabilities/new?topic=${id}` }, "Draft a capability"),
  );
  return stack(
    h("div", { class: "strip" }, muted(adviceFor(cause)), actions),
    h("div", { class: "card bounded" }, paged(gaps, gapTable)),
  );
}

/**
 * A topic, to read while drafting a capability for it.
 * @param {string} id
 */
export async function topicBriefing(id) {
  const topic = (await loadTopics(SAMPLES)).topics.find((each) => each.id === id);
  if (!topic) {
    const reason = h("p", {}, "Its messages have expired, or were erased or regrouped.");
    return notice("info", "That topic is gone", reason);
  }
  const messages = new Set(topic.gaps.flatMap((gap) => gap.message ?? []));
  const quotes = [...messages].map((message) => h("li", {}, h("q", {}, message)));
  const caution =
    "Write the examples in your own words. Revisions are permanent, so users' messages are never copied in.";
  return notice(
    "info",
    `Drafting for a topic of ${size(topic)}`,
    h("p", {}, caution),
    quotes.length > 0 && h("ul", { class: "muted" }, quotes),
  );
}
