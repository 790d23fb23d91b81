// Tables, and lists too long to draw at once.

import { button } from "./controls.js";
import { fill, h } from "./dom.js";
import { attempt } from "./feedback.js";
import { count } from "./format.js";
import { muted, stack } from "./layout.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @template Item
 * @typedef {{ title: string, cell: (item: Item) => Child, look?: string }} Column
 */

/** Only this many rows are drawn at a time, which keeps typing quick however long the list is. */
const PAGE_SIZE = 50;

/**
 * @template Item
 * @param {Column<Item>[]} columns `look` may hold `main`, `number` and `wide-only`.
 * @param {Item[]} items
 */
export function table(columns, items) {
  const headings = columns.map(({ title, look }) => h("th", { scope: "col", class: look }, title));
  const cells = (/** @type {Item} */ item) => columns.map(({ cell, look }) => h("td", { class: look }, cell(item)));
  const rows = items.map((item) => h("tr", {}, cells(item)));
  return h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows));
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(items: Item[]) => Child} draw
 */
export function paged(items, draw) {
  const body = h("div");
  const range = muted();
  const previous = button("Previous", () => show(-1), "small");
  const next = button("Next", () => show(1), "small");
  let first = 0;
  /** @param {number} step */
  function show(step) {
    const wanted = first + step * PAGE_SIZE;
    if (wanted < 0 || wanted >= items.length) return;
    first = wanted;
    const last = Math.min(first + PAGE_SIZE, items.length);
    fill(body, draw(items.slice(first, last)));
    fill(range, `${count(first + 1)}–${count(last)} of ${count(items.length)}`);
    previous.ariaDisabled = String(first === 0);
    next.ariaDisabled = String(last === items.length);
    if (step) body.scrollIntoView();
  }
  show(0);
  return h("div", {}, body, items.length > PAGE_SIZE && h("div", { class: "pager row" }, range, previous, next));
}

/**
 * The newest items, and a button that adds older ones while there are any.
 * @template Item
 * @param {import("../api/batches.js").Batch<Item>} newest
 * @param {string} label The button's.
 * @param {(items: Item[]) => Child} draw
 */
export function continued(newest, label, draw) {
  let { items, older } = newest;
  const list = h("div", {}, draw(items));
  const outlet = h("div");
  const more = button(label, () => attempt(outlet, extend));
  async function extend() {
    if (!older) return;
    const batch = await older();
    items = [...items, ...batch.items];
    older = batch.older;
    fill(list, draw(items));
    if (!older) more.remove();
  }
  return stack(list, outlet, older && more);
}
