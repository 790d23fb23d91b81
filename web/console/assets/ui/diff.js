// Shows what changed between two texts, with long unchanged stretches folded away.

import { diffLines, sharedEnds } from "../json/diff.js";
import { h } from "./dom.js";
import { counted } from "./format.js";

/** @typedef {import("../json/diff.js").Row} Row */

const CONTEXT = 3;

/**
 * @param {string} before
 * @param {string} after
 */
export function diffView(before, after) {
  const lines = (/** @type {string} */ text) => (text ? text.split("\n") : []);
  const runs = runsOf(diffLines(lines(before), lines(after)));
  if (runs.every(([first]) => first.kind === "same")) return h("p", { class: "muted" }, "These two are the same.");
  const drawn = runs.flatMap((run, index) => {
    if (run[0].kind === "same") return unchanged(run, index === 0, index === runs.length - 1);
    const other = runs[run[0].kind === "removed" ? index + 1 : index - 1];
    const isRewrite = other?.length === run.length && other[0].kind !== "same";
    return run.map((row, place) => line(row, isRewrite ? other[place].text : undefined));
  });
  return h("div", { class: "diff", role: "group", "aria-label": "Changes" }, drawn);
}

/** @param {Row[]} rows */
function runsOf(rows) {
  /** @type {Row[][]} */
  const runs = [];
  for (const row of rows) {
    const run = runs.at(-1);
    if (run?.[0].kind === row.kind) run.push(row);
    else runs.push([row]);
  }
  return runs;
}

/**
 * @param {Row[]} run
 * @param {boolean} isFirst
 * @param {boolean} isLast
 */
function unchanged(run, isFirst, isLast) {
  const draw = (/** @type {Row[]} */ rows) => rows.map((row) => line(row));
  const from = isFirst ? 0 : CONTEXT;
  const to = run.length - (isLast ? 0 : CONTEXT);
  if (to - from < 2) return draw(run);
  const summary = h("summary", {}, counted(to - from, "unchanged line"));
  return [...draw(run.slice(0, from)), h("details", {}, summary, draw(run.slice(from, to))), ...draw(run.slice(to))];
}

/**
 * @param {Row} row
 * @param {string} [counterpart] The same line on the other side. The words that differ are marked.
 */
function line({ kind, text }, counterpart = text) {
  const wordsOf = (/** @type {string} */ whole) => whole.match(/[\p{L}\p{N}_.]+|./gsu) ?? [];
  const words = wordsOf(text);
  const { head, tail } = sharedEnds(words, wordsOf(counterpart));
  const end = words.length - tail;
  const start = words.slice(0, head).join("");
  const changed = words.slice(head, end).join("");
  const rest = words.slice(end).join("");
  const tag = /** @type {const} */ ({ same: "div", removed: "del", added: "ins" })[kind];
  return h(tag, { class: "line" }, start, changed && h("mark", {}, changed), rest);
}
