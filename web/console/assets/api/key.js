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

/**
 * Moves the key of a `#key=…` link out of the address bar, and says whether it signs in. Only
 * `forgium dev` takes one: elsewhere, a stranger's link could have secrets typed into their account.
 */
export async function takeKeyFromAddress() {
  const key = location.hash.match(/^#key=(.+)/)?.[1];
  if (!key) return false;
  history.replaceState(null, "", location.pathname);
  const demoHost = await (await fetch("/console/host.json")).json();
  if (demoHost.path) keepKey(key);
  return Boolean(demoHost.path);
}
