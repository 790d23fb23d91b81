// Draws a reply from marked's tokens. No HTML string is ever made.
//
// Invariant: nothing in a reply loads or runs by itself. HTML stays text, an image is its
// description, and a link waits for a click and shows where it leads.

import { Lexer } from "../vendor/marked.js";
import { h } from "./dom.js";

/** @import { MarkedToken, Token, Tokens } from "../vendor/marked.js" */
/** @import { Leaf } from "./dom.js" */
/** @import { MaskedText, Value } from "./values.js" */

/**
 * @typedef {object} Style
 * @property {string} tableLabel
 * @property {(value: Value) => Leaf} drawValue
 * @property {boolean} hasLinks False while a reply streams, since its values are not known yet.
 */

const LINK_PROTOCOLS = ["https:", "http:", "mailto:", "tel:"];
/** Markdown would join an unindented line to the list item above it. In a reply it is a closing remark. */
const LINE_AFTER_A_LIST = /^( *(?:[-*+]|\d+[.)]) .*\n)(?!\s|(?:[-*+]|\d+[.)]) )/gm;

/**
 * @param {MaskedText} text
 * @param {Style} style
 */
export function markdown(text, style) {
  const painter = new Painter(text, style);
  try {
    return painter.all(Lexer.lex(text.masked.replace(LINE_AFTER_A_LIST, "$1\n"), { gfm: true, breaks: true }));
  } catch {
    // Quotes that are nested thousands deep overflow the stack.
    return [h("p", {}, painter.text(text.masked))];
  }
}

class Painter {
  #source;
  #style;

  /**
   * @param {MaskedText} source
   * @param {Style} style
   */
  constructor(source, style) {
    this.#source = source;
    this.#style = style;
  }

  /**
   * @param {Token[]} tokens
   * @returns {Leaf[]}
   */
  all(tokens) {
    return tokens.flatMap((token) => this.#one(/** @type {MarkedToken} */ (token)));
  }

  /** @param {string} piece */
  text(piece) {
    return this.#source.parts(piece).map((part) => (typeof part === "string" ? part : this.#style.drawValue(part)));
  }

  /**
   * @param {MarkedToken} token
   * @returns {Leaf | Leaf[]}
   */
  #one(token) {
    switch (token.type) {
      case "space":
        return [];
      case "br":
      case "hr":
        return h(token.type);
      case "strong":
      case "em":
      case "del":
      case "blockquote":
        return h(token.type, {}, this.all(token.tokens));
      case "paragraph":
        return h("p", {}, this.all(token.tokens));
      // A reply's headings have no place in the outline of the host's page.
      case "heading":
        return h("p", {}, h("strong", {}, this.all(token.tokens)));
      case "text":
        return token.tokens ? this.all(token.tokens) : this.text(token.text);
      case "escape":
      case "image":
        return this.text(token.text);
      case "codespan":
        return h("code", {}, this.text(token.text));
      case "code":
        return h("pre", {}, this.text(token.text));
      case "list":
        return this.#list(token);
      case "table":
        return this.#table(token);
      case "link":
        return this.#link(token);
      default:
        return this.text(token.raw);
    }
  }

  /** @param {Tokens.List} list */
  #list({ ordered, start, items }) {
    const entries = items.map((item) => h("li", {}, this.all(item.tokens)));
    return ordered ? h("ol", { start }, entries) : h("ul", {}, entries);
  }

  /** @param {Tokens.Table} table */
  #table({ header, rows }) {
    const cell = (/** @type {Tokens.TableCell} */ { header, align, tokens }) =>
      h(header ? "th" : "td", { class: align }, this.all(tokens));
    const row = (/** @type {Tokens.TableCell[]} */ cells) => h("tr", {}, cells.map(cell));
    const table = h("table", {}, h("thead", {}, row(header)), h("tbody", {}, rows.map(row)));
    // It takes the focus so that a keyboard can scroll it.
    return h("div", { class: "table", role: "group", "aria-label": this.#style.tableLabel, tabindex: 0 }, table);
  }

  /** @param {Tokens.Link} link */
  #link({ href, text, tokens }) {
    const address = this.#source.unmasked(href);
    const url = URL.canParse(address) && new URL(address);
    const label = this.all(tokens);
    if (!this.#style.hasLinks || !url || !LINK_PROTOCOLS.includes(url.protocol)) return label;

    const destination = url.host || url.pathname;
    const shown = this.#source.unmasked(text).replace(/^https?:\/\//, "");
    const isPlain = shown === destination || shown.startsWith(`${destination}/`);
    const anchor = h("a", { href: url.href, target: "_blank", rel: "noopener noreferrer nofollow" }, label);
    return [anchor, !isPlain && h("span", { class: "muted" }, ` (${destination})`)];
  }
}
