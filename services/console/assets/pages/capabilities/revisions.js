// A capability's timeline, and the difference between any two of its revisions.

import { isDeletion, loadRevision } from "../../api/capabilities.js";
import { url } from "../../api/client.js";
import { go } from "../../router.js";
import { field, select } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { exactTime, sentence } from "../../ui/format.js";
import { muted, row, stack } from "../../ui/layout.js";
import { actorName, revisionDiff, verb } from "../history/change.js";
import { rollbackButton } from "./commands.js";

/** @typedef {import("../../api/shapes.js").Change} Change */

/**
 * @param {import("../../api/capabilities.js").Revision} view The latest revision.
 * @param {Change[]} changes
 * @param {URLSearchParams} query
 * @param {boolean} canChange
 */
export async function revisionsTab(view, changes, query, canChange) {
  const { id } = view;
  const numbers = Array.from({ length: view.revision }, (_, index) => view.revision - index);
  const named = (/** @type {string} */ name) => [...numbers, 0].find((number) => String(number) === query.get(name));
  const to = named("to") || view.revision;
  const from = named("from") ?? to - 1;
  const [before, after] = await Promise.all([from > 0 ? loadRevision(id, from) : undefined, loadRevision(id, to)]);

  /** @type {[string, string][]} */
  const options = numbers.map((number) => [String(number), `Revision ${number}`]);
  const compare = () => go(url`#/capabilities/${id}/revisions?from=${first.value}&to=${second.value}`);
  const first = select([...options, ["0", "Nothing"]], String(from), { id: "from", onchange: compare });
  const second = select(options, String(to), { id: "to", onchange: compare });
  const outlet = h("div");
  const earlier = to < view.revision ? to : from;
  const rollback = canChange && earlier > 0 && earlier < view.revision && rollbackButton(view, earlier, outlet);
  const toolbar = h("div", { class: "toolbar" }, row(field("Compare", first), field("With", second)), rollback);
  const entries = changes.toReversed().map((change) => entry(id, change, change.revision === to));
  const timeline = h("ol", { class: "timeline", "aria-label": "Revisions" }, entries);
  return h("div", { class: "split" }, timeline, stack(toolbar, outlet, revisionDiff(before, after)));
}

/**
 * @param {string} id
 * @param {Change} change
 * @param {boolean} isShown
 */
function entry(id, change, isShown) {
  const { revision } = change;
  const title = `${revision} · ${sentence(verb(change))}`;
  const link = {
    id: `revision-${revision}`,
    href: url`#/capabilities/${id}/revisions?to=${revision}`,
    "aria-current": isShown && "true",
  };
  const fields = new Set(change.changes.map(({ path }) => path.replace("/capability/", "/").split("/")[1]));
  return h(
    "li",
    { class: "timeline-entry" },
    isDeletion(change) ? h("strong", {}, title) : h("a", link, title),
    verb(change) === "revised" && h("span", {}, [...fields].join(", ")),
    muted(exactTime(change.at)),
    muted("by ", actorName(change.actor)),
  );
}
