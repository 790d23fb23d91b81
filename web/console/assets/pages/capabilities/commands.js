// Enable, disable, roll back and delete. Each names the revision on the screen.

import { request, send, url } from "../../api/client.js";
import { go, refresh } from "../../router.js";
import { button } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { attempt, toast } from "../../ui/feedback.js";
import { code } from "../../ui/layout.js";
import { unlessStale } from "./stale.js";
import { carryEditsTo } from "./workbench.js";

/** @typedef {import("../../api/capabilities.js").Revision} Revision */

/**
 * @param {Revision} view
 * @param {HTMLElement} outlet Where a refusal is explained.
 */
export function lifecycleButtons(view, outlet) {
  const { id, revision } = view;
  const [label, action] = view.lifecycle_status === "active" ? ["Disable", "disable"] : ["Enable", "enable"];
  async function toggle() {
    const toggled = await send("POST", url`/v1/capabilities/${id}/${action}`, { revision });
    carryEditsTo(view, toggled.revision);
    toast(`${label}d ${view.name}`);
    await refresh();
  }
  async function remove() {
    await request("DELETE", url`/v1/capabilities/${id}`, { revision });
    toast(`Deleted ${view.name}`);
    go("#/capabilities");
  }
  function askToDelete() {
    const warning = h("p", {}, code(view.name), " will stop answering, and its name will be free. Its history stays.");
    ask({ title: "Delete this capability?", action: "Delete", isDangerous: true }, warning, () =>
      unlessStale(view, outlet, remove),
    );
  }
  const toggler = button(label, () => attempt(outlet, () => unlessStale(view, outlet, toggle)));
  toggler.id = "toggle";
  return [toggler, button("Delete", askToDelete)];
}

/**
 * @param {Revision} view
 * @param {number} wanted
 * @param {HTMLElement} outlet
 */
export function rollbackButton(view, wanted, outlet) {
  const { id, revision } = view;
  const isDisabled = view.lifecycle_status === "disabled";
  async function rollBack() {
    await request("POST", url`/v1/capabilities/${id}/rollback`, { revision, body: { to_revision: wanted } });
    toast(`Restored the definition of revision ${wanted}${isDisabled ? ". It is still disabled." : ""}`);
    go(url`#/capabilities/${id}/revisions`);
  }
  const effect = [
    `Its definition becomes revision ${revision + 1}. No revision is lost.`,
    isDisabled && " The capability stays disabled until you enable it.",
  ];
  return button(`Roll back to revision ${wanted}`, () => {
    fill(outlet);
    ask({ title: `Roll back to revision ${wanted}?`, action: "Roll back" }, h("p", {}, effect), () =>
      unlessStale(view, outlet, rollBack),
    );
  });
}
