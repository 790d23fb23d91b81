// The second step: which operations or tools become capabilities.

import { button, choice } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { count } from "../../ui/format.js";
import { badge, card, code } from "../../ui/layout.js";
import { searchable } from "../../ui/search.js";

/** @typedef {import("../../api/shapes.js").Candidate} Candidate */

/**
 * @param {import("./plan.js").Plan} plan
 * @param {Candidate[]} candidates
 * @param {() => void} onChange
 */
export function operationsStep(plan, candidates, onChange) {
  const offered = new Set(candidates.map(({ id }) => id));
  const chosen = new Set(plan.operations.filter((id) => offered.has(id)));
  const tally = h("span", { class: "muted", role: "status" });
  /** @type {Map<Candidate, HTMLInputElement>} Those on the page that is shown. */
  const boxes = new Map();
  const show = () => {
    for (const [{ id }, box] of boxes) box.checked = chosen.has(id);
    fill(tally, `${count(chosen.size)} chosen`);
  };

  /**
   * @param {Candidate[]} some
   * @param {boolean} isWanted
   */
  function set(some, isWanted) {
    for (const { id } of some) chosen[isWanted ? "add" : "delete"](id);
    plan.operations = [...chosen];
    show();
    onChange();
  }

  /** @param {Candidate} candidate */
  function toggle(candidate) {
    if (chosen.has(candidate.id) || !candidate.may_write) return set([candidate], !chosen.has(candidate.id));
    show();
    const warning = h("p", {}, "Forgium would call ", code(candidate.id), " for any user, without asking them first.");
    const question = { title: "Does it only read?", action: "It changes nothing", isDangerous: true };
    ask(question, warning, async () => set([candidate], true));
  }

  /** @param {Candidate} candidate */
  function entry(candidate) {
    const { id, summary, may_write: mayWrite, is_administrative: isAdministrative } = candidate;
    const box = h("input", {
      type: "checkbox",
      "aria-label": id,
      checked: chosen.has(id),
      onchange: () => toggle(candidate),
    });
    boxes.set(candidate, box);
    const cautions = [
      mayWrite && badge("warn", "May change data"),
      isAdministrative && badge("warn", "Administrative"),
    ];
    return h("li", {}, choice(box, [code(id), ...cautions], summary));
  }

  const list = searchable({
    label: "Search operations",
    items: candidates,
    words: ({ id, summary }) => `${id} ${summary ?? ""}`,
    draw: (shown) => {
      boxes.clear();
      return h("ul", { class: "entries bounded options-list" }, shown.map(entry));
    },
  });
  // A search that matches nothing draws no list, and so leaves the last one's boxes behind.
  const harmless = () =>
    [...boxes.keys()].filter((each) => boxes.get(each)?.isConnected && !each.may_write && !each.is_administrative);
  const actions = [
    tally,
    button("Choose the reads shown", () => set(harmless(), true), "small"),
    button("Clear", () => set(candidates, false), "small"),
  ];
  show();
  return card({ title: "2. Choose what the chat may look up", actions }, list);
}
