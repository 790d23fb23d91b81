// A new capability, from a blank form or in answer to a topic of gaps.

import { send, url } from "../../api/client.js";
import { treeOf } from "../../json/edit.js";
import { print } from "../../json/print.js";
import { go } from "../../router.js";
import { button } from "../../ui/controls.js";
import { toast } from "../../ui/feedback.js";
import { page } from "../../ui/layout.js";
import { topicBriefing } from "../gaps/topics.js";
import { revisionJob, Workbench } from "./workbench.js";

/** @param {URLSearchParams} query */
export async function draftPage(query) {
  const topicId = query.get("topic");
  const briefing = topicId && (await topicBriefing(topicId));
  const address = topicId ? url`#/capabilities/new?topic=${topicId}` : "#/capabilities/new";
  const saved = { domain: "general", text: print(treeOf(blank())) };
  const title = topicId ? `A new capability for topic …${topicId.slice(-6)}` : "A new capability";
  const workbench = new Workbench({ subject: address, title, address, saved, topicId }, publishButton);
  const lead = "Describe one read-only endpoint. A backtest shows which recent messages it would take.";
  /** @type {[string, string]} */
  const back = topicId ? ["#/gaps", "Gaps"] : ["#/capabilities", "Capabilities"];
  return page({ title: "New capability", back, lead }, briefing, workbench.element);
}

/**
 * Invariant: nothing of a topic goes in. Revisions are permanent, and users' words must stay erasable.
 * Nor does a credential, which would be some other service's.
 */
function blank() {
  const object = (/** @type {object} */ properties) => ({ type: "object", additionalProperties: false, properties });
  return {
    name: "",
    description: "",
    when_to_use: "",
    method: "POST",
    url: "https://",
    auth: { type: "bearer", credential_ref: "" },
    input_schema: object({}),
    output_schema: object({ result: { type: "string", maxLength: 200 } }),
    examples: [],
    side_effect: "read",
    requires_approval: false,
    timeout_ms: 5000,
    retry_count: 1,
  };
}

/** @param {Workbench} workbench */
export function publishButton(workbench) {
  async function publish() {
    const sent = workbench.content;
    const view = await send("POST", "/v1/capabilities", { body: workbench.body() });
    workbench.continueAs(revisionJob(view, { ...sent, revision: view.revision }));
    toast(`Published ${view.name}`);
    go(url`#/capabilities/${view.id}`);
  }
  return button("Publish", () => workbench.submit(publish), "primary");
}
