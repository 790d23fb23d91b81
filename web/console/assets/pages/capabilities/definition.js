// The definition of a published capability, to read or to revise.

import { send, url } from "../../api/client.js";
import { print } from "../../json/print.js";
import { button } from "../../ui/controls.js";
import { Editor } from "../../ui/editor.js";
import { toast } from "../../ui/feedback.js";
import { facts, stack } from "../../ui/layout.js";
import { unlessStale } from "./stale.js";
import { resume, Workbench } from "./workbench.js";

/** @typedef {import("../../api/capabilities.js").Revision} Revision */

/**
 * @param {Revision} view
 * @param {boolean} canChange
 */
export function definitionTab(view, canChange) {
  const content = { domain: view.domain, text: print(view.definition) };
  if (!canChange) return stack(facts([["Domain", view.domain]]), new Editor("Definition", content.text, true).element);
  // Resumed work still names the revision that it began from, so it cannot undo a later one unseen.
  const workbench = resume(view.id) ?? new Workbench(view.id, content, (fresh) => finishingButtons(view, fresh));
  return workbench.element;
}

/**
 * @param {Revision} view
 * @param {Workbench} workbench
 */
function finishingButtons(view, workbench) {
  const startOver = () => workbench.discard();
  /** @param {number} revision */
  async function revise(revision) {
    const saved = await send("PATCH", url`/v1/capabilities/${view.id}`, { revision, body: workbench.body() });
    toast(saved.revision === revision ? "Nothing had changed" : `Saved as revision ${saved.revision}`);
    await startOver();
  }
  /** @type {(revision: number) => Promise<void>} */
  const saveOver = (revision) =>
    workbench.submit(() => unlessStale(view, workbench.outlet, () => revise(revision), remedies));
  const remedies = (/** @type {number} */ current) => [
    button(`Discard mine and load revision ${current}`, startOver),
    button(`Save mine over revision ${current}`, () => saveOver(current)),
  ];
  return [button("Discard", startOver), button("Save", () => saveOver(view.revision), "primary")];
}
