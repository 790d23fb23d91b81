// The account's past: every change, and the catalogue at any moment.

import { listCapabilities } from "../../api/capabilities.js";
import { url } from "../../api/client.js";
import { go } from "../../router.js";
import { field, form, input } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { counted, moment } from "../../ui/format.js";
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
  const content = isCatalogue ? await pastCatalogue(query.get("at") ?? new Date().toISOString()) : await timeline();
  return page(
    { title: "History", lead: "Who changed what, and when. It is read from the signed audit log." },
    tabs,
    content,
  );
}

/** @param {string} at */
async function pastCatalogue(at) {
  const views = await listCapabilities(at);
  const picker = input({
    id: "moment",
    type: "datetime-local",
    step: 1,
    required: true,
    value: localTime(at),
    max: "9999-12-31T23:59:59",
  });
  const chooser = form(
    { class: "toolbar" },
    () => go(url`#/history/catalogue?at=${new Date(picker.value).toISOString()}`),
    row(field("Moment, in your time zone", picker), h("button", { class: "button" }, "Show")),
    muted(`${counted(views.length, "capability", "capabilities")} on ${moment(at)}`),
  );
  const advice = "Choose a later moment, or pick a change in the timeline.";
  const content =
    views.length > 0
      ? catalogue(views, { address: (view) => url`#/capabilities/${view.id}/revisions?from=0&to=${view.revision}` })
      : emptyCard("history", "The catalogue was empty then", advice);
  return stack(chooser, content);
}

/**
 * The form that a `datetime-local` field takes.
 * @param {string} time
 */
function localTime(time) {
  const date = new Date(time);
  date.setUTCMinutes(date.getUTCMinutes() - date.getTimezoneOffset());
  return date.toISOString().slice(0, 19);
}
