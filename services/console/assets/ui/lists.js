// Tables, and lists long enough to need searching.

import { button, input } from "./controls.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { icon } from "./icons.js";
import { emptyState, muted } from "./layout.js";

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
  const rows = items.map((item) =>
    h(
      "tr",
      {},
      columns.map(({ cell, look }) => h("td", { class: look }, cell(item))),
    ),
  );
  return h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows));
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(items: Item[]) => Child} draw
 */
export function paged(items, draw) {
  const [body, range] = [h("div"), muted()];
  const [previous, next] = [button("Previous", () => show(-1), "small"), button("Next", () => show(1), "small")];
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

/** @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/**
 * A search box over a paged list. Every word must occur, whatever its case or accents.
 * @template Item
 * @param {object} list
 * @param {string} list.label
 * @param {string} [list.search] What the box starts with.
 * @param {Item[]} list.items
 * @param {(item: Item) => string} list.words
 * @param {(items: Item[]) => Child} list.draw
 * @param {{ control: HTMLElement, keeps: (item: Item) => boolean }} [list.filter]
 */
export function searchable({ label, search, items, words, draw, filter }) {
  const texts = items.map((item) => folded(words(item)));
  const box = input({ type: "search", value: search, placeholder: label, "aria-label": label, oninput: update });
  const [results, tally] = [h("div", { class: "card" }), h("span", { class: "muted tally", role: "status" })];
  function update() {
    const wanted = folded(box.value).split(/\s+/);
    const matches = (/** @type {number} */ index) => wanted.every((word) => texts[index].includes(word));
    const found = items.filter((item, index) => matches(index) && (filter?.keeps(item) ?? true));
    const nothing = emptyState("search", "Nothing matches", "Try fewer words, or clear the search.");
    fill(results, found.length > 0 ? paged(found, draw) : nothing);
    fill(tally, `${count(found.length)} of ${count(items.length)}`);
  }
  filter?.control.addEventListener("change", update);
  update();
  const tools = h("div", { class: "row" }, h("div", { class: "search" }, icon("search"), box), filter?.control, tally);
  return h("div", { class: "stack" }, tools, results);
}
