// Lists that the API gives a page at a time, newest first.

/**
 * @template Item
 * @typedef {object} Batch
 * @property {Item[]} items
 * @property {() => Promise<Batch<Item>>} [older] Missing from the last batch.
 */

/**
 * The first batch. Each later one is fetched when it is first wanted, and then kept.
 * @template Item
 * @param {(last?: Item) => Promise<{ events: Item[], has_more: boolean }>} loadAfter
 * @param {Item} [last]
 * @returns {Promise<Batch<Item>>}
 */
export async function batches(loadAfter, last) {
  const { events: items, has_more: hasMore } = await loadAfter(last);
  /** @type {Promise<Batch<Item>> | undefined} */
  let next;
  function older() {
    next ??= batches(loadAfter, items.at(-1)).catch((error) => {
      next = undefined;
      throw error;
    });
    return next;
  }
  return { items, older: hasMore ? older : undefined };
}

/**
 * The same list with only some of its items. It reads back no further than it must to fill a batch.
 * @template Item
 * @param {Batch<Item>} first
 * @param {(item: Item) => boolean} keeps
 * @returns {Promise<Batch<Item>>}
 */
export async function filtered(first, keeps) {
  const items = first.items.filter(keeps);
  let reached = first;
  while (items.length < first.items.length && reached.older) {
    reached = await reached.older();
    items.push(...reached.items.filter(keeps));
  }
  const { older } = reached;
  return { items, older: older && (async () => filtered(await older(), keeps)) };
}
