// Numbers, times and codes in words.

import { h } from "./dom.js";

const RELATIVE = new Intl.RelativeTimeFormat("en");
const MOMENT = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" });
const INSTANT = new Intl.DateTimeFormat("en", {
  year: "numeric",
  month: "short",
  day: "numeric",
  hourCycle: "h23",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  fractionalSecondDigits: 3,
});
const UTC_DAY = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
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

/** @param {number} value */
export const roughCount = (value) => COMPACT.format(value);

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

/**
 * To the millisecond, since two changes can share a second.
 * @param {string} time
 */
export const instant = (time) => INSTANT.format(new Date(time));

/**
 * The form that a `datetime-local` field takes. It is blank if the text is no time.
 * @param {string} time
 */
export function localTime(time) {
  const date = new Date(time);
  date.setUTCMinutes(date.getUTCMinutes() - date.getTimezoneOffset());
  return date.toJSON()?.slice(0, -1) ?? "";
}

/**
 * The form that the API takes, or nothing if the text is no time.
 * @param {string} time
 * @returns {string | undefined}
 */
export const utcTime = (time) => new Date(time).toJSON() ?? undefined;

/**
 * `response_invalid` becomes "Response invalid".
 * @param {string} code
 */
export const sentence = (code) => code.charAt(0).toUpperCase() + code.slice(1).replace(/[_.]/g, " ");

/** @param {string} time */
export const exactTime = (time) => h("time", { datetime: time, title: time }, instant(time));

/** @param {string} time */
export function relativeTime(time) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  const words = unit ? RELATIVE.format(Math.trunc(seconds / unit[1]), unit[0]) : "just now";
  return h("time", { datetime: time, title: moment(time) }, words);
}
