// The account's API keys. A key is shown once, when it is made.

import { get, request, send, url } from "../../api/client.js";
import { identity } from "../../api/identity.js";
import { reportRefusedKey } from "../../api/key.js";
import { refresh } from "../../router.js";
import { button, field, input, select } from "../../ui/controls.js";
import { copyable } from "../../ui/copy.js";
import { ask, tell } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { notice, toast } from "../../ui/feedback.js";
import { relativeTime, sentence, utcTime } from "../../ui/format.js";
import { icon } from "../../ui/icons.js";
import { badge, muted, row, stack } from "../../ui/layout.js";
import { table } from "../../ui/lists.js";
import { searchable } from "../../ui/search.js";

/** @typedef {import("../../api/shapes.js").Key} Key */

const SCOPES = { chat: "Chat: for your backend", audit: "Audit: reads, without messages", admin: "Admin: everything" };

const isOwn = (/** @type {Key} */ key) => key.key_id === identity().key_id;
const hasExpired = (/** @type {Key} */ key) => key.expires_at !== null && Date.parse(key.expires_at) < Date.now();
const nameOf = (/** @type {Key} */ key) => key.label ?? `Key …${key.key_id.slice(-8)}`;

export async function keysTab() {
  /** @type {{ keys: Key[] }} */
  const { keys } = await get("/v1/keys");
  const when = (/** @type {string | null} */ time) => muted(time ? relativeTime(time) : "Never");
  /** @type {import("../../ui/lists.js").Column<Key>[]} */
  const columns = [
    { title: "Name", look: "main", cell: title },
    { title: "Scope", cell: (key) => sentence(key.scope) },
    { title: "Last used", look: "wide-only", cell: (key) => when(key.last_used_at) },
    { title: "Expires", look: "wide-only", cell: (key) => when(key.expires_at) },
    { title: "Actions", look: "number", cell: (key) => button("Revoke", () => askToRevoke(key, keys), "small") },
  ];
  const list = searchable({
    label: "Search keys",
    items: keys.toReversed(),
    words: (key) => `${key.key_id} ${key.label ?? ""} ${key.scope}`,
    draw: (shown) => table(columns, shown),
  });
  const lead = muted("A key belongs on a server. A browser gets a session instead.");
  return stack(h("div", { class: "strip" }, lead, button([icon("plus"), "Create key"], askToCreate, "primary")), list);
}

/** @param {Key} key */
function title(key) {
  const marks = [isOwn(key) && badge("info", "This key"), hasExpired(key) && badge("bad", "Expired")];
  return [row(h("span", { class: "name" }, nameOf(key)), marks), h("p", { class: "muted clipped" }, key.key_id)];
}

export function askToCreate() {
  const label = input({ required: true, maxlength: 128, placeholder: "Shop backend" });
  const scope = select(Object.entries(SCOPES), "chat");
  const expiry = input({ type: "datetime-local", max: "9999-12-31T23:59" });
  const content = [
    field("Name", label, "The history keeps it for good."),
    field("Scope", scope),
    field("Expires", expiry, "If blank, it lasts until it is revoked."),
  ];
  ask({ title: "Create a key", action: "Create" }, content, async () => {
    const body = { label: label.value, scope: scope.value, expires_at: utcTime(expiry.value) };
    const { api_key: key } = await send("POST", "/v1/keys", { body });
    await refresh();
    tell("Copy the key now", [
      h("p", {}, "Only its hash is stored, so it cannot be shown again."),
      copyable("Key", key),
    ]);
  });
}

/**
 * @param {Key} key
 * @param {Key[]} all
 */
function askToRevoke(key, all) {
  const isLast = !all.some((other) => other !== key && other.scope === "admin" && !hasExpired(other));
  const lockOut = h("p", {}, "Only an operator could make another, with forgium key create.");
  const warning = [
    h("p", {}, "It stops working at once, and so do the sessions that it opened. This cannot be undone."),
    isOwn(key) && notice("warn", "You are signed in with it, and will be signed out"),
    isLast && notice("warn", "It is the account's last admin key", lockOut),
  ];
  ask({ title: `Revoke ${nameOf(key)}?`, action: "Revoke", isDangerous: true }, warning, async () => {
    await request("DELETE", url`/v1/keys/${key.key_id}`);
    if (isOwn(key)) return reportRefusedKey();
    toast("Key revoked");
    return refresh();
  });
}
