// Search boxes over lists. Every word must occur, whatever its case or accents.

import { filtered } from "../api/batches.js";
import { input } from "./controls.js";
import { fill, h } from "./dom.js";
import { problemNotice } from "./feedback.js";
import { count } from "./format.js";
import { icon } from "./icons.js";
import { emptyState, row, stack } from "./layout.js";
import { paged } from "./lists.js";

/** @typedef {import("./dom.js").Child} Child */

/** @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

const nothing = () => emptyState("search", "Nothing matches", "Try fewer words, or clear the search.");

/**
 * @param {string} label
 * @param {(matches: (foldedText: string) => boolean) => unknown} show Called on each change.
 * @param {string} [value]
 */
function searchBox(label, show, value) {
  const box = input({ type: "search", value, placeholder: label, "aria-label": label, oninput: update });
  function update() {
    const wanted = folded(box.value).split(/\s+/);
    return show((text) => wanted.every((word) => text.includes(word)));
  }
  return { element: h("div", { class: "search" }, icon("search"), box), update };
}

/**
 * Searches a list that has been loaded whole.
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
  const results = h("div", { class: "card" });
  const tally = h("span", { class: "muted tally", role: "status" });
  /** @param {(foldedText: string) => boolean} matches */
  function show(matches) {
    const found = items.filter((item, index) => matches(texts[index]) && (filter?.keeps(item) ?? true));
    fill(results, found.length > 0 ? paged(found, draw) : nothing());
    fill(tally, `${count(found.length)} of ${count(items.length)}`);
  }
  const box = searchBox(label, show, search);
  filter?.control.addEventListener("change", box.update);
  box.update();
  return stack(row(box.element, filter?.control, tally), results);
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
export function searchableBatches({ label, newest, words, draw }) {
  const results = h("div", { class: "results" }, draw(newest));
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
  return stack(row(searchBox(label, show).element), results);
}
