// Charts by day. Each day can be reached by keyboard, and is described in words.

import { h, sized, svg } from "../../ui/dom.js";
import { dayName } from "../../ui/format.js";
import { swatch } from "../../ui/layout.js";

/** @typedef {{ name: string, label: string, values: (number | undefined)[] }} Series `name` picks the colour. */
/** @typedef {{ days: string[], series: Series[], format: (value: number) => string }} Data */

const GRID_LINES = 4;

/** @param {Data} data */
export function stackedBars(data) {
  const totals = data.days.map((_, day) => data.series.reduce((sum, { values }) => sum + (values[day] ?? 0), 0));
  const top = roundTop(Math.max(...totals));
  return frame(data, top, (day) => {
    const parts = data.series.map(({ name, values }) =>
      sized(h("i", { class: `ink-${name}` }), (values[day] ?? 0) / top),
    );
    return h("div", { class: "bar" }, parts);
  });
}

/** @param {Data} data */
export function lines(data) {
  const top = roundTop(Math.max(...data.series.flatMap(({ values }) => values.map((value) => value ?? 0))));
  const paths = data.series.map(({ name, values }) => svg("path", { class: `ink-${name}`, d: route(values, top) }));
  const box = { viewBox: `0 0 ${data.days.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" };
  /** @param {number} day */
  function points(day) {
    return data.series.map(({ name, values }) => {
      const value = values[day];
      return value !== undefined && sized(h("i", { class: `point ink-${name}` }), value / top);
    });
  }
  return frame(data, top, points, svg("svg", box, paths));
}

/**
 * An SVG path through the middle of each day. A day without turns breaks it.
 * @param {Series["values"]} values
 * @param {number} top
 */
function route(values, top) {
  const steps = values.map((value, day) => {
    if (value === undefined) return "";
    const command = values[day - 1] === undefined ? "M" : "L";
    return `${command}${day + 0.5} ${1 - value / top}`;
  });
  return steps.join("");
}

/**
 * The least round number, from `highest` up, whose grid lines fall on whole numbers.
 * @param {number} highest
 */
function roundTop(highest) {
  const step = Math.max(1, highest / GRID_LINES);
  const decade = 10 ** Math.floor(Math.log10(step));
  return Math.ceil(step / decade) * decade * GRID_LINES;
}

/**
 * @param {Data} data
 * @param {number} top
 * @param {(day: number) => import("../../ui/dom.js").Child} drawDay
 * @param {Element} [backdrop]
 */
function frame(data, top, drawDay, backdrop) {
  const { days, series, format } = data;
  const ticks = Array.from({ length: GRID_LINES + 1 }, (_, line) => h("span", {}, format((top * line) / GRID_LINES)));
  const columns = days.map((_, day) => column(data, day, drawDay(day)));
  const dates = [days[0], days[days.length >> 1], days[days.length - 1]].map((day) => h("span", {}, dayName(day)));
  return h(
    "div",
    { class: "chart" },
    h("div", { class: "ticks", "aria-hidden": "true" }, ticks),
    h("div", { class: "plot", onkeydown: moveBetweenDays }, backdrop, columns),
    h("div", { class: "dates", "aria-hidden": "true" }, dates),
    h("div", { class: "legend" }, series.map(key)),
  );
}

/** @param {Series} series */
const key = ({ name, label }) => swatch(name, label);

/**
 * @param {Data} data
 * @param {number} day
 * @param {import("../../ui/dom.js").Child} marks
 */
function column({ days, series, format }, day, marks) {
  const present = series.filter(({ values }) => values[day] !== undefined);
  const figure = (/** @type {Series} */ { values }) => format(values[day] ?? 0);
  const rows = present.map((each) => h("div", {}, key(each), figure(each)));
  const words = present.map((each) => `${each.label} ${figure(each)}`).join(", ") || "No turns";
  const side = day < days.length / 2 ? "after" : "before";
  const tip = h("div", { class: `tip ${side}` }, h("strong", {}, dayName(days[day])), rows.length > 0 ? rows : words);
  const tabindex = day === days.length - 1 ? 0 : -1;
  return h("div", { class: "day", role: "img", "aria-label": `${dayName(days[day])}: ${words}`, tabindex }, marks, tip);
}

/** @param {KeyboardEvent & { target: HTMLElement }} event */
function moveBetweenDays({ key, target }) {
  const next = { ArrowLeft: target.previousElementSibling, ArrowRight: target.nextElementSibling }[key];
  if (next instanceof HTMLElement) next.focus();
}
