// One capability: its definition, contract test, usage and revisions.

import { loadLatest, loadRevision } from "../../api/capabilities.js";
import { queryOf, url } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { loadUsage } from "../../api/usage.js";
import { h } from "../../ui/dom.js";
import { notice } from "../../ui/feedback.js";
import { relativeTime } from "../../ui/format.js";
import { badge, card, code, facts, page, switcher } from "../../ui/layout.js";
import { ranking, usageCharts } from "../overview/usage.js";
import { stateBadge } from "./catalogue.js";
import { lifecycleButtons } from "./commands.js";
import { contractTestTab } from "./contract-test.js";
import { definitionTab } from "./definition.js";
import { revisionsTab } from "./revisions.js";

/** @typedef {import("../../api/capabilities.js").Revision} Revision */

const USAGE_DAYS = 30;

/**
 * @param {string} id
 * @param {string | undefined} wantedTab
 * @param {URLSearchParams} query
 */
export async function capabilityPage(id, wantedTab, query) {
  const { view, isDeleted } = await loadLatest(id);
  const asked = Number(query.get("revision")) || undefined;
  if (asked && asked !== view.revision) return pastPage(await loadRevision(id, asked));
  const canChange = may("administer") && !isDeleted;

  const tabs = [
    { name: "definition", title: "Definition", draw: () => definitionTab(view, { isDeleted, canChange }) },
    ...(canChange ? [{ name: "test", title: "Contract test", draw: () => contractTestTab(view) }] : []),
    { name: "usage", title: "Usage", draw: () => usageTab(id) },
    { name: "revisions", title: "Revisions", draw: () => revisionsTab(view, query, { isDeleted, canChange }) },
  ];
  const current = tabs.find((tab) => tab.name === wantedTab) ?? tabs[0];
  const outlet = h("div");
  return page(
    {
      title: view.name,
      back: ["#/capabilities", "Capabilities"],
      status: isDeleted ? badge("bad", "Deleted") : stateBadge(view),
      lead: view.capability.description,
      actions: canChange && lifecycleButtons(view, outlet),
    },
    outlet,
    summary(view),
    switcher(
      "tabs",
      "Capability",
      tabs.map((tab) => [url`#/capabilities/${id}/${tab.name}`, tab.title, tab === current]),
    ),
    await current.draw(),
  );
}

/**
 * Everything on it is as it was then.
 * @param {Revision} view
 */
function pastPage(view) {
  const now = h(
    "a",
    { href: url`#/capabilities/${view.id}/revisions?from=${view.revision}` },
    "See what has changed since",
  );
  return page(
    {
      title: view.name,
      back: ["#/capabilities", "Capabilities"],
      status: badge("warn", "Past revision"),
      lead: view.capability.description,
    },
    notice("info", `This is revision ${view.revision}, which was ${view.lifecycle_status}`, h("p", {}, now)),
    summary(view, view.revision),
    definitionTab(view, { isDeleted: false, canChange: false }),
  );
}

/**
 * @param {Revision} view
 * @param {number} [revision] The only one whose turns the links find.
 */
function summary(view, revision) {
  const turns = queryOf({ capability_id: view.id, revision });
  const links = [
    h("a", { href: `#/runs${turns}` }, "Runs"),
    " · ",
    h("a", { href: `#/runs/recall${turns}` }, "Recall"),
  ];
  const { method, url: endpoint, mcp_tool: tool } = view.capability;
  /** @type {[string, HTMLElement][]} */
  const target = tool
    ? [
        ["MCP tool", code(tool)],
        ["Server", code(endpoint)],
      ]
    : [["Endpoint", code(`${method} ${endpoint}`)]];
  return facts([
    ...target,
    ["Revision", String(view.revision)],
    ["Changed", relativeTime(view.updated_at)],
    ["ID", code(view.id)],
    ["Turns", links],
  ]);
}

/** @param {string} id */
async function usageTab(id) {
  const report = await loadUsage(USAGE_DAYS, id);
  const reasons = Object.entries(report.total.failure_reasons).sort(([, a], [, b]) => b - a);
  const rows = reasons.map(([reason, value]) => ({ label: code(reason), value }));
  const ranked = ranking(rows, "Nothing went wrong in this period.");
  return usageCharts(report, USAGE_DAYS, card({ title: "What went wrong" }, ranked), id);
}
