// Turns added up over the last days.

import { get, url } from "./client.js";

/** @typedef {import("./shapes.js").Usage} Usage */
/** @typedef {{ id: string, name: string, calls: number, failed: number }} Traffic */

const DAY_MS = 86_400_000;

/**
 * The last UTC days, oldest first.
 * @param {number} count
 */
export function lastDays(count) {
  const day = (/** @type {number} */ ago) => new Date(Date.now() - ago * DAY_MS).toISOString().slice(0, 10);
  return Array.from({ length: count }, (_, index) => day(count - 1 - index));
}

/**
 * @param {number} days
 * @param {string} [capabilityId]
 * @returns {Promise<Usage>}
 */
export function loadUsage(days, capabilityId) {
  const only = capabilityId ? url`&capability_id=${capabilityId}` : "";
  return get(url`/v1/usage?from=${lastDays(days)[0]}` + only);
}

/** @param {Usage} report */
export function trafficByCapability(report) {
  /** @type {Map<string, Traffic>} */
  const traffic = new Map();
  for (const { capability_id: id, capability, calls, outcomes } of report.usage) {
    if (!id) continue;
    const before = traffic.get(id) ?? { calls: 0, failed: 0 };
    const failed = before.failed + (outcomes.failed ?? 0);
    traffic.set(id, { id, name: capability ?? id, calls: before.calls + calls, failed });
  }
  return traffic;
}
