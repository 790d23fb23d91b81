// One capability: its definition, contract test, usage and revisions.

import { loadLatest } from "../../api/capabilities.js";
import { url } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { loadUsage } from "../../api/usage.js";
import { h } from "../../ui/dom.js";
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
  const canChange = may("administer") && !isDeleted;

  const tabs = [
    { name: "definition", title: "Definition", draw: () => definitionTab(view, canChange) },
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

/** @param {Revision} view */
function summary(view) {
  return facts([
    ["Endpoint", code(`${view.capability.method} ${view.capability.url}`)],
    ["Revision", String(view.revision)],
    ["Changed", relativeTime(view.updated_at)],
    ["ID", code(view.id)],
  ]);
}

/** @param {string} id */
async function usageTab(id) {
  const report = await loadUsage(USAGE_DAYS, id);
  const reasons = Object.entries(report.total.failure_reasons).sort(([, a], [, b]) => b - a);
  const rows = reasons.map(([reason, value]) => ({ label: code(reason), value }));
  const ranked = ranking(rows, "Nothing went wrong in this period.");
  return usageCharts(report, USAGE_DAYS, card({ title: "What went wrong" }, ranked));
}
