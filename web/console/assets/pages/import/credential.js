// The third step: how each call proves itself.

import { button, field, fields, input, select } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { notice } from "../../ui/feedback.js";
import { card, muted, stack } from "../../ui/layout.js";
import { askToAdd, usersOf } from "../credentials.js";

/** @typedef {import("../../api/shapes.js").Auth} Auth */
/** @typedef {"header" | "query" | "token_url" | "client_id" | "scope"} Detail */

/** @type {Record<string, { label: string, type: string, details: Detail[] }>} */
const SCHEMES = {
  bearer: { label: "A bearer token", type: "bearer", details: [] },
  header: { label: "An API key in a header", type: "api_key", details: ["header"] },
  query: { label: "An API key in the query", type: "api_key", details: ["query"] },
  basic: { label: "A user and password", type: "basic", details: [] },
  oauth2: { label: "An OAuth 2 client", type: "oauth2", details: ["token_url", "client_id", "scope"] },
  user_token: { label: "Each user's own token", type: "user_token", details: [] },
};
const DETAILS = {
  header: "Header",
  query: "Parameter",
  token_url: "Token URL",
  client_id: "Client ID",
  scope: "Scope",
};

/** @param {Auth} auth */
const schemeOf = ({ type, query }) => (type === "api_key" ? (query === undefined ? "header" : "query") : type);

/**
 * @param {import("./plan.js").Plan} plan
 * @param {{ credentials: import("../../api/shapes.js").Credential[], views: import("../../api/shapes.js").View[] }} account
 * @param {() => void} onChange
 */
export function credentialStep(plan, { credentials, views }, onChange) {
  const body = h("div");
  const warning = h("div");
  const auth = () => plan.auth ?? { type: "bearer" };
  /** @param {Auth} next */
  function set(next) {
    plan.auth = next;
    onChange();
    fill(warning, foreignUse(next, plan.url, views));
  }
  /** @param {Auth} next */
  function redraw(next) {
    set(next);
    draw();
  }

  /** @param {Detail} name */
  function detailField(name) {
    const box = input({ value: auth()[name], required: name !== "scope", type: name === "token_url" ? "url" : "text" });
    const blank = name === "scope" ? undefined : "";
    box.addEventListener("input", () => set({ ...auth(), [name]: box.value.trim() || blank }));
    return field(DETAILS[name], box);
  }

  function credentialField() {
    const refs = credentials.filter((each) => each.auth_type === auth().type).map((each) => each.credential_ref);
    const options = Object.entries({ "": "Choose one", ...Object.fromEntries(refs.map((ref) => [ref, ref])) });
    const chooser = select(options, auth().credential_ref ?? "", { required: true });
    chooser.addEventListener("change", () => set({ ...auth(), credential_ref: chooser.value }));
    const adopt = (/** @type {import("../../api/shapes.js").Credential} */ added) => {
      credentials.push(added);
      redraw(added.auth_type === auth().type ? { ...auth(), credential_ref: added.credential_ref } : auth());
    };
    const add = button("Add credential", () => askToAdd(adopt, auth().type));
    return h("div", { class: "row entry" }, field("Credential", chooser), add);
  }

  const labels = Object.entries(SCHEMES).map(([name, { label }]) => /** @type {[string, string]} */ ([name, label]));
  const scheme = select(labels, schemeOf(auth()));
  scheme.addEventListener("change", () =>
    redraw({ type: SCHEMES[scheme.value].type, query: scheme.value === "query" ? "" : undefined }),
  );
  function draw() {
    const { details, type } = SCHEMES[scheme.value];
    const advice = muted("Your backend sends it with each message or session, and nothing is stored here.");
    fill(
      body,
      stack(details.length > 0 && fields(details.map(detailField)), type === "user_token" ? advice : credentialField()),
    );
  }
  redraw(auth());
  return card({ title: "3. Choose the credential" }, fields(field("The API takes", scheme)), body, warning);
}

/**
 * A warning if the secret has so far been sent only to other services.
 * @param {Auth} auth
 * @param {string} url
 * @param {import("../../api/shapes.js").View[]} views
 */
function foreignUse({ credential_ref: ref, token_url: tokenUrl }, url, views) {
  const originOf = (/** @type {string} */ address) => URL.parse(address)?.origin;
  const users = ref ? usersOf(ref, views) : [];
  const known = new Set(users.map(({ capability }) => originOf(capability.auth?.token_url ?? capability.url)));
  const next = originOf(tokenUrl ?? url);
  if (known.size === 0 || !next || known.has(next)) return undefined;
  const effect = h(
    "p",
    {},
    `It is sent to ${[...known].join(", ")}. Testing or publishing would send it to ${next} too.`,
  );
  return notice("warn", `${ref} may be another service's secret`, effect);
}
