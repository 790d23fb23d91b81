// Who was told a capability's results while they were wrong.

import { listCapabilities } from "../../api/capabilities.js";
import { queryOf } from "../../api/client.js";
import { recall, recallSpreadsheet } from "../../api/runs.js";
import { go } from "../../router.js";
import { button, fields, form } from "../../ui/controls.js";
import { download } from "../../ui/copy.js";
import { h } from "../../ui/dom.js";
import { attempt, problemNotice } from "../../ui/feedback.js";
import { counted } from "../../ui/format.js";
import { badge, emptyCard, muted, row, stack } from "../../ui/layout.js";
import { callFields, pick } from "./filters.js";
import { runTable } from "./table.js";

/** @param {URLSearchParams} query */
export async function recallTab(query) {
  const suspicion = pick(query, ["capability_id", "revision", "from", "to"]);
  const [views, found] = await Promise.all([
    listCapabilities(),
    suspicion.capability_id && findings(suspicion).catch(problemNotice),
  ]);
  const call = callFields(views, suspicion, { isRequired: true });
  const question = form(
    { class: "card padded stack" },
    () => go(`#/runs/recall${queryOf(call.values())}`),
    muted("If an endpoint gave wrong data for a while, this lists every turn that it reached. Times are in your zone."),
    fields(call.elements),
    row(h("button", { class: "button primary" }, "List who was told")),
  );
  return stack(question, found);
}

/** @param {import("../../api/runs.js").Filters} suspicion */
async function findings(suspicion) {
  const newest = await recall(suspicion);
  if (newest.items.length === 0) return emptyCard("good", "Nobody was told", "No kept run got a reply from it then.");
  const users = new Set(newest.items.map((run) => run.subject)).size;
  const extent = `${counted(newest.items.length, "turn")} of ${counted(users, "user")}`;
  const outlet = h("div");
  const save = async () => download("recall.csv", await recallSpreadsheet(suspicion));
  const exporter = button("Export all as CSV", () => attempt(outlet, save));
  const source = (/** @type {import("../../api/shapes.js").Run} */ run) =>
    run.reused_from ? badge("warn", "Reused later") : muted("Direct");
  return stack(
    h("div", { class: "strip" }, h("strong", {}, newest.older ? `More than ${extent}` : extent), exporter),
    outlet,
    runTable(newest, [{ title: "Reached", cell: source }]),
  );
}
