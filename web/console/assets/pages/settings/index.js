// The account's settings, its keys, and what a page needs to show the widget.

import { identity, may } from "../../api/identity.js";
import { code, page, switcher } from "../../ui/layout.js";
import { generalTab } from "./general.js";
import { keysTab } from "./keys.js";
import { widgetTab } from "./widget.js";

/** @param {import("../../router.js").Place} place */
export async function settingsSection({ parts: [wanted] }) {
  const tabs = [
    { name: "general", title: "General", draw: generalTab },
    ...(may("administer") ? [{ name: "keys", title: "Keys", draw: keysTab }] : []),
    { name: "widget", title: "Widget", draw: widgetTab },
  ];
  const current = tabs.find((tab) => tab.name === wanted) ?? tabs[0];
  const links = switcher(
    "tabs",
    "Settings",
    tabs.map((tab) => [`#/settings/${tab.name}`, tab.title, tab === current]),
  );
  const { name, account_id: id = "" } = identity();
  return page({ title: "Settings", lead: [`${name} · `, code(id)] }, links, await current.draw());
}
