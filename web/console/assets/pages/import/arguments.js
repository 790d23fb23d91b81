// A field for each input of a capability, from which a test's arguments are written.

import { field, input, select } from "../../ui/controls.js";

/** @typedef {import("../../api/shapes.js").Schema} Schema */

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;

const typeOf = (/** @type {Schema} */ { type }) => [type].flat().find((name) => name !== "null");

/** @param {import("../../api/shapes.js").Definition} definition */
export function argumentFields({ input_schema: { properties = {}, required = [] }, bound_inputs: bound = {} }) {
  const offered = Object.entries(properties).filter(([name]) => !Object.hasOwn(bound, name));
  const boxes = offered.map(([name, schema]) => ({ name, schema, box: boxFor(schema) }));
  /** @param {(value: string) => boolean} [keeps] */
  function text(keeps = () => true) {
    const given = boxes.filter(({ box }) => box.value.trim() && keeps(box.value.trim()));
    return `{${given.map(({ name, schema, box }) => `${JSON.stringify(name)}:${asJson(box.value.trim(), schema)}`)}}`;
  }
  return {
    elements: boxes.map(({ name, box }) => field(required.includes(name) ? name : `${name} (optional)`, box)),
    text,
  };
}

/** @param {Schema} schema */
function boxFor(schema) {
  const choices = typeOf(schema) === "boolean" ? [true, false] : schema.enum;
  if (!choices) return input({ title: schema.description, placeholder: typeOf(schema) === "array" && "a, b" });
  return select(
    ["", ...choices].map((value) => [String(value), String(value)]),
    "",
  );
}

/**
 * A number keeps its digits. What does not fit its type is sent as text, for the service to refuse in words.
 * @param {string} text
 * @param {Schema} schema
 * @returns {string}
 */
function asJson(text, schema) {
  const type = typeOf(schema);
  if (type === "array") return `[${text.split(",").map((item) => asJson(item.trim(), schema.items ?? {}))}]`;
  if (type === "boolean" && /^(true|false)$/.test(text)) return text;
  if ((type === "integer" || type === "number") && NUMBER.test(text)) return text;
  return type === "object" && isJson(text) ? text : JSON.stringify(text);
}

/** @param {string} text */
function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
