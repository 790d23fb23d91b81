// The API key. It is kept for this tab only, and leaves it only in the Authorization header.

const STORED_AS = "forgium.key";
const REFUSED = "forgium.key-refused";
/** Of all that the tab stores, only the names that begin so outlive its key. */
export const DRAFTS_PREFIX = "forgium.drafts.";

export const currentKey = () => sessionStorage.getItem(STORED_AS);

/** @param {string} key */
export function keepKey(key) {
  if (key !== currentKey()) forgetKey();
  sessionStorage.setItem(STORED_AS, key);
}

/** What the key has read goes with it. */
export function forgetKey() {
  for (const name of Object.keys(sessionStorage)) if (!name.startsWith(DRAFTS_PREFIX)) sessionStorage.removeItem(name);
}

/** Reloads, so that nothing the key has read stays in memory. */
export function signOut() {
  sessionStorage.clear();
  location.replace(location.pathname);
}

export const reportRefusedKey = () => dispatchEvent(new Event(REFUSED));

/** From now on, a refusal of the key signs the tab out. */
export function signOutWhenRefused() {
  const lockOut = () => {
    forgetKey();
    sessionStorage.setItem(REFUSED, "true");
    location.reload();
  };
  addEventListener(REFUSED, lockOut, { once: true });
}

/** Says once whether that is why the tab has no key. */
export function wasLockedOut() {
  const was = sessionStorage.getItem(REFUSED) !== null;
  sessionStorage.removeItem(REFUSED);
  return was;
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
