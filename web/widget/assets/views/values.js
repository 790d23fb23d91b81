// Keeps the values of a result out of the Markdown parser's sight.
//
// A cited value is a third party's text, so a `*`, `|` or `[link](…)` in it must not become
// formatting. Each one is swapped for a numbered mark before parsing, and put back as text after.

/** @import { Citation } from "../conversation/shapes.js" */

/** @typedef {{ text: string, citations: Citation[] }} Value A computed value has several citations. */

const MARK = /\uE000(\d+)\uE001/;
const MARK_CHARACTERS = /[\uE000\uE001]/g;

export class MaskedText {
  /** @type {Value[]} */
  values = [];
  masked = "";

  /**
   * @param {string} text
   * @param {Citation[]} citations
   */
  constructor(text, citations) {
    const points = [...text];
    const between = (/** @type {number} */ start, /** @type {number} */ end) => points.slice(start, end).join("");
    const prose = (/** @type {number} */ start, end = Infinity) => between(start, end).replace(MARK_CHARACTERS, "�");
    let reached = 0;
    for (const citation of citations.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
      const { start, end } = citation;
      if (start >= reached) {
        this.masked += `${prose(reached, start)}\uE000${this.values.length}\uE001`;
        this.values.push({ text: "", citations: [] });
        reached = start;
      }
      // Citations that overlap make one value.
      const value = this.values[this.values.length - 1];
      value.text += between(reached, end);
      value.citations.push(citation);
      reached = Math.max(reached, end);
    }
    this.masked += prose(reached);
  }

  /**
   * Splits a piece of the masked text into prose and values.
   * @param {string} piece
   */
  parts(piece) {
    return piece.split(MARK).map((part, position) => (position % 2 ? (this.values[Number(part)] ?? "") : part));
  }

  /** @param {string} piece */
  unmasked(piece) {
    return this.parts(piece)
      .map((part) => (typeof part === "string" ? part : part.text))
      .join("");
  }
}
