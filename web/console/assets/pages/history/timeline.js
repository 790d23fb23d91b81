// The account's permanent events, newest first.

import { batches } from "../../api/batches.js";
import { isDeletion, loadRevision } from "../../api/capabilities.js";
import { get, url } from "../../api/client.js";
import { treeOf } from "../../json/edit.js";
import { print } from "../../json/print.js";
import { diffView } from "../../ui/diff.js";
import { fill, h } from "../../ui/dom.js";
import { attempt } from "../../ui/feedback.js";
import { exactTime, sentence } from "../../ui/format.js";
import { badge, code, facts, muted, row, stack } from "../../ui/layout.js";
import { continued } from "../../ui/lists.js";
import { searchableBatches } from "../../ui/search.js";
import { actorName, revisionDiff, verb } from "./change.js";

/** @typedef {import("../../api/shapes.js").AccountChange} Entry */

/** @type {Record<string, import("../../ui/layout.js").Tone>} */
const TONES = { published: "good", enabled: "good", revised: "info", disabled: "warn", deleted: "bad", revoked: "bad" };

/**
 * The first page is a screenful. Later ones are as long as the API allows, since a search may read them all.
 * @param {Entry} [last]
 */
const loadEntries = (last) => get(last ? url`/v1/audit/changes?before=${last.version}&limit=200` : "/v1/audit/changes");

export async function timeline() {
  /** @type {Map<Entry, HTMLElement>} Kept, so that an open entry stays open when the list grows. */
  const drawn = new Map();
  const element = (/** @type {Entry} */ entry) => drawn.get(entry) ?? drawn.set(entry, draw(entry)).get(entry);
  const list = (/** @type {Entry[]} */ entries) => h("ol", { class: "card entries" }, entries.map(element));
  return searchableBatches({
    label: "Search changes",
    newest: await batches(loadEntries),
    words,
    draw: (found) => continued(found, "Show older changes", list),
  });
}

/**
 * The name of what changed.
 * @param {Entry} entry
 */
const subject = ({ capability_name: name, key_label: label, data }) =>
  name ?? label ?? data.credential_ref ?? data.key_id ?? data.name ?? "";

/** @param {Entry} entry */
function words(entry) {
  const { id, actor, actor_label, capability_url, changed, data } = entry;
  const values = Object.values(data).filter((value) => typeof value === "string");
  return [title(entry), subject(entry), id, actor, actor_label, capability_url, ...changed, ...values].join(" ");
}

/** @param {object | null} settings */
const printed = (settings) => (settings ? print(treeOf(settings)) : "");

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
    h("span", { class: "name" }, subject(entry)),
    data.capability_id && muted(`revision ${data.revision}${restored}`),
    entry.changed.length > 0 && muted(code(entry.changed.join(", "))),
  );
  const body = h("div", { class: "body" });
  const when = muted("by ", actorName(entry.actor, entry.actor_label), " · ", exactTime(entry.at));
  const details = h("details", {}, h("summary", { class: "entry-summary" }, what, when), body);
  const explain = async () => fill(body, await particulars(entry));
  details.addEventListener("toggle", () => details.open && attempt(body, explain));
  return h("li", {}, details);
}

/** @param {Entry} entry */
async function particulars(entry) {
  const { capability_id: id, revision, ...rest } = entry.data;
  const then = h("a", { href: url`#/history/catalogue?at=${entry.at}` }, "Catalogue at this moment");
  if (entry.settings_after) {
    return stack(diffView(printed(entry.settings_before), printed(entry.settings_after)), row(then));
  }
  if (!id) {
    const pairs = Object.entries(rest);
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
