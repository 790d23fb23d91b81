// The fields that both a search and a recall take from the address.

import { field, input, select } from "../../ui/controls.js";
import { localTime, utcTime } from "../../ui/format.js";

/** @typedef {import("../../api/runs.js").Filters} Filters */

/**
 * @param {URLSearchParams} query
 * @param {string[]} names
 * @returns {Filters}
 */
export const pick = (query, names) => Object.fromEntries(names.map((name) => [name, query.get(name) || undefined]));

/**
 * @param {import("../../api/shapes.js").View[]} views
 * @param {Filters} filters
 * @param {{ isRequired: boolean }} capabilityRule
 */
export function callFields(views, filters, { isRequired }) {
  const names = new Map(views.toSorted((a, b) => (a.name < b.name ? -1 : 1)).map(({ id, name }) => [id, name]));
  const chosen = filters.capability_id ?? "";
  if (chosen && !names.has(chosen)) names.set(chosen, `Deleted: ${chosen}`);
  const capability = select([["", isRequired ? "Choose one" : "Any"], ...names], chosen, { required: isRequired });
  const revision = input({ type: "number", min: 1, value: filters.revision, placeholder: "Any" });
  const [from, to] = [filters.from, filters.to].map((time) =>
    input({ type: "datetime-local", step: "any", max: "9999-12-31T23:59", value: localTime(time ?? "") }),
  );
  return {
    elements: [field("Capability", capability), field("Revision", revision), field("From", from), field("To", to)],
    values: () => ({
      capability_id: capability.value,
      revision: revision.value,
      from: utcTime(from.value),
      to: utcTime(to.value),
    }),
  };
}
