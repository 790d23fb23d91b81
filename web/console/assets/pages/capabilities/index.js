// The list of capabilities, and the way to each one's own page.

import { listCapabilities } from "../../api/capabilities.js";
import { url } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { loadUsage, trafficByCapability } from "../../api/usage.js";
import { h } from "../../ui/dom.js";
import { count, percent } from "../../ui/format.js";
import { icon } from "../../ui/icons.js";
import { badge, code, emptyCard, muted, page } from "../../ui/layout.js";
import { catalogue } from "./catalogue.js";
import { capabilityPage } from "./detail.js";
import { draftPage } from "./draft.js";

/** @typedef {import("../../api/shapes.js").View} View */

const HEALTH_DAYS = 7;

/** @param {import("../../router.js").Place} place */
export function capabilitiesSection({ parts: [id, tab], query }) {
  if (id === "new" && may("administer")) return draftPage(query);
  return id ? capabilityPage(id, tab, query) : listPage(query.get("search") ?? "");
}

/** @param {string} search */
async function listPage(search) {
  const [views, report] = await Promise.all([listCapabilities(), loadUsage(HEALTH_DAYS)]);
  const traffic = trafficByCapability(report);
  const create = () =>
    may("administer") &&
    h("a", { class: "button primary", href: "#/capabilities/new" }, icon("plus"), "New capability");
  const heading = {
    title: "Capabilities",
    lead: `What your chat can look up. Health covers the last ${HEALTH_DAYS} days.`,
  };
  if (views.length === 0) {
    const advice = ["Write one here, or generate them from your API with ", code("forgium import-openapi"), "."];
    return page(heading, emptyCard("capabilities", "No capabilities yet", advice, create()));
  }
  /** @type {import("../../ui/lists.js").Column<View>[]} */
  const columns = [
    { title: "Health", cell: (view) => health(traffic.get(view.id)) },
    { title: "Turns", look: "number wide-only", cell: (view) => count(traffic.get(view.id)?.calls ?? 0) },
  ];
  const list = catalogue(views, { address: (view) => url`#/capabilities/${view.id}`, columns, search });
  return page({ ...heading, actions: create() }, list);
}

/** @param {import("../../api/usage.js").Traffic} [traffic] */
function health(traffic) {
  if (!traffic) return muted("No traffic");
  return traffic.failed > 0 ? badge("bad", `${percent(traffic.failed, traffic.calls)} failed`) : "No failures";
}
