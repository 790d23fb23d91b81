// What it takes to put the chat in a page, written out for this installation.

import { get } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { remember, remembered } from "../../ui/address.js";
import { button, field, fields, input, select } from "../../ui/controls.js";
import { copyable } from "../../ui/copy.js";
import { fill, h } from "../../ui/dom.js";
import { notice } from "../../ui/feedback.js";
import { card, code, row, stack } from "../../ui/layout.js";
import { askToCreate } from "./keys.js";

/** @param {string} text */
const attribute = (text) => `"${text.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`;

export async function widgetTab() {
  /** @type {{ allowed_origins: string[] }} */
  const { allowed_origins: origins } = await get("/v1/settings");
  const change = may("administer") && h("a", { class: "button small", href: "#/settings/general" }, "Change");
  const allowed =
    origins.length > 0 ? row(origins.map(code)) : notice("warn", "No origin is allowed yet, so every page is refused");
  const request = [
    `curl ${location.origin}/v1/sessions \\`,
    '  -H "Authorization: Bearer $FORGIUM_AGENT_API_KEY" \\',
    `  -H "Content-Type: application/json" -d '{"user_id": "alice"}'`,
  ];
  const session = "For the user who is signed in, your backend makes this request and passes the reply on.";
  const create = may("administer") && button("Create a chat key", askToCreate, "small");
  return stack(
    card({ title: "1. Allow your page's origin", actions: change }, allowed),
    card(
      { title: "2. Serve the session URL", lead: session, actions: create },
      copyable("Request", request.join("\n")),
    ),
    snippetCard(),
  );
}

function snippetCard() {
  const session = input({ value: remembered("session") || "/chat/session" });
  const heading = input({ value: remembered("heading") });
  const layout = select(Object.entries({ "": "A corner button", block: "A block of the page" }), remembered("layout"));
  const snippet = h("div");
  function draw() {
    const attributes = [
      `session-url=${attribute(session.value)}`,
      heading.value && `heading=${attribute(heading.value)}`,
      !layout.value && "floating",
    ];
    const lines = [
      `<script src="${location.origin}/widget.js" defer></script>`,
      `<forgium-chat ${attributes.filter(Boolean).join(" ")}></forgium-chat>`,
    ];
    fill(snippet, copyable("Snippet", lines.join("\n")));
  }
  const options = fields(field("Session URL", session), field("Heading", heading), field("Layout", layout));
  options.addEventListener("input", () => {
    remember({ session: session.value, heading: heading.value, layout: layout.value });
    draw();
  });
  draw();
  const lead =
    "It names the address that you opened the console at. Change that if your users reach Forgium at another.";
  return card({ title: "3. Add this to your page", lead }, options, snippet);
}
