// Calls a capability's endpoint once, to see whether its reply fits the output schema.

import { Problem, send, url } from "../../api/client.js";
import { print } from "../../json/print.js";
import { member } from "../../json/tree.js";
import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { Editor } from "../../ui/editor.js";
import { attempt, notice } from "../../ui/feedback.js";
import { duration } from "../../ui/format.js";
import { card } from "../../ui/layout.js";
import { unlessStale } from "./stale.js";

/** @param {import("../../api/capabilities.js").Revision} view */
export function contractTestTab(view) {
  const example = member(member(member(view.definition, "examples"), "0"), "arguments");
  const editor = new Editor("Arguments", example ? print(example) : "{}");
  const outlet = h("div");
  async function test() {
    if (!editor.checkSyntax()) return;
    try {
      const options = { revision: view.revision, body: `{"arguments":${editor.text}}` };
      const { empty, duration_ms: ms } = await send("POST", url`/v1/capabilities/${view.id}/test`, options);
      const result = empty ? "an empty result" : "a result that fits the output schema";
      fill(outlet, notice("good", "Passed", h("p", {}, `The endpoint gave ${result} in ${duration(ms)}.`)));
    } catch (error) {
      if (!(error instanceof Problem && error.code === "arguments_invalid")) throw error;
      editor.mark(
        error.faults.map(({ pointer, message }) => ({ pointer: pointer.replace("/arguments", ""), message })),
      );
    }
  }
  const actions = button("Run test", () => attempt(outlet, () => unlessStale(view, outlet, test)), "primary");
  const lead = `Calls the real endpoint as revision ${view.revision} and checks the reply, which is neither shown nor kept.`;
  return card({ title: "Test with these arguments", lead, actions }, editor.element, outlet);
}
