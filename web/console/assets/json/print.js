// Lays JSON out for reading, and changes none of its values.

import { CLOSERS } from "./tree.js";

/** @typedef {import("./tree.js").Value} Value */

const SHORT_LINE = 64;

/**
 * A short object or array of scalars stays on one line.
 * @param {Value} value
 * @returns {string}
 */
export function print(value, indent = "") {
  const closer = CLOSERS[value.token];
  if (!closer) return value.token;
  const inner = `${indent}  `;
  const label = (/** @type {Value} */ child) => (child.key === undefined ? "" : `${JSON.stringify(child.key)}: `);
  const items = value.children.map((child) => label(child) + print(child, inner));
  const oneLine = value.token + items.join(", ") + closer;
  const isFlat = value.children.every((child) => child.children.length === 0);
  if (isFlat && oneLine.length <= SHORT_LINE) return oneLine;
  return `${value.token}\n${inner}${items.join(`,\n${inner}`)}\n${indent}${closer}`;
}
