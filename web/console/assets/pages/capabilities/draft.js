// A new capability, from a blank form or in answer to a topic of gaps.

import { send, url } from "../../api/client.js";
import { print } from "../../json/print.js";
import { parse } from "../../json/tree.js";
import { go } from "../../router.js";
import { button } from "../../ui/controls.js";
import { toast } from "../../ui/feedback.js";
import { page } from "../../ui/layout.js";
import { listCredentials } from "../credentials.js";
import { topicBriefing } from "../gaps/topics.js";
import { resume, Workbench } from "./workbench.js";

/** @param {URLSearchParams} query */
export async function draftPage(query) {
  const topicId = query.get("topic");
  const [credentials, briefing] = await Promise.all([listCredentials(), topicId && topicBriefing(topicId)]);
  const subject = `draft ${topicId}`;
  const content = { domain: "general", text: print(parse(JSON.stringify(blank(credentials[0])))) };
  const workbench = resume(subject) ?? new Workbench(subject, content, finishingButtons);
  workbench.topicId = topicId;
  const lead = "Describe one read-only endpoint. A backtest shows which recent messages it would take.";
  /** @type {[string, string]} */
  const back = topicId ? ["#/gaps", "Gaps"] : ["#/capabilities", "Capabilities"];
  return page({ title: "New capability", back, lead }, briefing, workbench.element);
}

/**
 * Invariant: nothing of a topic goes in. Revisions are permanent, and users' words must stay erasable.
 * @param {import("../../api/shapes.js").Credential} [credential]
 */
function blank(credential) {
  const object = (/** @type {object} */ properties) => ({ type: "object", additionalProperties: false, properties });
  const header = credential?.auth_type === "api_key" ? "X-API-Key" : undefined;
  return {
    name: "",
    description: "",
    when_to_use: "",
    method: "POST",
    url: "https://",
    auth: { type: credential?.auth_type ?? "bearer", header, credential_ref: credential?.credential_ref ?? "" },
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
function finishingButtons(workbench) {
  async function publish() {
    const view = await send("POST", "/v1/capabilities", { body: workbench.body() });
    workbench.forget();
    toast(`Published ${view.name}`);
    go(url`#/capabilities/${view.id}`);
  }
  return [button("Discard", () => workbench.discard()), button("Publish", () => workbench.submit(publish), "primary")];
}
