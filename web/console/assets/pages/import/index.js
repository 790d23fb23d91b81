// From an OpenAPI file or an MCP server to published capabilities, with no JSON to write.
//
// Invariant: a step is withdrawn as soon as an earlier one changes, so what is published is what was shown.

import { listCapabilities, listCredentials } from "../../api/capabilities.js";
import { request } from "../../api/client.js";
import { member, parse } from "../../json/tree.js";
import { refresh } from "../../router.js";
import { button, form } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { attempt, notice } from "../../ui/feedback.js";
import { page, row, stack, switcher } from "../../ui/layout.js";
import { TestUser } from "../capabilities/trial.js";
import { bindingsStep } from "./bindings.js";
import { credentialStep } from "./credential.js";
import { inFormWords } from "./notes.js";
import { operationsStep } from "./operations.js";
import { Plan } from "./plan.js";
import { reviewStep } from "./review.js";
import { fileSource, serverSource } from "./source.js";

/** @typedef {import("./plan.js").Kind} Kind */

/** @type {Map<Kind, Import>} Kept, so that a file and a test's values outlive a visit to another page. */
const underWay = new Map();

/** @param {Kind} kind */
export async function importPage(kind) {
  const current = underWay.get(kind) ?? new Import(kind);
  underWay.set(kind, current);
  const sources = switcher("tabs", "Source", [
    ["#/capabilities/import/openapi", "OpenAPI file", kind === "openapi"],
    ["#/capabilities/import/mcp", "MCP server", kind === "mcp"],
  ]);
  const lead = "Nothing is live until you publish it, in the last step.";
  const actions = button("Start over", () => current.askToStartOver());
  return page(
    { title: "Import capabilities", back: ["#/capabilities", "Capabilities"], lead, actions },
    sources,
    current.element,
  );
}

class Import {
  #choices = h("div");
  #review = h("div");
  /** Counts the changes, so that a reply to an earlier state is dropped. */
  #version = 0;

  /** @param {Kind} kind */
  constructor(kind) {
    this.kind = kind;
    this.plan = new Plan(kind);
    const onChange = () => {
      fill(this.#choices);
      this.#changed();
    };
    this.source = (kind === "mcp" ? serverSource : fileSource)(this.plan, onChange);
    const outlet = h("div");
    const lister = h("button", { class: "button primary" }, kind === "mcp" ? "List its tools" : "List its operations");
    this.source.element.append(outlet, row(lister));
    const first = form({}, () => attempt(outlet, () => this.#list()), this.source.element);
    this.element = stack(first, this.#choices, this.#review);
  }

  askToStartOver() {
    const question = { title: "Start over?", action: "Start over", isDangerous: true };
    ask(question, h("p", {}, "Everything that you chose and typed here is dropped."), async () => {
      this.#end();
      await refresh();
    });
  }

  #end() {
    this.plan.drop();
    underWay.delete(this.kind);
  }

  #changed() {
    this.#version++;
    this.plan.keep();
    fill(this.#review);
  }

  /** @param {object} [choices] */
  async #ask(choices) {
    const [version, body] = [this.#version, { ...(await this.source.body()), choices }];
    const reply = await request("POST", `/v1/imports/${this.kind}`, { body }).catch((error) => {
      throw Object.assign(error, { message: inFormWords(error.message) });
    });
    const text = await reply.text();
    return version === this.#version ? text : undefined;
  }

  async #list() {
    const [text, credentials, views] = await Promise.all([this.#ask(), listCredentials(), listCapabilities()]);
    if (!text) return;
    const { candidates, suggested_auth: suggested } = JSON.parse(text);
    if (candidates.length === 0) return fill(this.#choices, notice("warn", "It offers nothing that could be read"));
    this.plan.followUrl(candidates);
    this.plan.auth ??= suggested ?? { type: "bearer" };
    const onChange = () => this.#changed();
    const user = new TestUser();
    const outlet = h("div");
    const rest = form(
      { class: "stack" },
      () => attempt(outlet, () => this.#convert(candidates, user, outlet)),
      credentialStep(this.plan, { credentials, views }, onChange),
      bindingsStep(this.plan, candidates, onChange),
      outlet,
      row(h("button", { class: "button primary" }, "Review and test")),
    );
    fill(this.#review);
    fill(this.#choices, stack(operationsStep(this.plan, candidates, onChange), rest));
  }

  /**
   * @param {import("../../api/shapes.js").Candidate[]} candidates
   * @param {TestUser} user
   * @param {HTMLElement} outlet
   */
  async #convert(candidates, user, outlet) {
    const choices = this.plan.choices(candidates);
    if (choices.operations.length === 0) return fill(outlet, notice("warn", "Choose something to import first"));
    const text = await this.#ask(choices);
    if (!text) return;
    const converted = { manifest: member(parse(text), "manifest"), notes: JSON.parse(text).notes };
    fill(
      this.#review,
      reviewStep(this.plan, converted, user, () => this.#end()),
    );
    this.#review.scrollIntoView();
  }
}
