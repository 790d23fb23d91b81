// Work that has been typed and not saved. It outlives a visit elsewhere, a reload and the loss of the key.

import { identity } from "../api/identity.js";
import { currentKey, DRAFTS_PREFIX } from "../api/key.js";

/** @typedef {{ subject: string, title: string, address: string, value: unknown }} Draft */

/** @type {Map<string, Draft> | undefined} */
let loaded;

/** Each account has its own, so that another's key never shows them. */
const storedAs = () => DRAFTS_PREFIX + identity().account_id;

function all() {
  loaded ??= new Map(JSON.parse(sessionStorage.getItem(storedAs()) ?? "[]"));
  return loaded;
}

function store() {
  try {
    sessionStorage.setItem(storedAs(), JSON.stringify([...all()]));
  } catch {
    // The storage is full. They are still in memory, and leaving the page asks first.
    sessionStorage.removeItem(storedAs());
  }
}

export const listDrafts = () => [...all().values()];

/** @param {string} subject */
export const draftOf = (subject) => all().get(subject)?.value;

/** @param {Draft} draft */
export function keepDraft(draft) {
  all().set(draft.subject, draft);
  store();
}

/** @param {string} subject */
export function dropDraft(subject) {
  if (all().delete(subject)) store();
}

/** Closing the tab would lose them. */
export function askBeforeLeaving() {
  addEventListener("beforeunload", (event) => currentKey() && all().size > 0 && event.preventDefault());
}
