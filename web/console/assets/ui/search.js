// Search boxes over lists. Every word must occur, whatever its case or accents. The words, the filter
// and the page are kept in the address.

import { filtered } from "../api/batches.js";
import { remember, remembered } from "./address.js";
import { input } from "./controls.js";
import { fill, h } from "./dom.js";
import { problemNotice } from "./feedback.js";
import { count } from "./format.js";
import { icon } from "./icons.js";
import { pastedId } from "./ids.js";
import { emptyState, row, stack } from "./layout.js";
import { paged } from "./lists.js";

/** @typedef {import("./dom.js").Child} Child */

/** @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

const nothing = () => emptyState("search", "Nothing matches", "Try fewer words, or clear the search.");

/**
 * An ID that is pasted into any box gets a link to its thing, wherever that is shown.
 * @param {string} label
 * @param {(matches: (foldedText: string) => boolean) => unknown} show Called at once, and on each change.
 */
function searchBox(label, show) {
  const box = input({ type: "search", value: remembered("search"), placeholder: label, "aria-label": label });
  const shortcut = h("span");
  function update() {
    const pasted = pastedId(box.value);
    const isElsewhere = pasted && pasted.address !== location.hash;
    fill(shortcut, isElsewhere && h("a", { class: "button", href: pasted.address }, `Open this ${pasted.noun}`));
    const wanted = folded(pasted?.id ?? box.value).split(/\s+/);
    return show((text) => wanted.every((word) => text.includes(word)));
  }
  /** @param {Record<string, string>} values */
  function change(values) {
    remember({ ...values, page: "", batches: "" });
    update();
  }
  box.addEventListener("input", () => change({ search: box.value }));
  return { elements: [h("div", { class: "search" }, icon("search"), box), shortcut], change, shown: update() };
}

/**
 * Searches a list that has been loaded whole.
 * @template Item
 * @param {object} list
 * @param {string} list.label
 * @param {Item[]} list.items
 * @param {(item: Item) => string} list.words
 * @param {(items: Item[]) => Child} list.draw
 * @param {{ control: HTMLSelectElement, keeps: (item: Item) => boolean }} [list.filter]
 */
export function searchable({ label, items, words, draw, filter }) {
  const texts = items.map((item) => folded(words(item)));
  const results = h("div", { class: "card" });
  const tally = h("span", { class: "muted tally", role: "status" });
  /** @param {(foldedText: string) => boolean} matches */
  function show(matches) {
    const found = items.filter((item, index) => matches(texts[index]) && (filter?.keeps(item) ?? true));
    fill(results, found.length > 0 ? paged(found, draw, "page") : nothing());
    fill(tally, `${count(found.length)} of ${count(items.length)}`);
  }
  const control = filter?.control;
  const isOffered = (/** @type {HTMLOptionElement} */ option) => option.value === remembered("filter");
  if (control && [...control.options].some(isOffered)) control.value = remembered("filter");
  const box = searchBox(label, show);
  control?.addEventListener("change", () => box.change({ filter: control.value }));
  return stack(row(box.elements, control, tally), results);
}

/**
 * Searches a list of which only the newest batch has been loaded, reading further back as needed.
 * @template Item
 * @param {object} list
 * @param {string} list.label
 * @param {import("../api/batches.js").Batch<Item>} list.newest
 * @param {(item: Item) => string} list.words
 * @param {(first: import("../api/batches.js").Batch<Item>) => Child} list.draw
 */
export async function searchableBatches({ label, newest, words, draw }) {
  const results = h("div", { class: "results" });
  let latest = 0;
  /** @param {(foldedText: string) => boolean} matches */
  async function show(matches) {
    const ticket = ++latest;
    results.ariaBusy = "true";
    const content = await filtered(newest, (item) => matches(folded(words(item)))).then(
      (found) => (found.items.length > 0 ? draw(found) : h("div", { class: "card" }, nothing())),
      problemNotice,
    );
    if (ticket !== latest) return;
    fill(results, content);
    results.ariaBusy = "false";
  }
  const box = searchBox(label, show);
  await box.shown;
  return stack(row(box.elements), results);
}
