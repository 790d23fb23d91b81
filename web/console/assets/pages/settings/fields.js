// Each setting: where it is in the API's object, and the control that edits it.

import { choice, field, input, select } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

/** @typedef {{ element: HTMLElement, control: HTMLElement, read: () => unknown }} Control */
/** @typedef {(label: string, hint: string, value: never) => Control} Kind */
/** @typedef {[pointer: string, label: string, kind: Kind, hint: string]} Setting */

/**
 * @template {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Box
 * @template Value
 * @param {(value: Value) => Box} make
 * @param {(text: string) => Value} parse
 * @returns {Kind}
 */
const kind = (make, parse) => (label, hint, value) => {
  const control = make(value);
  return { element: field(label, control, hint), control, read: () => parse(control.value) };
};

/**
 * @param {string} label
 * @param {string} hint
 * @param {boolean} checked
 */
function toggle(label, hint, checked) {
  const control = h("input", { type: "checkbox", checked, "aria-label": label });
  return { element: choice(control, label, hint), control, read: () => control.checked };
}

const oneOf = (/** @type {Record<string, string>} */ options) =>
  kind((value) => select(Object.entries(options), value), String);
const text = kind((value) => input({ value, required: true }), String);
const prose = kind((value) => h("textarea", { rows: 3, maxlength: 2000 }, value), String);
const lines = kind(
  (values) => h("textarea", { rows: 2, spellcheck: "false" }, values.join("\n")),
  (typed) => typed.split(/[\s,]+/).filter(Boolean),
);
const upTo = (/** @type {number} */ max, isRequired = false) =>
  kind(
    (value) => input({ type: "number", min: 1, max, value, required: isRequired }),
    (typed) => (typed ? Number(typed) : null),
  );

/** @type {Record<string, Setting[]>} By the card that they are on. */
export const SETTINGS = {
  Answers: [
    ["/language", "Language", oneOf({ es: "Español", en: "English" }), "For a message that does not show its own."],
    ["/time_zone", "Time zone", text, "Such as America/Argentina/Buenos_Aires."],
    ["/wording", "Wording", oneOf({ model: "By the model", plain: "By code" }), "Code needs no second model call."],
    ["/max_calls", "Reads in one turn", upTo(3, true), "With more than one, a result can lead to another call."],
    ["/instructions", "Instructions", prose, "Voice and context for the model. They loosen no check."],
  ],
  Features: [
    [
      "/transcripts",
      "Transcripts",
      toggle,
      "Admin and chat keys can read users' messages unredacted, past ones included.",
    ],
    ["/handoff", "Handoff", toggle, "A user who asks for a person is told that the request was passed on."],
    ["/mcp", "MCP server", toggle, "The account is served at /mcp."],
    ["/feature_flags", "Feature flags", lines, "One a line. A capability with a flag is offered only if it is here."],
  ],
  "Access and limits": [
    [
      "/limits/turns_per_user_minute",
      "Turns a minute for each user",
      upTo(10_000),
      "If blank, only sessions have a limit, of 20.",
    ],
    ["/limits/tokens_per_day", "Tokens a day", upTo(1e12), "For the whole account, by UTC day. If blank, no limit."],
    [
      "/allowed_origins",
      "Allowed origins",
      lines,
      "One a line, such as https://shop.acme.com. The widget works only there.",
    ],
  ],
};
