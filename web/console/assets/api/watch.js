// Notices what others do while the tab sits open: revoking its key, or erasing or hiding users' words.

import { get } from "./client.js";
import { identify, may } from "./identity.js";

/** @typedef {import("./shapes.js").AccountChange} AccountChange */

const INTERVAL_MS = 30_000;
const WITHDRAWN = "forgium.text-withdrawn";
const ERASURES = ["forgium.subject.erased", "forgium.retention.swept"];
const PRIVACY_SETTINGS = ["transcripts", "diagnostic_message_mode"];

/** @param {() => unknown} listener It must drop whatever users' words it shows or holds. */
export const onTextWithdrawn = (listener) => addEventListener(WITHDRAWN, listener);

export const reportTextWithdrawn = () => dispatchEvent(new Event(WITHDRAWN));

/** @param {AccountChange} change */
const withdrawsText = ({ type, changed }) =>
  ERASURES.includes(type) || changed.some((name) => PRIVACY_SETTINGS.includes(name));

/** @returns {Promise<number>} */
const latestVersion = async () => (await get("/v1/audit/changes?limit=1")).events[0].version;

export function watchAccount() {
  /** @type {number | undefined} */
  let seen;
  async function readChanges() {
    const [before, latest] = [seen, await latestVersion()];
    if (before !== undefined && latest > before) {
      /** @type {{ events: AccountChange[] }} */
      const { events } = await get(`/v1/audit/changes?before=${latest + 1}&limit=${Math.min(latest - before, 200)}`);
      if (events.length < latest - before || events.some(withdrawsText)) reportTextWithdrawn();
    }
    seen = latest;
  }
  // Any request finds out whether the key still holds. One that fails otherwise is made again later.
  const check = () => document.hidden || (may("administer") ? readChanges() : identify()).catch(() => {});
  // Even a hidden tab draws its page, so it must learn from where on to look for withdrawals.
  if (may("administer")) readChanges().catch(() => {});
  setInterval(check, INTERVAL_MS);
  addEventListener("focus", check);
  document.addEventListener("visibilitychange", check);
}
