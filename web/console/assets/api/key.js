// The API key. It is kept for this tab only, and leaves it only in the Authorization header.

const STORED_AS = "forgium.key";
const REFUSED = "forgium.key-refused";

export const currentKey = () => sessionStorage.getItem(STORED_AS);

/** @param {string} key */
export const keepKey = (key) => sessionStorage.setItem(STORED_AS, key);

export const forgetKey = () => sessionStorage.removeItem(STORED_AS);

/** Reloads, so that nothing the key has read stays in memory. */
export function signOut() {
  sessionStorage.clear();
  location.replace(location.pathname);
}

export const reportRefusedKey = () => dispatchEvent(new Event(REFUSED));

/**
 * From now on, a refusal of the key signs the tab out.
 * @param {(name: string) => boolean} isSpared Which of the tab's stored items wait for the next sign-in.
 */
export function signOutWhenRefused(isSpared) {
  const lockOut = () => {
    for (const name of Object.keys(sessionStorage)) if (!isSpared(name)) sessionStorage.removeItem(name);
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
