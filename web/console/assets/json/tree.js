// JSON as it was written. `JSON.parse` would turn 1.10 into 1.1, round 8123456789012345679, move
// keys such as "2" to the front, and forget where each value stood.

/**
 * @typedef {object} Value
 * @property {string} token A scalar's own text, or the opening bracket.
 * @property {number} start Where it begins in the text; for a member, where its key does.
 * @property {string} [key]
 * @property {Value[]} children
 */

export const TOKEN = /"(?:[^"\\\n]|\\.)*"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|\S/g;

/** @type {Record<string, string | undefined>} */
export const CLOSERS = { "{": "}", "[": "]" };

export class Malformed extends SyntaxError {
  /**
   * @param {string} expected
   * @param {number} offset
   */
  constructor(expected, offset) {
    super(`Not valid JSON: expected ${expected}`);
    this.offset = offset;
  }
}

class Parser {
  /** @param {string} text */
  constructor(text) {
    this.tokens = text.matchAll(TOKEN);
    this.end = text.trimEnd().length;
    this.token = "";
    this.offset = 0;
    this.advance();
  }

  advance() {
    const match = this.tokens.next().value;
    this.token = match?.[0] ?? "";
    this.offset = match?.index ?? this.end;
  }

  /**
   * @param {string} token
   * @param {string} expected
   */
  skip(token, expected) {
    if (this.token !== token) throw new Malformed(expected, this.offset);
    this.advance();
  }

  /** @param {string} expected */
  scalar(expected) {
    try {
      const decoded = JSON.parse(this.token);
      this.advance();
      return decoded;
    } catch {
      throw new Malformed(expected, this.offset);
    }
  }

  /** @returns {Value} */
  value() {
    /** @type {Value} */
    const value = { token: this.token, start: this.offset, children: [] };
    const closer = CLOSERS[value.token];
    if (!closer) {
      this.scalar("a value");
      return value;
    }
    this.advance();
    while (this.token !== closer) {
      if (value.children.length > 0) this.skip(",", `a comma or ${closer}`);
      value.children.push(closer === "}" ? this.member() : this.value());
    }
    this.advance();
    return value;
  }

  member() {
    const [start, expected] = [this.offset, "a name in double quotes"];
    const key = this.scalar(expected);
    if (typeof key !== "string") throw new Malformed(expected, start);
    this.skip(":", "a colon");
    return { ...this.value(), key, start };
  }
}

/** @param {string} text */
export function parse(text) {
  const parser = new Parser(text);
  const value = parser.value();
  parser.skip("", "nothing more");
  return value;
}

/**
 * An object's member or an array's item.
 * @param {Value | undefined} parent
 * @param {string} name
 */
export const member = (parent, name) => parent?.children.find((child, index) => (child.key ?? String(index)) === name);

/** @param {string} pointer */
export function steps(pointer) {
  const [, ...segments] = pointer.split("/");
  return segments.map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/**
 * The value at a JSON Pointer or, when that is missing, the nearest one that would hold it.
 * @param {Value} root
 * @param {string} pointer
 */
export function nearest(root, pointer) {
  let found = root;
  for (const name of steps(pointer)) {
    const child = member(found, name);
    if (!child) break;
    found = child;
  }
  return found;
}
