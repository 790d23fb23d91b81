// Calls a capability's endpoint once, to see whether its reply fits the output schema.

import { Problem, send, url } from "../../api/client.js";
import { print } from "../../json/print.js";
import { member, parse } from "../../json/tree.js";
import { go } from "../../router.js";
import { button, fields } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { keepDraft } from "../../ui/drafts.js";
import { Editor } from "../../ui/editor.js";
import { attempt, notice } from "../../ui/feedback.js";
import { card } from "../../ui/layout.js";
import { jobFor } from "./definition.js";
import { unlessStale } from "./stale.js";
import { failureNotice, passNotice, TestUser } from "./trial.js";
import { unsavedContent } from "./workbench.js";

/** @typedef {import("../../api/capabilities.js").Revision} Revision */
/** @typedef {import("../../json/tree.js").Value} Value */

const IN_ARGUMENTS = /^(\/test)?\/arguments/;

/** @type {Map<string, { editor: Editor, user: TestUser }>} By capability, to outlive a visit to its editor. */
const typed = new Map();

/** @param {Revision} view */
export function contractTestTab(view) {
  const example = member(member(member(view.definition, "examples"), "0"), "arguments");
  const fresh = () => ({ editor: new Editor("Arguments", example ? print(example) : "{}"), user: new TestUser() });
  const { editor, user } = typed.get(view.id) ?? fresh();
  const { subject, definition, isDraft } = whatIsTested(view);
  const outlet = h("div");

  async function test() {
    if (!definition || !editor.read()) return;
    const body = user.body(editor.text);
    try {
      const passed = isDraft
        ? await send("POST", "/v1/contract-tests", { body: `{"capability":${print(definition)},"test":${body}}` })
        : await send("POST", url`/v1/capabilities/${view.id}/test`, { revision: view.revision, body });
      fill(outlet, passNotice(subject, passed));
    } catch (error) {
      if (!(error instanceof Problem) || error.currentRevision) throw error;
      const faults = error.faults.filter(({ pointer }) => IN_ARGUMENTS.test(pointer));
      editor.mark(faults.map(({ pointer, message }) => ({ pointer: pointer.replace(IN_ARGUMENTS, ""), message })));
      fill(
        outlet,
        failureNotice(error, definition, (mended) => edit(view, mended)),
      );
    }
  }

  const run = button("Run test", () => attempt(outlet, () => unlessStale(view, outlet, test)), "primary");
  const lead = "Calls the real endpoint and checks the reply, which is neither shown nor kept.";
  const advice = definition ? `The live revision is still ${view.revision}.` : "Mend their JSON first.";
  const element = card(
    { title: "Test with these arguments", lead, actions: definition && run },
    isDraft && notice("warn", "Your unsaved edits are what is tested", h("p", {}, advice)),
    fields(user.fieldsFor([view.capability, definition ? (JSON.parse(print(definition)) ?? {}) : {}])),
    editor.element,
    outlet,
  );
  element.addEventListener("input", () => {
    typed.set(view.id, { editor, user });
    fill(outlet);
  });
  return element;
}

/** @param {Revision} view */
function whatIsTested(view) {
  const draft = unsavedContent(view.id);
  if (!draft) return { subject: `Revision ${view.revision}`, definition: view.definition, isDraft: false };
  try {
    return { subject: "Your unsaved edits", definition: parse(draft.text), isDraft: true };
  } catch {
    return { subject: "", definition: undefined, isDraft: true };
  }
}

/**
 * @param {Revision} view
 * @param {Value} definition
 */
function edit(view, definition) {
  const { subject, title, address, saved } = jobFor(view);
  keepDraft({ subject, title, address, value: { ...(unsavedContent(subject) ?? saved), text: print(definition) } });
  go(address);
}
