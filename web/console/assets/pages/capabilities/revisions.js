// A capability's timeline, and the difference between any two of its revisions.

import { batches } from "../../api/batches.js";
import { isDeletion, loadChanges, loadRevision } from "../../api/capabilities.js";
import { url } from "../../api/client.js";
import { print } from "../../json/print.js";
import { go } from "../../router.js";
import { field, input } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { exactTime, sentence } from "../../ui/format.js";
import { muted, row, stack } from "../../ui/layout.js";
import { continued } from "../../ui/lists.js";
import { actorName, keyLabels, revisionDiff, verb } from "../history/change.js";
import { rollbackButton } from "./commands.js";

/** @typedef {import("../../api/shapes.js").Change} Change */

const BATCH_SIZE = 50;

/**
 * @param {import("../../api/capabilities.js").Revision} view The latest revision.
 * @param {URLSearchParams} query
 * @param {{ isDeleted: boolean, canChange: boolean }} standing
 */
export async function revisionsTab(view, query, { isDeleted, canChange }) {
  const { id, revision: latest } = view;
  const to = revisionNumber(query.get("to"), latest) || latest;
  const from = revisionNumber(query.get("from"), latest) ?? to - 1;
  const [before, after, newest, labels] = await Promise.all([
    from > 0 ? loadRevision(id, from) : undefined,
    loadRevision(id, to),
    changesUpTo(id, isDeleted ? latest + 1 : latest),
    keyLabels(),
  ]);

  const outlet = h("div");
  const earlier = to < latest ? after : before;
  const differs = earlier && (earlier.domain !== view.domain || print(earlier.definition) !== print(view.definition));
  const rollback = canChange && differs && rollbackButton(view, earlier.revision, outlet);
  const toolbar = h("div", { class: "toolbar" }, pickers(view, from, to), rollback);
  const timeline = continued(newest, "Show older revisions", (changes) => {
    const entries = changes.map((change) => entry(id, change, change.revision === to, labels.get(change.actor)));
    return h("ol", { "aria-label": "Revisions" }, entries);
  });
  timeline.classList.add("timeline");
  return h("div", { class: "split" }, timeline, stack(toolbar, outlet, revisionDiff(before, after)));
}

/**
 * Revision 0 stands for nothing, as before the capability was published.
 * @param {string | null} text
 * @param {number} latest
 */
function revisionNumber(text, latest) {
  return text && /^\d+$/.test(text) && Number(text) <= latest ? Number(text) : undefined;
}

/**
 * The API lists changes oldest first, but revisions have no holes, so they can be counted back.
 * @param {string} id
 * @param {number} newest
 */
function changesUpTo(id, newest) {
  return batches(async (/** @type {Change | undefined} */ last) => {
    const end = last ? last.revision - 1 : newest;
    const start = Math.max(0, end - BATCH_SIZE);
    const { events } = await loadChanges(id, start, end - start);
    return { events: events.reverse(), has_more: start > 0 };
  });
}

/**
 * @param {import("../../api/shapes.js").View} view
 * @param {number} from
 * @param {number} to
 */
function pickers({ id, revision: max }, from, to) {
  const onchange = () => go(url`#/capabilities/${id}/revisions?from=${first.value}&to=${second.value}`);
  const first = input({ id: "from", type: "number", min: 0, max, value: from, onchange });
  const second = input({ id: "to", type: "number", min: 1, max, value: to, onchange });
  return row(field("Compare revision", first), field("With revision", second));
}

/**
 * @param {string} id
 * @param {Change} change
 * @param {boolean} isShown
 * @param {string | null} [actorLabel]
 */
function entry(id, change, isShown, actorLabel) {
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
    muted("by ", actorName(change.actor, actorLabel)),
  );
}
