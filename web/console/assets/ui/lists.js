// Tables, and lists too long to draw at once.

import { remember, rememberedCount } from "./address.js";
import { button, whileBusy } from "./controls.js";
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
/** However many an address asks for. */
const MAX_RESTORED_BATCHES = 20;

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
 * @param {string} [name] What the address calls the page's number. A list inside another has none.
 */
export function paged(items, draw, name) {
  const body = h("div");
  const range = muted();
  const previous = button("Previous", () => show(-1), "small");
  const next = button("Next", () => show(1), "small");
  const wantedPage = Math.min(name ? rememberedCount(name) : 1, Math.ceil(items.length / PAGE_SIZE));
  let first = (wantedPage - 1) * PAGE_SIZE;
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
    if (step === 0) return;
    if (name) remember({ [name]: first > 0 ? first / PAGE_SIZE + 1 : "" });
    body.scrollIntoView();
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
 * @param {string} [name] What the address calls the number of batches shown.
 */
export function continued(newest, label, draw, name = "batches") {
  let { items, older } = newest;
  let shown = 1;
  const list = h("div", {}, draw(items));
  const outlet = h("div");
  const more = button(label, async () => {
    await extendTo(shown + 1);
    if (list.isConnected) remember({ [name]: shown });
  });
  const extendTo = (/** @type {number} */ wanted) =>
    attempt(outlet, async () => {
      for (; older && shown < wanted; shown++) {
        const batch = await older();
        items = [...items, ...batch.items];
        older = batch.older;
        fill(list, draw(items));
      }
      if (!older) more.remove();
    });
  whileBusy(more, () => extendTo(Math.min(rememberedCount(name), MAX_RESTORED_BATCHES)));
  return stack(list, outlet, older && more);
}
