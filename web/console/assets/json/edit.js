// Changes to parsed JSON that leave every other value's digits alone.

import { CLOSERS, member, parse, steps } from "./tree.js";

/** @typedef {import("./tree.js").Value} Value */
/** @typedef {{ op: string, path: string, value?: unknown }} Operation */

/** @param {unknown} plain */
export const treeOf = (plain) => parse(JSON.stringify(plain));

/**
 * Applies the `add`, `replace` and `remove` operations of a JSON Patch to a copy.
 * @param {Value} original
 * @param {Operation[]} patch
 */
export function patched(original, patch) {
  const root = structuredClone(original);
  for (const { op, path, value } of patch) {
    const names = steps(path);
    const name = names.pop() ?? "";
    const parent = names.reduce(member, /** @type {Value | undefined} */ (root));
    if (!parent || !CLOSERS[parent.token]) throw new Error(`The definition has nothing at ${path}.`);
    const [isList, old] = [parent.token === "[", member(parent, name)];
    const place = old ? parent.children.indexOf(old) : parent.children.length;
    const added = op === "remove" ? [] : [{ ...treeOf(value), key: isList ? undefined : name }];
    parent.children.splice(place, isList && op === "add" ? 0 : 1, ...added);
  }
  return root;
}

/**
 * The members whose key an earlier member of the same object has.
 * @param {Value} value
 * @returns {Value[]}
 */
export function repeats({ children }) {
  const keys = new Set();
  return children.flatMap((child) => {
    const isRepeated = child.key !== undefined && keys.has(child.key);
    keys.add(child.key);
    return isRepeated ? [child] : repeats(child);
  });
}

/**
 * @param {Value} value
 * @returns {Value}
 */
export function withoutRepeats(value, unwanted = new Set(repeats(value))) {
  const kept = value.children.filter((child) => !unwanted.has(child));
  return { ...value, children: kept.map((child) => withoutRepeats(child, unwanted)) };
}
