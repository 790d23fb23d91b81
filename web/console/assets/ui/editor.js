// A JSON editor: a plain textarea, over a coloured copy of its text that marks the faulty lines.

import { sharedEnds } from "../json/diff.js";
import { repeats } from "../json/edit.js";
import { print } from "../json/print.js";
import { Malformed, nearest, parse, TOKEN } from "../json/tree.js";
import { fill, h } from "./dom.js";

/** @typedef {import("../api/shapes.js").Fault} Fault */
/** @typedef {{ offset: number, message: string, pointer?: string }} Mark */

export class Editor {
  /** @type {string[]} */
  #lines = [];
  /** @type {Fault[]} */
  #faults = [];
  #copy = h("div", { class: "lines", "aria-hidden": "true" });
  #list = h("ul", { class: "faults", "aria-label": "Faults", "aria-live": "polite" });

  /**
   * @param {string} label
   * @param {string} text
   */
  constructor(label, text, readonly = false) {
    const attributes = {
      id: label.toLowerCase(),
      "aria-label": label,
      spellcheck: "false",
      autocapitalize: "off",
      readonly,
    };
    this.area = h("textarea", { ...attributes, oninput: () => this.#draw() }, text);
    const sheet = h("div", { class: "sheet" }, this.#copy, this.area);
    this.element = h("div", { class: "editor" }, h("div", { class: "scroller" }, sheet), this.#list);
    this.#draw();
  }

  get text() {
    return this.area.value;
  }

  set text(text) {
    this.area.value = text;
    this.area.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /**
   * Marks faults, which follow their places as the text is edited.
   * @param {Fault[]} faults
   */
  mark(faults) {
    this.#faults = faults;
    const [first] = this.#draw();
    if (first) this.#goTo(first.offset);
  }

  /** Clears the marks, and gives the text's value. If it is not JSON, the cursor goes to the place. */
  read() {
    this.mark([]);
    try {
      return parse(this.text);
    } catch {
      return undefined;
    }
  }

  tidy() {
    const value = this.read();
    if (value) this.text = print(value);
  }

  /** @returns {Mark[]} */
  #marks() {
    try {
      const root = parse(this.text);
      const repeated = repeats(root).map(({ key, start }) => ({ offset: start, message: `"${key}" is given twice` }));
      const placed = this.#faults.map((fault) => ({ ...fault, offset: nearest(root, fault.pointer).start }));
      return [...repeated, ...placed].sort((a, b) => a.offset - b.offset);
    } catch (error) {
      return [error instanceof Malformed ? error : { offset: 0, message: "The JSON is nested too deeply" }];
    }
  }

  #draw() {
    this.#copyChangedLines();
    for (const line of this.#copy.querySelectorAll("[data-fault]")) line.removeAttribute("data-fault");
    const marks = this.#marks();
    const entries = marks.map(({ offset, message, pointer }) => {
      const line = this.#lineAt(offset);
      this.#copy.children[line].setAttribute("data-fault", message);
      const place = h("button", { type: "button", onclick: () => this.#goTo(offset) }, `Line ${line + 1}`);
      return h("li", {}, place, h("span", {}, pointer && h("code", {}, pointer), ` ${message}`));
    });
    fill(this.#list, entries);
    this.area.ariaInvalid = String(marks.length > 0);
    return marks;
  }

  #copyChangedLines() {
    const lines = this.text.split("\n");
    const { head, tail } = sharedEnds(this.#lines, lines);
    for (let index = this.#lines.length - tail - 1; index >= head; index--) this.#copy.children[index].remove();
    const following = this.#copy.children.item(head);
    for (const line of lines.slice(head, lines.length - tail)) this.#copy.insertBefore(coloured(line), following);
    this.#lines = lines;
  }

  /** @param {number} offset */
  #lineAt(offset) {
    return this.text.slice(0, offset).split("\n").length - 1;
  }

  /** @param {number} offset */
  #goTo(offset) {
    this.area.focus({ preventScroll: true });
    this.area.setSelectionRange(offset, offset);
    this.#copy.children[this.#lineAt(offset)].scrollIntoView({ block: "nearest" });
  }
}

/** @param {string} line */
function coloured(line) {
  const element = h("div");
  let end = 0;
  for (const { 0: token, index } of line.matchAll(TOKEN)) {
    if (token.length === 1 && !/\d/.test(token)) continue;
    const quoted = line[index + token.length] === ":" ? "key" : "string";
    element.append(line.slice(end, index), h("span", { class: token.startsWith('"') ? quoted : "literal" }, token));
    end = index + token.length;
  }
  element.append(line.slice(end));
  return element;
}
