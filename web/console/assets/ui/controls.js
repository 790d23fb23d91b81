// Buttons and form fields.

import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * A button that ignores presses while its work is under way. It is not `disabled` meanwhile, since
 * that would drop the keyboard's focus.
 * @param {Child} label
 * @param {() => unknown} work
 * @param {"" | "primary" | "danger" | "small" | "chip" | "option"} [look]
 */
export function button(label, work, look = "") {
  const element = h("button", { type: "button", class: `button ${look}` }, label);
  element.addEventListener("click", () => whileBusy(element, work));
  return element;
}

/**
 * Drops the second click of a double click if it lands on another button than the first did. Whatever
 * the first click drew under the pointer, nobody has read it yet.
 */
export function ignoreStrayClicks() {
  /** @type {Element | null} */
  let first = null;
  /** @param {MouseEvent} event */
  function judge(event) {
    const pressed = event.target instanceof Element ? event.target.closest("button") : null;
    if (event.detail <= 1) first = pressed;
    if (!pressed || pressed === first) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("click", judge, { capture: true });
}

/** A key that is held down would go on pressing whatever takes the focus, such as Enable after Disable. */
export function ignoreHeldEnter() {
  /** @param {KeyboardEvent} event */
  function judge(event) {
    if (event.key === "Enter" && event.repeat && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
  }
  addEventListener("keydown", judge, { capture: true });
}

/**
 * @param {HTMLElement} element
 * @param {() => unknown} work
 */
export async function whileBusy(element, work) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  try {
    await work();
  } finally {
    element.ariaBusy = "false";
  }
}

/**
 * @param {import("./icons.js").IconName} picture
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function iconButton(picture, label, onclick) {
  return h(
    "button",
    { type: "button", class: "button quiet", "aria-label": label, title: label, onclick },
    icon(picture),
  );
}

/**
 * @param {import("./dom.js").Attributes} attributes
 * @param {() => unknown} submit
 * @param {...Child} content
 */
export function form(attributes, submit, ...content) {
  const element = h("form", attributes, ...content);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    whileBusy(element, submit);
  });
  return element;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Child} [hint]
 */
export function field(label, control, hint) {
  control.ariaLabel = label;
  return h("label", { class: "field" }, h("span", {}, label), control, hint && h("small", { class: "muted" }, hint));
}

/**
 * A checkbox or a radio button, with its words beside it.
 * @param {HTMLInputElement} box
 * @param {Child} label
 * @param {Child} [hint]
 */
export function choice(box, label, hint) {
  return h("label", { class: "choice" }, box, h("strong", {}, label), hint && h("span", { class: "muted" }, hint));
}

/**
 * Fields side by side, as many as fit.
 * @param {...Child} content
 */
export const fields = (...content) => h("div", { class: "fields" }, ...content);

/** @param {import("./dom.js").Attributes} attributes */
export const input = (attributes) => h("input", { autocomplete: "off", spellcheck: "false", ...attributes });

/**
 * @param {[value: string, label: string][]} options
 * @param {string} chosen
 * @param {import("./dom.js").Attributes} [attributes]
 */
export function select(options, chosen, attributes) {
  const items = options.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", attributes, items);
}
