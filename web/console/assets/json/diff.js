// Which lines two printed JSON documents share.

/** @typedef {{ kind: "same" | "removed" | "added", text: string }} Row */

/** Past this many pairs of lines, the part that differs is shown as replaced whole. */
const MAX_PAIRS = 16_000_000;

/**
 * How many items match at the start of two lists, and how many of the rest at the end.
 * @param {string[]} before
 * @param {string[]} after
 */
export function sharedEnds(before, after) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { head, tail };
}

/**
 * @param {string[]} before
 * @param {string[]} after
 */
export function diffLines(before, after) {
  // A line that only gained or lost its comma has not changed.
  const [old, current] = [before, after].map((lines) => lines.map((line) => line.replace(/,$/, "")));
  const { head, tail } = sharedEnds(old, current);
  const middle = (/** @type {string[]} */ lines) => lines.slice(head, lines.length - tail);
  const same = (/** @type {number} */ count) => Array(count).fill("same");
  /** @type {Row["kind"][]} */
  const kinds = [...same(head), ...edits(middle(old), middle(current)), ...same(tail)];
  let [left, right] = [0, 0];
  return kinds.map((kind) => {
    if (kind === "same") left++;
    return { kind, text: kind === "removed" ? before[left++] : after[right++] };
  });
}

/**
 * Walks a longest common subsequence.
 * @param {string[]} before
 * @param {string[]} after
 * @returns {Generator<Row["kind"]>}
 */
function* edits(before, after) {
  let [left, right] = [0, 0];
  if (before.length * after.length <= MAX_PAIRS) {
    const shared = sharedFrom(before, after);
    while (left < before.length && right < after.length) {
      const skip = shared[left + 1][right] >= shared[left][right + 1] ? "removed" : "added";
      const kind = before[left] === after[right] ? "same" : skip;
      if (kind !== "added") left++;
      if (kind !== "removed") right++;
      yield kind;
    }
  }
  yield* Array(before.length - left).fill("removed");
  yield* Array(after.length - right).fill("added");
}

/**
 * For each pair of places, how many lines the two lists share from there on.
 * @param {string[]} before
 * @param {string[]} after
 */
function sharedFrom(before, after) {
  const shared = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1));
  for (let left = before.length - 1; left >= 0; left--) {
    const [row, below] = [shared[left], shared[left + 1]];
    for (let right = after.length - 1; right >= 0; right--) {
      row[right] = before[left] === after[right] ? below[right + 1] + 1 : Math.max(below[right], row[right + 1]);
    }
  }
  return shared;
}
