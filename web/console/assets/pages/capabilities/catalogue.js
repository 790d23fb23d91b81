// A searchable table of capabilities, as they are or as they were.

import { select } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { relativeTime, sentence } from "../../ui/format.js";
import { badge, muted } from "../../ui/layout.js";
import { table } from "../../ui/lists.js";
import { searchable } from "../../ui/search.js";

/** @typedef {import("../../api/shapes.js").View} View */
/** @typedef {import("../../ui/lists.js").Column<View>} Column */

/** @param {View} view */
export const stateBadge = ({ lifecycle_status: state }) =>
  badge(state === "active" ? "good" : "plain", sentence(state));

/**
 * Lets a narrow column wrap a name after its underscores.
 * @param {string} name
 */
const breakable = (name) =>
  name
    .split(/(?<=_)/)
    .flatMap((part) => [part, h("wbr")])
    .slice(0, -1);

/**
 * @param {View[]} views
 * @param {{ address: (view: View) => string, columns?: Column[] }} options
 */
export function catalogue(views, { address, columns = [] }) {
  const title = (/** @type {View} */ view) => [
    h("a", { class: "name", href: address(view) }, breakable(view.name)),
    h("p", { class: "muted clipped" }, view.capability.description),
  ];
  /** @type {Column[]} */
  const all = [
    { title: "Name", look: "main", cell: title },
    { title: "Domain", look: "wide-only", cell: (view) => muted(view.domain) },
    { title: "State", cell: stateBadge },
    ...columns,
    { title: "Revision", look: "number wide-only", cell: (view) => String(view.revision) },
    { title: "Changed", look: "number wide-only", cell: (view) => muted(relativeTime(view.updated_at)) },
  ];
  const state = select(
    [
      ["", "Any state"],
      ["active", "Active"],
      ["disabled", "Disabled"],
    ],
    "",
    { "aria-label": "State" },
  );
  return searchable({
    label: "Search capabilities",
    items: views.toSorted((a, b) => (a.name < b.name ? -1 : 1)),
    words: ({ id, name, domain, capability: { description, url, mcp_tool, auth } }) =>
      [id, name, domain, description, url, mcp_tool, auth?.credential_ref].join(" "),
    filter: { control: state, keeps: (view) => !state.value || view.lifecycle_status === state.value },
    draw: (shown) => table(all, shown),
  });
}
