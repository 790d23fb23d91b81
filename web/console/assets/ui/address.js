// What a page keeps in its address, so that Back and a reload bring it back.

const split = () => {
  const [path, search] = location.hash.split("?");
  return { path: path || "#/", query: new URLSearchParams(search) };
};

/** @param {string} name */
export const remembered = (name) => split().query.get(name) ?? "";

/**
 * A count from 1.
 * @param {string} name
 */
export const rememberedCount = (name) => Math.max(1, Number.parseInt(remembered(name), 10) || 1);

/**
 * Rewrites the address without loading the page again. A blank value is removed.
 * @param {Record<string, string | number>} values
 */
export function remember(values) {
  const { path, query } = split();
  for (const [name, value] of Object.entries(values)) {
    if (value === "") query.delete(name);
    else query.set(name, String(value));
  }
  history.replaceState(null, "", query.size > 0 ? `${path}?${query}` : path);
}
