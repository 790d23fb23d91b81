// The list of capabilities, and the way to each one's own page.

import { listCapabilities } from "../../api/capabilities.js";
import { Problem, url } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { loadUsage, trafficByCapability } from "../../api/usage.js";
import { h } from "../../ui/dom.js";
import { listDrafts } from "../../ui/drafts.js";
import { notice } from "../../ui/feedback.js";
import { count, percent } from "../../ui/format.js";
import { icon } from "../../ui/icons.js";
import { badge, emptyCard, muted, page, row } from "../../ui/layout.js";
import { importPage } from "../import/index.js";
import { catalogue } from "./catalogue.js";
import { capabilityPage } from "./detail.js";
import { draftPage } from "./draft.js";

/** @typedef {import("../../api/shapes.js").View} View */

const HEALTH_DAYS = 7;

/** @param {import("../../router.js").Place} place */
export function capabilitiesSection({ parts: [id, tab], query }) {
  if (id !== "new" && id !== "import") return id ? capabilityPage(id, tab, query) : listPage();
  if (!may("administer")) throw new Problem({ code: "forbidden", detail: "Only an admin key can add capabilities." });
  return id === "new" ? draftPage(query) : importPage(tab === "mcp" ? "mcp" : "openapi");
}

async function listPage() {
  const [views, report] = await Promise.all([listCapabilities(), loadUsage(HEALTH_DAYS)]);
  const traffic = trafficByCapability(report);
  const create = () =>
    may("administer") && [
      h("a", { class: "button", href: "#/capabilities/new" }, icon("plus"), "New capability"),
      h("a", { class: "button primary", href: "#/capabilities/import" }, icon("upload"), "Import"),
    ];
  const heading = {
    title: "Capabilities",
    lead: `What your chat can look up. Health covers the last ${HEALTH_DAYS} days.`,
  };
  if (views.length === 0) {
    const advice = "Import them from an OpenAPI file or an MCP server, or write one by hand.";
    return page(heading, unsavedWork(), emptyCard("capabilities", "No capabilities yet", advice, row(create())));
  }
  /** @type {import("../../ui/lists.js").Column<View>[]} */
  const columns = [
    { title: "Health", cell: (view) => health(traffic.get(view.id)) },
    { title: "Turns", look: "number wide-only", cell: (view) => count(traffic.get(view.id)?.calls ?? 0) },
  ];
  const list = catalogue(views, { address: (view) => url`#/capabilities/${view.id}`, columns });
  return page({ ...heading, actions: create() }, unsavedWork(), list);
}

/** The way back to a draft, even one whose capability or topic has gone. */
function unsavedWork() {
  const links = listDrafts().map(({ title, address }) => h("a", { href: address }, title));
  return links.length > 0 && notice("warn", "You have unsaved work", h("p", { class: "row links" }, links));
}

/** @param {import("../../api/usage.js").Traffic} [traffic] */
function health(traffic) {
  if (!traffic) return muted("No traffic");
  return traffic.failed > 0 ? badge("bad", `${percent(traffic.failed, traffic.calls)} failed`) : "No failures";
}
