// The definition of a published capability, to read or to revise.

import { send, url } from "../../api/client.js";
import { print } from "../../json/print.js";
import { parse } from "../../json/tree.js";
import { refresh } from "../../router.js";
import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { Editor } from "../../ui/editor.js";
import { notice, toast } from "../../ui/feedback.js";
import { facts, stack } from "../../ui/layout.js";
import { publishButton } from "./draft.js";
import { unlessStale } from "./stale.js";
import { revisionJob, unsavedContent, Workbench } from "./workbench.js";

/** @typedef {import("../../api/capabilities.js").Revision} Revision */

/** @param {Revision} view */
export const jobFor = (view) =>
  revisionJob(view, { domain: view.domain, text: print(view.definition), revision: view.revision });

/**
 * @param {Revision} view
 * @param {{ isDeleted: boolean, canChange: boolean }} standing
 */
export function definitionTab(view, { isDeleted, canChange }) {
  if (canChange) return new Workbench(jobFor(view), (workbench) => saveButton(view, workbench)).element;
  if (isDeleted && unsavedContent(view.id)) {
    const advice = h("p", {}, "Your edits are below, and can be published as a new capability.");
    const workbench = new Workbench({ ...jobFor(view), revises: undefined }, publishButton);
    return stack(notice("warn", "It was deleted while you were editing it", advice), workbench.element);
  }
  return stack(facts([["Domain", view.domain]]), new Editor("Definition", print(view.definition), true).element);
}

/**
 * @param {Revision} view
 * @param {Workbench} workbench
 */
function saveButton(view, workbench) {
  /** @param {number} revision */
  async function revise(revision) {
    const sent = workbench.content;
    // The API makes a revision of whatever it is sent.
    if (revision === view.revision && sent.domain === view.domain && isSame(sent.text, view)) {
      toast("Nothing has changed, so nothing was saved", "info");
      return workbench.discard();
    }
    const saved = await send("PATCH", url`/v1/capabilities/${view.id}`, { revision, body: workbench.body() });
    workbench.continueAs(revisionJob(saved, { ...sent, revision: saved.revision }));
    toast(`Saved as revision ${saved.revision}`);
    await refresh();
  }
  /** @type {(revision: number) => Promise<void>} */
  const saveOver = (revision) =>
    workbench.submit(() => unlessStale({ id: view.id, revision }, workbench.outlet, () => revise(revision), remedies));
  const remedies = (/** @type {number} */ current) => [
    button(`Discard mine and load revision ${current}`, () => workbench.askToDiscard()),
    button(`Save mine over revision ${current}`, () => saveOver(current)),
  ];
  return button("Save", () => saveOver(workbench.revision ?? view.revision), "primary");
}

/**
 * @param {string} text
 * @param {Revision} view
 */
const isSame = (text, view) => print(parse(text)) === print(view.definition);
