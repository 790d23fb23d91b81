// What the importer skipped, left out or assumed.

import { h } from "../../ui/dom.js";
import { notice } from "../../ui/feedback.js";
import { counted, sentence } from "../../ui/format.js";
import { code } from "../../ui/layout.js";

/** @typedef {import("../../api/shapes.js").Note} Note */

/** @type {Record<string, string | undefined>} The importer advises in flags. These are the form's names for them. */
const FLAGS = {
  "--auth-header": "an API key in a header",
  "--auth-query": "an API key in the query",
  "--base-url": "the URL",
  "--basic": "a user and password",
  "--bearer": "a bearer token",
  "--bind": "a binding",
  "--client-id": "the client ID",
  "--credential-ref": "the credential",
  "--domain": "the domain",
  "--exact-base-url": "a URL with the right path",
  "--header": "a fixed header",
  "--scope": "the scope",
  "--token-url": "the token URL",
  "--user-token": "each user's own token",
};

/** @param {string} message */
export const inFormWords = (message) =>
  message.replace(/(pass )?(--[a-z-]+)/g, (whole, verb, flag) =>
    FLAGS[flag] ? (verb ? "use " : "") + FLAGS[flag] : whole,
  );

/**
 * Each reason once, with the operations that it concerns.
 * @param {Note[]} notes
 */
function reasons(notes) {
  const place = (/** @type {Note} */ { operation, fields = [] }) =>
    operation && h("li", {}, code(operation), fields.length > 0 && ` ${fields.join(", ")}`);
  const groups = Map.groupBy(notes, ({ kind, message }) => `${sentence(kind)}: ${inFormWords(message)}.`);
  return [...groups].map(([words, group]) =>
    h("div", { class: "reason" }, h("p", {}, words), h("ul", { class: "muted" }, group.map(place))),
  );
}

/** @param {Note[]} notes */
export function noteList(notes) {
  const grave = notes.filter(({ kind }) => kind === "warning" || kind === "skipped");
  const rest = notes.filter((note) => !grave.includes(note));
  const summary = h("summary", {}, `${counted(rest.length, "note")} on what was assumed or left out`);
  return [
    grave.length > 0 && notice("warn", "Read this before you publish", reasons(grave)),
    rest.length > 0 && h("details", { class: "more" }, summary, reasons(rest)),
  ];
}
