// The first step: where the operations are described, and where they are served.

import { Problem } from "../../api/client.js";
import { field, fields, input } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { card } from "../../ui/layout.js";

/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {(plan: Plan, onChange: () => void) => { element: HTMLElement, body: () => Promise<object> }} Source */

/** It leaves room for the escapes of a JSON string within the API's 8 MiB. */
const MAX_FILE_MEGABYTES = 6;

/**
 * @param {Plan} plan
 * @param {string} placeholder
 * @param {() => void} onChange
 */
function urlBox(plan, placeholder, onChange) {
  const box = input({ type: "url", required: true, value: plan.url, placeholder });
  box.addEventListener("input", () => {
    plan.url = box.value;
    onChange();
  });
  return box;
}

/** @type {Source} */
export function fileSource(plan, onChange) {
  /** @type {File | undefined} */
  let file;
  const words = h("span", {}, "Drop an OpenAPI or Swagger file here, or choose one");
  // The input covers the zone, and takes a dropped file by itself.
  const picker = h("input", { type: "file", accept: ".json,.yaml,.yml", required: true, "aria-label": "OpenAPI file" });
  picker.addEventListener("change", () => {
    file = picker.files?.[0];
    fill(words, file?.name ?? "Choose a file");
    onChange();
  });
  const address = field(
    "Where the API is",
    urlBox(plan, "https://api.acme.com", onChange),
    "The file never decides this.",
  );
  const element = card(
    { title: "1. Describe the API" },
    h("div", { class: "drop" }, icon("upload"), words, picker),
    address,
  );
  async function body() {
    const refuse = (/** @type {string} */ code, /** @type {string} */ detail) =>
      Promise.reject(new Problem({ code, detail }));
    if (file && file.size > MAX_FILE_MEGABYTES * 1e6) {
      return refuse("too_large", `The file is over ${MAX_FILE_MEGABYTES} MB. Use forgium import-openapi for it.`);
    }
    const document = await file
      ?.text()
      .catch(() => refuse("unreadable", "The file has changed or moved. Choose it again."));
    return { document, base_url: plan.url };
  }
  return { element, body };
}

/** @type {Source} */
export function serverSource(plan, onChange) {
  const token = input({ type: "password", autocomplete: "new-password" });
  const header = input({ value: "Authorization", required: true });
  const address = urlBox(plan, "https://shop.acme.com/mcp", () => {
    // A token that was typed for one server must not go to the next.
    if (sentTo && URL.parse(plan.url)?.origin !== sentTo) [token.value, sentTo] = ["", undefined];
    onChange();
  });
  /** @type {string | undefined} */
  let sentTo;
  const element = card(
    { title: "1. Name the server", lead: "Its tools are listed, and none is called." },
    field("Server URL", address),
    fields(field("Token for the listing", token, "It is not kept."), field("Its header", header)),
  );
  async function body() {
    sentTo = URL.parse(plan.url)?.origin;
    const [name, value] = [header.value.trim(), token.value.trim()];
    const isBare = name.toLowerCase() === "authorization" && !value.includes(" ");
    return { url: plan.url, headers: value ? { [name]: isBare ? `Bearer ${value}` : value } : {} };
  }
  return { element, body };
}
