// What users asked for and did not get, and how much of their words the reports may show.

import { get, send } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { refresh } from "../../router.js";
import { button } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { toast } from "../../ui/feedback.js";
import { badge, emptyCard, muted, page, row, switcher } from "../../ui/layout.js";
import { gapLog } from "./single.js";
import { topicList, topicPage } from "./topics.js";

/** @type {Record<string, { name: string, effect: string }>} */
const MODES = {
  metadata: { name: "Metadata", effect: "Reports show counts, causes and IDs, and none of users' words." },
  text: { name: "Text", effect: "Admin keys also see users' messages. Most secrets in them are removed." },
  disabled: { name: "Disabled", effect: "Reports are empty, and backtests are refused." },
};

/** @param {import("../../router.js").Place} place */
export async function gapsPage({ parts: [tab], query }) {
  const { diagnostic_message_mode: mode } = await get("/v1/diagnostics/settings");
  const heading = { title: "Gaps", lead: "What users asked for and did not get." };
  if (mode === "disabled") {
    const advice = "An admin key can change the privacy mode to see them, past ones included.";
    return page(heading, privacy(mode), emptyCard("gaps", "Gap reports are off", advice));
  }
  const isLog = tab === "all";
  if (tab && !isLog) return topicPage(tab);
  const tabs = switcher("tabs", "Gaps", [
    ["#/gaps", "Topics", !isLog],
    ["#/gaps/all", "Every gap", isLog],
  ]);
  const advice = "A message that no capability can serve will appear here, grouped with others like it.";
  const none = emptyCard("good", "No gaps", advice);
  return page(heading, privacy(mode), tabs, (await (isLog ? gapLog() : topicList(query))) ?? none);
}

/** @param {string} mode */
function privacy(mode) {
  const { name, effect } = MODES[mode];
  const change = may("administer") && button("Change", () => askForMode(mode), "small");
  const words = row(h("strong", {}, "Privacy mode"), badge(mode === "text" ? "warn" : "plain", name), muted(effect));
  return h("section", { class: "card strip", "aria-label": "Privacy mode" }, words, change);
}

/** @param {string} current */
function askForMode(current) {
  let chosen = current;
  const choices = Object.entries(MODES).map(([mode, { name, effect }]) => {
    const radio = h("input", { type: "radio", name: "mode", checked: mode === current });
    radio.addEventListener("change", () => {
      chosen = mode;
    });
    return h("label", { class: "choice" }, radio, h("strong", {}, name), muted(effect));
  });
  ask({ title: "Privacy mode", action: "Save" }, [...choices, h("p", {}, "It applies to past gaps too.")], async () => {
    await send("PUT", "/v1/diagnostics/settings", { body: { diagnostic_message_mode: chosen } });
    toast("Privacy mode saved");
    refresh();
  });
}
