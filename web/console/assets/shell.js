// What surrounds every page: the sections, and who is signed in.

import { signOut } from "./api/key.js";
import { iconButton } from "./ui/controls.js";
import { ask } from "./ui/dialog.js";
import { h } from "./ui/dom.js";
import { listDrafts } from "./ui/drafts.js";
import { toasts } from "./ui/feedback.js";
import { icon } from "./ui/icons.js";
import { toggleTheme } from "./ui/theme.js";

const SCOPES = { admin: "Admin key", audit: "Audit key, read-only", chat: "Chat key" };

export const brand = () => h("div", { class: "brand" }, h("img", { src: "/console/logo.svg", alt: "" }), "Forgium");

/**
 * @param {import("./api/shapes.js").Identity} identity
 * @param {import("./sections.js").Section[]} sections
 * @param {HTMLElement} main
 */
export function shell(identity, sections, main) {
  const links = sections.map(({ name, title }) => h("a", { href: `#/${name}` }, icon(name), title));
  const who = h(
    "div",
    { class: "who" },
    h("strong", { class: "clipped", title: identity.name }, identity.name),
    h("span", { class: "clipped" }, SCOPES[identity.scope]),
  );
  const account = h(
    "div",
    { class: "account" },
    who,
    iconButton("theme", "Switch between light and dark", toggleTheme),
    iconButton("signOut", "Sign out", leave),
  );
  const skip = h("button", { class: "button skip", onclick: () => main.focus() }, "Skip to content");
  const navigation = h("nav", { class: "sections", "aria-label": "Sections" }, links);
  const sidebar = h("header", { class: "sidebar" }, brand(), navigation, account);
  return h("div", { class: "shell" }, skip, sidebar, main, toasts);
}

function leave() {
  const drafts = listDrafts().map(({ title, address }) => h("li", {}, h("a", { href: address }, title)));
  if (drafts.length === 0) return signOut();
  const warning = [h("p", {}, "This work has not been saved, and would be lost:"), h("ul", {}, drafts)];
  const question = { title: "Sign out?", action: "Discard and sign out", isDangerous: true };
  ask(question, warning, async () => signOut());
}
