// Credentials can be set, replaced and deleted. The API has no way to read one back.

import { listCapabilities } from "../api/capabilities.js";
import { get, request, url } from "../api/client.js";
import { may } from "../api/identity.js";
import { refresh } from "../router.js";
import { button, field, input, select } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/feedback.js";
import { counted, relativeTime } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { code, emptyState, page } from "../ui/layout.js";
import { paged, table } from "../ui/lists.js";

/** @typedef {import("../api/shapes.js").Credential} Credential */

/** @type {Record<string, string>} */
const TYPES = { bearer: "Bearer token", api_key: "API key header" };

/** @returns {Promise<Credential[]>} */
export const listCredentials = async () => (await get("/v1/capability-credentials")).credentials;

export async function credentialsPage() {
  const [credentials, views] = await Promise.all([listCredentials(), listCapabilities()]);
  const users = (/** @type {string} */ ref) => views.filter((view) => view.capability.auth?.credential_ref === ref);
  /** @type {import("../ui/lists.js").Column<Credential>[]} */
  const columns = [
    { title: "Reference", look: "main", cell: (each) => code(each.credential_ref) },
    { title: "Type", look: "wide-only", cell: (each) => TYPES[each.auth_type] },
    {
      title: "Used by",
      look: "wide-only",
      cell: (each) => counted(users(each.credential_ref).length, "capability", "capabilities"),
    },
    { title: "Set", look: "wide-only", cell: (each) => relativeTime(each.updated_at) },
  ];
  if (may("administer")) columns.push({ title: "Actions", look: "number", cell: rowActions });
  const advice = "A capability names the token that its endpoint demands. Add that token here before you publish it.";
  const content =
    credentials.length > 0
      ? paged(credentials, (shown) => table(columns, shown))
      : emptyState("credentials", "No credentials yet", advice);
  const lead = "The secrets that Forgium sends to your endpoints. They can be set, and never read.";
  const actions = may("administer") && button([icon("plus"), "Add credential"], () => askForSecret(), "primary");
  return page({ title: "Credentials", lead, actions }, h("div", { class: "card" }, content));
}

/** @param {Credential} credential */
function rowActions(credential) {
  const replace = button("Replace", () => askForSecret(credential), "small");
  const remove = button("Delete", () => askToDelete(credential), "small");
  return h("div", { class: "row end unbroken" }, replace, remove);
}

/** @param {Credential} [known] The one whose secret is being replaced. */
function askForSecret(known) {
  const ref = input({
    required: true,
    value: known?.credential_ref,
    readonly: Boolean(known),
    placeholder: "cred_orders_api",
  });
  const type = select(Object.entries(TYPES), known?.auth_type ?? "bearer");
  const secret = input({ type: "password", required: true, autofocus: Boolean(known) });
  const fields = [
    field("Reference", ref, "The name that capabilities give as credential_ref."),
    field("Type", type),
    field("Secret", secret, "Stored encrypted. Nobody can read it back."),
  ];
  ask({ title: known ? "Replace the secret" : "Add a credential", action: "Save" }, fields, async () => {
    const body = { auth_type: type.value, secret: secret.value };
    await request("PUT", url`/v1/capability-credentials/${ref.value.trim()}`, { body });
    toast("Credential saved");
    refresh();
  });
}

/** @param {Credential} credential */
function askToDelete({ credential_ref: ref }) {
  const warning = h("p", {}, "The secret behind ", code(ref), " cannot be recovered.");
  ask({ title: "Delete this credential?", action: "Delete", isDangerous: true }, warning, async () => {
    await request("DELETE", url`/v1/capability-credentials/${ref}`);
    toast("Credential deleted");
    refresh();
  });
}
