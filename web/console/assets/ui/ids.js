// Where each kind of ID is shown.

import { url } from "../api/client.js";

const relatedRun = (/** @type {string} */ id) => url`#/runs?related_id=${id}`;

/** @type {Record<string, [noun: string, address: (id: string) => string] | undefined>} */
const KINDS = {
  acc: ["account", () => "#/settings"],
  are: ["gap", relatedRun],
  cap: ["capability", (id) => url`#/capabilities/${id}`],
  conv: ["conversation", relatedRun],
  evt: ["event", relatedRun],
  int: ["interaction", relatedRun],
  key: ["key", (id) => url`#/history?search=${id}`],
  msg: ["message", relatedRun],
  run: ["run", (id) => url`#/runs/${id}`],
  top: ["topic", (id) => url`#/gaps/${id}`],
};

/** @param {string} text It may have the quotes and the comma that the ID was copied with. */
export function pastedId(text) {
  const [, id, prefix] = text.toLowerCase().match(/^\W*(([a-z]+)_[0-9a-f]{32})\W*$/) ?? [];
  const kind = Object.hasOwn(KINDS, prefix) ? KINDS[prefix] : undefined;
  return kind && { id, noun: kind[0], address: kind[1](id) };
}
