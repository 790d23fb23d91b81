// The account's past: every change, and the catalogue at any moment.

import { listCapabilities } from "../../api/capabilities.js";
import { url } from "../../api/client.js";
import { go } from "../../router.js";
import { field, form, input } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { notice } from "../../ui/feedback.js";
import { counted, instant, localTime, utcTime } from "../../ui/format.js";
import { emptyCard, muted, page, row, stack, switcher } from "../../ui/layout.js";
import { catalogue } from "../capabilities/catalogue.js";
import { timeline } from "./timeline.js";

/** @param {import("../../router.js").Place} place */
export async function historyPage({ parts: [tab], query }) {
  const isCatalogue = tab === "catalogue";
  const tabs = switcher("tabs", "History", [
    ["#/history", "Timeline", !isCatalogue],
    ["#/history/catalogue", "Catalogue at a moment", isCatalogue],
  ]);
  const content = isCatalogue ? await pastCatalogue(query.get("at")) : await timeline();
  return page(
    { title: "History", lead: "Who changed what, and when. It is read from the signed audit log." },
    tabs,
    content,
  );
}

/** @param {string | null} wanted */
async function pastCatalogue(wanted) {
  const asked = utcTime(wanted ?? "");
  const at = asked ?? new Date().toISOString();
  const views = await listCapabilities(at);
  const picker = input({
    id: "moment",
    type: "datetime-local",
    step: 0.001,
    required: true,
    value: localTime(at),
    max: "9999-12-31T23:59:59",
  });
  const chooser = form(
    { class: "toolbar" },
    () => go(url`#/history/catalogue?at=${utcTime(picker.value) ?? ""}`),
    row(field("Moment, in your time zone", picker), h("button", { class: "button" }, "Show")),
    muted(`${counted(views.length, "capability", "capabilities")} on ${instant(at)}`),
  );
  const advice = "Choose a later moment, or pick a change in the timeline.";
  const content =
    views.length > 0
      ? catalogue(views, { address: (view) => url`#/capabilities/${view.id}?revision=${view.revision}` })
      : emptyCard("history", "The catalogue was empty then", advice);
  const misread = wanted && !asked && notice("warn", "The address names no moment, so this is the present");
  return stack(misread, chooser, content);
}
