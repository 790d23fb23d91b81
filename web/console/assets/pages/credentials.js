// Credentials can be set, replaced and deleted. The API has no way to read one back.

import { listCapabilities, listCredentials } from "../api/capabilities.js";
import { request, send, url } from "../api/client.js";
import { may } from "../api/identity.js";
import { refresh } from "../router.js";
import { button, field, input, select } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { notice, toast } from "../ui/feedback.js";
import { counted, relativeTime } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { code, emptyState, page } from "../ui/layout.js";
import { paged, table } from "../ui/lists.js";

/** @typedef {import("../api/shapes.js").Credential} Credential */
/** @typedef {import("../api/shapes.js").View} View */

/** @type {Record<string, string>} */
const TYPES = {
  bearer: "Bearer token",
  api_key: "API key",
  basic: "User and password",
  oauth2: "OAuth 2 client secret",
};

/**
 * @param {string} ref
 * @param {View[]} views
 */
export const usersOf = (ref, views) => views.filter((view) => view.capability.auth?.credential_ref === ref);

export async function credentialsPage() {
  const [credentials, views] = await Promise.all([listCredentials(), listCapabilities()]);
  const users = (/** @type {string} */ ref) => usersOf(ref, views);
  /** @type {import("../ui/lists.js").Column<Credential>[]} */
  const columns = [
    { title: "Reference", look: "main", cell: (each) => code(each.credential_ref) },
    { title: "Type", look: "wide-only", cell: (each) => TYPES[each.auth_type] },
    {
      title: "Used by",
      look: "wide-only",
      cell: (each) => usage(users(each.credential_ref)),
    },
    { title: "Set", look: "wide-only", cell: (each) => relativeTime(each.updated_at) },
  ];
  if (may("administer"))
    columns.push({ title: "Actions", look: "number", cell: (each) => rowActions(each, users(each.credential_ref)) });
  const advice = "A capability names the token that its endpoint demands. Add that token here before you publish it.";
  const content =
    credentials.length > 0
      ? paged(credentials, (shown) => table(columns, shown), "page")
      : emptyState("credentials", "No credentials yet", advice);
  const lead = "The secrets that Forgium sends to your endpoints. They can be set, and never read.";
  const actions = may("administer") && button([icon("plus"), "Add credential"], () => askToAdd(refresh), "primary");
  return page({ title: "Credentials", lead, actions }, h("div", { class: "card" }, content));
}

/** @param {View[]} users */
function usage(users) {
  const disabled = users.filter((view) => view.lifecycle_status === "disabled").length;
  return counted(users.length, "capability", "capabilities") + (disabled > 0 ? `, ${disabled} disabled` : "");
}

/** @param {View[]} users */
const names = (users) => h("p", { class: "muted" }, users.map((view) => view.name).join(", "));

/**
 * @param {Credential} credential
 * @param {View[]} users
 */
function rowActions(credential, users) {
  const replace = button("Replace", () => askToReplace(credential, users), "small");
  const remove = button("Delete", () => askToDelete(credential, users), "small");
  return h("div", { class: "row end unbroken" }, replace, remove);
}

/** @param {string} chosenType */
function secretFields(chosenType) {
  const type = select(Object.entries(TYPES), chosenType);
  const secret = input({ type: "password", required: true, autocomplete: "new-password" });
  const hint = "Stored encrypted, and never shown again. Write a login as user:password.";
  return {
    elements: [field("Type", type), field("Secret", secret, hint)],
    body: () => ({ auth_type: type.value, secret: secret.value }),
  };
}

/** @param {(added: Credential) => unknown} onAdded */
export function askToAdd(onAdded, type = "bearer") {
  const ref = input({ required: true, placeholder: "cred_orders_api" });
  const { elements, body } = secretFields(type);
  const content = [field("Reference", ref, "The name that capabilities give as credential_ref."), ...elements];
  ask({ title: "Add a credential", action: "Save" }, content, async () => {
    const path = url`/v1/capability-credentials/${ref.value.trim()}`;
    const added = await send("PUT", path, { body: body(), mustBeNew: true });
    toast("Credential saved");
    onAdded(added);
  });
}

/**
 * @param {Credential} credential
 * @param {View[]} users
 */
function askToReplace({ credential_ref: ref, auth_type: type }, users) {
  const { elements, body } = secretFields(type);
  const effect = `The old secret cannot be recovered. It is used by ${usage(users)}.`;
  const question = { title: `Replace the secret of ${ref}?`, action: "Replace", isDangerous: true };
  ask(question, [...elements, h("p", {}, effect), users.length > 0 && names(users)], async () => {
    await request("PUT", url`/v1/capability-credentials/${ref}`, { body: body() });
    toast("Secret replaced");
    refresh();
  });
}

/**
 * @param {Credential} credential
 * @param {View[]} users
 */
function askToDelete({ credential_ref: ref }, users) {
  const effect = h("p", {}, "An active one prevents this. A disabled one could not be enabled again without it.");
  const warning = [
    h("p", {}, "The secret behind ", code(ref), " cannot be recovered."),
    users.length > 0 && notice("warn", `It is used by ${usage(users)}`, effect, names(users)),
  ];
  ask({ title: "Delete this credential?", action: "Delete", isDangerous: true }, warning, async () => {
    await request("DELETE", url`/v1/capability-credentials/${ref}`);
    toast("Credential deleted");
    refresh();
  });
}
