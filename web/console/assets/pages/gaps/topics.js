// Gaps grouped into topics, each with its cause, its trend and a next step.

import { get, Problem, request, url } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { refresh } from "../../router.js";
import { remember, remembered } from "../../ui/address.js";
import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { attempt, notice, toast } from "../../ui/feedback.js";
import { count, counted, relativeTime, sentence } from "../../ui/format.js";
import { badge, code, emptyCard, muted, page, row, stack, switcher } from "../../ui/layout.js";
import { paged } from "../../ui/lists.js";
import { searchable } from "../../ui/search.js";
import { adviceFor, causeBadge } from "./causes.js";
import { gapTable } from "./single.js";

/** @typedef {import("../../api/shapes.js").Topic} Topic */

/** The most gaps that the API groups, so this many is all of them. */
const ALL = 2000;
const SAMPLES = 3;
const TOPICS = "/v1/diagnostics/gap-topics";

/** Each status, with what to say when no topic has it. */
const STATUSES = {
  open: "Every topic is closed or dismissed.",
  closed: "A topic closes a few seconds after a change to the catalogue serves its newest messages.",
  dismissed: "Dismiss a topic that does not belong in your product, and later gaps like it stay here.",
};

/** @param {Topic} topic */
const title = (topic) => topic.label ?? `Topic …${topic.id.slice(-6)}`;

/** @param {Topic} topic */
const size = (topic) => `${counted(topic.count, "gap")} from ${counted(topic.users, "user")}`;

/**
 * Nothing if there are no topics.
 * @param {URLSearchParams} query It names the status to list.
 */
export async function topicList(query) {
  /** @type {{ topics: Topic[], has_older_gaps: boolean }} */
  const { topics, has_older_gaps: isPartial } = await get(TOPICS + url`?order=gaps&limit=${ALL}&gaps=${ALL}`);
  if (topics.length === 0) return undefined;
  const having = (/** @type {string} */ status) => topics.filter((topic) => topic.status === status);
  const wanted = query.get("status");
  const status = wanted === "closed" || wanted === "dismissed" ? wanted : "open";
  const statuses = switcher(
    "segments",
    "Status",
    Object.keys(STATUSES).map((each) => [
      url`#/gaps?status=${each}`,
      `${sentence(each)} (${count(having(each).length)})`,
      each === status,
    ]),
  );
  const list =
    having(status).length > 0 ? entries(having(status)) : emptyCard("gaps", `No ${status} topics`, STATUSES[status]);
  return stack(row(statuses), list, isPartial && muted(`Topics cover the newest ${count(ALL)} gaps.`));
}

/**
 * One topic, whatever its status.
 * @param {string} id
 */
export async function topicPage(id) {
  const topic = await get(TOPICS + url`/${id}?gaps=${ALL}`);
  const list = h("ol", { class: "card entries" }, draw(topic, true));
  return page({ title: "Topic", back: ["#/gaps", "Gaps"], lead: code(id) }, list);
}

/** @param {Topic[]} topics */
function entries(topics) {
  const entry = (/** @type {Topic} */ topic) => draw(topic, topic.id === remembered("open"));
  return searchable({
    label: "Search topics",
    items: topics,
    words: (topic) =>
      [topic.id, title(topic), topic.cause, topic.nearest_capability, ...topic.gaps.map((gap) => gap.message)].join(
        " ",
      ),
    draw: (shown) => h("ol", { class: "entries" }, shown.map(entry)),
  });
}

/**
 * @param {Topic} topic
 * @param {boolean} open
 */
function draw(topic, open) {
  const nearest = topic.nearest_capability && ` · nearest: ${topic.nearest_capability}`;
  const capability = topic.served ? ` · served by ${topic.served.capability}` : nearest;
  const words = h(
    "div",
    { class: "topic" },
    h("div", { class: "name" }, title(topic)),
    muted(size(topic), " · last seen ", relativeTime(topic.last_seen), capability),
  );
  const body = h("div", { class: "body" });
  const summary = h("summary", { class: "entry-summary" }, words, row(trend(topic.trend), state(topic)));
  const details = h("details", { open }, summary, body);
  details.addEventListener("toggle", () => body.hasChildNodes() || fill(body, particulars(topic)));
  // So Back, from one of its runs or from its draft, finds the topic open.
  body.addEventListener("click", () => remember({ open: topic.id }));
  return h("li", {}, details);
}

/** @param {Topic["trend"]} trend */
function trend({ recent, previous }) {
  const arrow = ["↓", "→", "↑"][Math.sign(recent - previous) + 1];
  return badge("plain", `${arrow} ${count(recent)} this week, ${count(previous)} before`);
}

/** @param {Topic} topic */
function state({ status, cause, is_provisional: isProvisional }) {
  if (isProvisional) return badge("plain", "Still sorting");
  return status === "open" ? causeBadge(cause) : badge(status === "closed" ? "good" : "plain", sentence(status));
}

/** @param {Topic} topic */
function advice({ status, served, cause, is_provisional: isProvisional }) {
  if (isProvisional) return "These gaps are grouped by their words until their topics are ready. Reload to see those.";
  if (status === "dismissed") return "Later gaps like these join this topic, and it stays dismissed.";
  if (!served) return adviceFor(cause);
  const reach = `Replayed, ${count(served.count)} of its newest ${counted(served.of, "message")} reached a capability.`;
  return `${reach} It reopens if that stops, or if another gap joins it.`;
}

/** @param {Topic} topic */
function particulars(topic) {
  const capability = topic.served?.capability ?? topic.nearest_capability;
  const outlet = h("div");
  const actions = row(
    capability && h("a", { class: "button", href: url`#/capabilities?search=${capability}` }, `Find ${capability}`),
    may("administer") && !topic.is_provisional && commands(topic, outlet),
  );
  return stack(
    h("div", {}, h("div", { class: "strip" }, muted(advice(topic)), actions), outlet),
    h("div", { class: "card bounded" }, paged(topic.gaps, gapTable)),
  );
}

/**
 * @param {Topic} topic
 * @param {HTMLElement} outlet
 */
function commands({ id, status, cause }, outlet) {
  /** @type {(label: string, method: string, done: string) => HTMLElement} */
  const dismissal = (label, method, done) =>
    button(label, () =>
      attempt(outlet, async () => {
        await request(method, TOPICS + url`/${id}/dismissal`);
        remember({ open: "" });
        toast(done);
        await refresh();
      }),
    );
  if (status === "dismissed") return dismissal("Restore", "DELETE", "Topic restored");
  const draftLook = cause === "nothing_fits" ? "button primary" : "button";
  const draft = h("a", { class: draftLook, href: url`#/capabilities/new?topic=${id}` }, "Draft a capability");
  return [dismissal("Dismiss", "PUT", "Topic moved to Dismissed"), status === "open" && draft];
}

/**
 * A topic, to read while drafting a capability for it.
 * @param {string} id
 */
export async function topicBriefing(id) {
  /** @type {Topic | undefined} */
  const topic = await get(TOPICS + url`/${id}?gaps=${SAMPLES}`).catch((error) => {
    if (!(error instanceof Problem && error.code === "not_found")) throw error;
  });
  if (!topic) {
    const reason = h("p", {}, "Its messages have expired or were erased, or gap reports are off.");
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
