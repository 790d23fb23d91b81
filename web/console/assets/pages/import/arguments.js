// A field for each input of a capability, from which a test's arguments are written.

import { field, input, select } from "../../ui/controls.js";

/** @typedef {import("../../api/shapes.js").Schema} Schema */
/** @typedef {import("../../api/shapes.js").Definition} Definition */

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;

const typeOf = (/** @type {Schema} */ { type }) => [type].flat().find((name) => name !== "null");

/** @param {Definition} definition */
const offeredInputs = ({ input_schema: { properties = {} }, bound_inputs: bound = {} }) =>
  new Map(Object.entries(properties).filter(([name]) => !Object.hasOwn(bound, name)));

/**
 * @param {Definition} definition
 * @param {Record<string, string>} values
 * @param {(name: string, value: string) => void} onType
 */
export function argumentFields(definition, values, onType) {
  return [...offeredInputs(definition)].map(([name, schema]) => {
    const box = boxFor(schema);
    if (Object.hasOwn(values, name)) box.value = values[name];
    box.addEventListener("input", () => onType(name, box.value.trim()));
    return field(definition.input_schema.required?.includes(name) ? name : `${name} (optional)`, box);
  });
}

/**
 * @param {Definition} definition
 * @param {[name: string, value: string][]} values Blank ones are left out, as are those of inputs not on offer.
 */
export function argumentsText(definition, values) {
  const offered = offeredInputs(definition);
  const members = values.flatMap(([name, value]) => {
    const schema = offered.get(name);
    return schema && value ? `${JSON.stringify(name)}:${asJson(value, schema)}` : [];
  });
  return `{${members}}`;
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
