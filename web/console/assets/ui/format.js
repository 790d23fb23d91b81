// Numbers, times and codes in words.

import { h } from "./dom.js";

const RELATIVE = new Intl.RelativeTimeFormat("en");
const MOMENT = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });
const CLOCK = new Intl.DateTimeFormat("en", { timeStyle: "short", hourCycle: "h23" });
const UTC_DAY = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3_600],
  ["minute", 60],
];

/** @param {number} value */
export const count = (value) => value.toLocaleString("en");

/**
 * @param {number} value
 * @param {string} noun
 */
export const counted = (value, noun, plural = `${noun}s`) => `${count(value)} ${value === 1 ? noun : plural}`;

/**
 * Never rounds some down to none.
 * @param {number} part
 * @param {number} whole
 */
export const percent = (part, whole) =>
  part > 0 && part / whole < 0.001 ? "<0.1%" : PERCENT.format(part / (whole || 1));

/** @param {number} ms */
export const duration = (ms) => (ms < 1000 ? `${ms} ms` : `${Number((ms / 1000).toFixed(2))} s`);

/** @param {string} day */
export const dayName = (day) => UTC_DAY.format(new Date(day));

/** @param {string} time */
export const moment = (time) => MOMENT.format(new Date(time));

/** @param {string} time */
export const clockTime = (time) => CLOCK.format(new Date(time));

/**
 * `response_invalid` becomes "Response invalid".
 * @param {string} code
 */
export const sentence = (code) => code.charAt(0).toUpperCase() + code.slice(1).replace(/[_.]/g, " ");

/** @param {string} time */
export const exactTime = (time) => h("time", { datetime: time, title: time }, moment(time));

/** @param {string} time */
export function relativeTime(time) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  const words = unit ? RELATIVE.format(Math.trunc(seconds / unit[1]), unit[0]) : "just now";
  return h("time", { datetime: time, title: moment(time) }, words);
}
