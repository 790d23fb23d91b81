// The account's permanent events, newest first. They come from the audit export, because the event
// feed also holds every turn.

import { isDeletion, loadRevision } from "../../api/capabilities.js";
import { getText, url } from "../../api/client.js";
import { fill, h } from "../../ui/dom.js";
import { attempt } from "../../ui/feedback.js";
import { exactTime, sentence } from "../../ui/format.js";
import { badge, code, facts, muted, row, stack } from "../../ui/layout.js";
import { searchable } from "../../ui/lists.js";
import { actorName, revisionDiff, verb } from "./change.js";

/**
 * @typedef {object} Entry
 * @property {string} type
 * @property {string} time
 * @property {string} actor
 * @property {string} subject The name of what changed.
 * @property {{ capability_id?: string, revision: number, restored_revision?: number, settings?: object }} data
 */

/** @type {Record<string, import("../../ui/layout.js").Tone>} */
const TONES = { published: "good", enabled: "good", revised: "info", disabled: "warn", deleted: "bad", revoked: "bad" };

export async function timeline() {
  const entries = read(await getText("/v1/audit/export")).reverse();
  return searchable({
    label: "Search changes",
    items: entries,
    words: (entry) => `${title(entry)} ${entry.subject} ${entry.actor}`,
    draw: (shown) => h("ol", { class: "entries" }, shown.map(draw)),
  });
}

/**
 * @param {string} lines
 * @returns {Entry[]}
 */
function read(lines) {
  const names = new Map();
  const events = lines
    .trimEnd()
    .split("\n")
    .flatMap((line) => JSON.parse(line).event ?? []);
  return events.map((event) => {
    const { data } = event;
    if (data.capability) names.set(data.capability_id, data.capability.name);
    return {
      ...event,
      subject: names.get(data.capability_id) ?? data.credential_ref ?? data.key_id ?? data.name ?? "",
    };
  });
}

/** @param {Entry} entry */
function title({ type, data }) {
  return data.restored_revision ? "Rolled back" : sentence(type.replace(/^forgium\.(capability\.)?/, ""));
}

/** @param {Entry} entry */
function draw(entry) {
  const { data } = entry;
  const restored = data.restored_revision ? `, restoring ${data.restored_revision}` : "";
  const what = row(
    badge(TONES[verb(entry)] ?? "plain", title(entry)),
    h("span", { class: "name" }, entry.subject),
    data.capability_id && muted(`revision ${data.revision}${restored}`),
  );
  const body = h("div", { class: "body" });
  const summary = h(
    "summary",
    { class: "entry-summary" },
    what,
    muted("by ", actorName(entry.actor), " · ", exactTime(entry.time)),
  );
  const details = h("details", {}, summary, body);
  details.addEventListener(
    "toggle",
    () => details.open && attempt(body, async () => fill(body, await particulars(entry))),
  );
  return h("li", {}, details);
}

/** @param {Entry} entry */
async function particulars(entry) {
  const { capability_id: id, revision, settings, ...rest } = entry.data;
  const then = h("a", { href: url`#/history/catalogue?at=${entry.time}` }, "Catalogue at this moment");
  if (!id) {
    const pairs = Object.entries({ ...rest, ...settings });
    return stack(facts(pairs.map(([name, value]) => [sentence(name), code(String(value) || "none")])), row(then));
  }
  const links = h(
    "div",
    { class: "row links" },
    h("a", { href: url`#/capabilities/${id}/revisions?to=${revision}` }, "Compare revisions"),
    then,
  );
  if (isDeletion(entry)) return links;
  const [before, after] = await Promise.all([
    revision > 1 ? loadRevision(id, revision - 1) : undefined,
    loadRevision(id, revision),
  ]);
  return stack(revisionDiff(before, after), links);
}
