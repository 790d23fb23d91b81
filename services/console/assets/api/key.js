// The API key. It is kept for this tab only, and leaves it only in the Authorization header.

const STORED_AS = "forgium.key";

export const currentKey = () => sessionStorage.getItem(STORED_AS);

/** @param {string} key */
export const keepKey = (key) => sessionStorage.setItem(STORED_AS, key);

export const forgetKey = () => sessionStorage.removeItem(STORED_AS);

/** Reloads, so that nothing the key has read stays in memory. */
export function signOut() {
  forgetKey();
  location.replace(location.pathname);
}

/** Moves the key of a `#key=…` link out of the address bar, and says whether there was one. */
export function takeKeyFromAddress() {
  const key = location.hash.match(/^#key=(.+)/)?.[1];
  if (!key) return false;
  keepKey(key);
  history.replaceState(null, "", location.pathname);
  return true;
}
