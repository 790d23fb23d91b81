// Where the values of an answer came from: a mark on each one, and a list that a button opens.

import { button, icon } from "./controls.js";
import { h } from "./dom.js";

/** @import { Value } from "./values.js" */
/** @import { Words } from "./words.js" */

/** A sum cites every row that went into it. */
const MAX_FIELDS_SHOWN = 3;

export class Sources {
  /** @type {Map<Value, HTMLElement>} */
  #rows = new Map();
  #capabilities;
  #words;

  /**
   * @param {Value[]} values
   * @param {string[]} capabilities By call.
   * @param {Words} words
   */
  constructor(values, capabilities, words) {
    this.#capabilities = capabilities;
    this.#words = words;
    const origins = [...new Set(values.map((value) => this.#origin(value)))];
    const groups = origins.map((origin) => {
      const rows = values.filter((value) => this.#origin(value) === origin).map((value) => this.#row(value));
      return h("div", {}, h("p", {}, `${words.from} `, h("strong", {}, origin)), h("dl", {}, rows));
    });
    const attributes = { class: "sources", role: "group", "aria-label": words.sources, tabindex: 0, hidden: true };
    this.list = h("div", attributes, groups);
    const toggle = () => this.#show(Boolean(this.list.hidden));
    this.button = button({ class: "quiet", "aria-expanded": "false" }, toggle, icon("source"), words.sources);
  }

  /**
   * A value in the answer. It is no tab stop, because a table has dozens and the list says the same.
   * @param {Value} value
   */
  mark(value) {
    const title = `${this.#origin(value)}: ${this.#fields(value)}`;
    const onclick = () => getSelection()?.type !== "Range" && this.#show(true, value);
    return h("bdi", { class: "value", part: "value", title, onclick }, value.text);
  }

  /**
   * @param {boolean} isOpen
   * @param {Value} [chosen]
   */
  #show(isOpen, chosen) {
    this.list.hidden = !isOpen;
    this.button.ariaExpanded = String(isOpen);
    for (const [value, row] of this.#rows) row.classList.toggle("chosen", value === chosen);
    if (isOpen) ((chosen && this.#rows.get(chosen)) ?? this.list).scrollIntoView({ block: "nearest" });
  }

  /** @param {Value} value */
  #row(value) {
    const row = h("div", {}, h("dt", {}, value.text), h("dd", {}, this.#fields(value)));
    this.#rows.set(value, row);
    return row;
  }

  /** @param {Value} value */
  #origin({ citations }) {
    const names = citations.map(({ call }) => spaced(this.#capabilities[call] ?? this.#words.result));
    return [...new Set(names)].join(", ");
  }

  /** @param {Value} value */
  #fields({ citations }) {
    const paths = [...new Set(citations.map(({ pointer }) => path(pointer) || this.#words.result))];
    const more = paths.length - MAX_FIELDS_SHOWN;
    return paths.slice(0, MAX_FIELDS_SHOWN).join(", ") + (more > 0 ? ` +${more}` : "");
  }
}

/** @param {string} name */
const spaced = (name) => name.replace(/(?<=\p{Ll})(?=\p{Lu})|_/gu, " ").toLowerCase();

/**
 * `/charges/0/amount_cents` becomes `charges › 1 › amount cents`.
 * @param {string} pointer
 */
function path(pointer) {
  const steps = pointer.split("/").slice(1);
  const named = (/** @type {string} */ step) => spaced(step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return steps.map((step) => (/^\d{1,3}$/.test(step) ? Number(step) + 1 : named(step))).join(" › ");
}
