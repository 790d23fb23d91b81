// The last step: each capability's words and its test, and then publishing them all.

import { Problem, send, url } from "../../api/client.js";
import { patched } from "../../json/edit.js";
import { print } from "../../json/print.js";
import { member, nearest, parse } from "../../json/tree.js";
import { go } from "../../router.js";
import { button, field, fields, input } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { notice, toast } from "../../ui/feedback.js";
import { counted } from "../../ui/format.js";
import { badge, card, code, muted, row, stack } from "../../ui/layout.js";
import { failureNotice, passNotice } from "../capabilities/trial.js";
import { argumentFields, argumentsText } from "./arguments.js";
import { noteList } from "./notes.js";

/** @typedef {import("../../json/tree.js").Value} Value */
/** @typedef {import("./plan.js").Plan} Plan */
/** @typedef {import("../capabilities/trial.js").TestUser} TestUser */

const TITLE = "5. Test and publish";

const capabilities = (/** @type {number} */ count) => counted(count, "capability", "capabilities");

const outputSchemaOf = (/** @type {Value} */ definition) => nearest(definition, "/output_schema");

/**
 * @param {Plan} plan
 * @param {{ manifest?: Value, notes: import("../../api/shapes.js").Note[] }} converted
 * @param {TestUser} user
 * @param {() => void} onPublished
 */
export function reviewStep(plan, { manifest, notes }, user, onPublished) {
  const entries = member(manifest, "capabilities")?.children.map((each) => new Entry(each, plan, user)) ?? [];
  if (entries.length === 0) return card({ title: TITLE }, notice("bad", "Nothing could be converted"), noteList(notes));
  const domain = member(manifest, "domain")?.token ?? "";

  async function publish() {
    const body = `{"domain":${domain},"capabilities":[${entries.map((entry) => print(entry.definition))}]}`;
    await send("POST", "/v1/capabilities/import", { body }).catch((error) => {
      throw error instanceof Problem ? withNames(error, entries) : error;
    });
    onPublished();
    toast(`Published ${capabilities(entries.length)}`);
    go(url`#/capabilities?search=${JSON.parse(domain)}`);
  }
  function askToPublish() {
    const unproved = entries.filter((entry) => !entry.isProved).map((entry) => entry.name);
    const content = [
      h("p", {}, "Your users can reach them at once."),
      unproved.length > 0 && notice("warn", "No test has proved these", h("p", {}, unproved.join(", "))),
    ];
    ask({ title: `Publish ${capabilities(entries.length)}?`, action: "Publish" }, content, publish);
  }
  entries[0].open();
  return card(
    { title: TITLE, lead: "A test calls the real endpoint once. Its reply is neither shown nor kept." },
    noteList(notes),
    fields(user.fieldsFor(entries.map((entry) => entry.plain))),
    h(
      "ol",
      { class: "card entries" },
      entries.map((entry) => h("li", {}, entry.element)),
    ),
    row(button(`Publish ${capabilities(entries.length)}`, askToPublish, "primary")),
  );
}

/**
 * Says which capability each fault is in, since nobody has seen the manifest.
 * @param {Problem} problem
 * @param {Entry[]} entries
 */
function withNames(problem, entries) {
  for (const fault of problem.faults) {
    fault.pointer = fault.pointer.replace(/^\/capabilities\/(\d+)/, (_, index) => entries[index].name);
  }
  return problem;
}

class Entry {
  isProved = false;
  #title = h("span", { class: "name" });
  #status = h("span", {}, badge("plain", "Not tested"));
  #body = h("div", { class: "body" });
  #outlet = h("div");

  /**
   * @param {Value} converted
   * @param {Plan} plan
   * @param {TestUser} user
   */
  constructor(converted, plan, user) {
    this.converted = converted;
    this.plan = plan;
    this.user = user;
    /** @type {import("../../api/shapes.js").Definition} */
    this.plain = JSON.parse(print(converted));
    const target = this.plain.mcp_tool ?? `${this.plain.method} ${this.plain.url}`;
    fill(this.#title, this.name);
    const words = row(this.#title, muted(code(target)));
    const summary = h("summary", { class: "entry-summary" }, words, this.#status);
    this.element = h("details", { ontoggle: () => this.#draw() }, summary, this.#body);
  }

  get name() {
    return this.#edits.wording?.name ?? this.plain.name;
  }

  /** As it was converted, with the edits that have been made since. */
  get definition() {
    const { wording: { example = "", ...words } = {}, values = {}, outputSchema } = this.#edits;
    const changes = example.trim() ? { ...words, examples: [{ message: example, arguments: {} }] } : words;
    const patch = Object.entries(changes).map(([name, value]) => ({ op: "add", path: `/${name}`, value }));
    const definition = patched(this.converted, patch);
    const schema = outputSchemaOf(definition);
    if (outputSchema?.from === print(schema)) Object.assign(schema, parse(outputSchema.to));
    if (!example.trim()) return definition;
    // An example's arguments are the values that its question mentions.
    const mentioned = Object.entries(values).filter(([, value]) => example.toLowerCase().includes(value.toLowerCase()));
    nearest(definition, "/examples/0/arguments").children = parse(argumentsText(this.plain, mentioned)).children;
    return definition;
  }

  get #edits() {
    return this.plan.edits[this.plain.name] ?? {};
  }

  open() {
    this.element.open = true;
    this.#draw();
  }

  /** An entry is drawn when it is first opened, since there may be hundreds. */
  #draw() {
    if (this.#body.hasChildNodes()) return;
    const elements = argumentFields(this.plain, this.#edits.values ?? {}, (name, value) =>
      this.#edit({ values: { ...this.#edits.values, [name]: value } }),
    );
    const words = fields(
      this.#wordField("name", "Name", input({})),
      this.#wordField(
        "example",
        "An example question",
        h("textarea", { rows: 1, placeholder: "As a user would ask it, with the values that you test with" }),
      ),
      this.#wordField("description", "Description", h("textarea", { rows: 2 })),
      this.#wordField("when_to_use", "When to use it", h("textarea", { rows: 2 })),
    );
    const inputs = elements.length > 0 && [h("strong", {}, "Values to test with"), fields(elements)];
    fill(this.#body, stack(words, inputs, row(button("Test", () => this.#test())), this.#outlet));
  }

  /**
   * @param {"name" | "example" | "description" | "when_to_use"} name
   * @param {string} label
   * @param {HTMLInputElement | HTMLTextAreaElement} box
   */
  #wordField(name, label, box) {
    box.value = this.#edits.wording?.[name] ?? (name === "example" ? "" : this.plain[name]);
    box.addEventListener("input", () => this.#edit({ wording: { ...this.#edits.wording, [name]: box.value } }));
    return field(label, box);
  }

  /** @param {import("./plan.js").Edits} changes */
  #edit(changes) {
    this.plan.edits[this.plain.name] = { ...this.#edits, ...changes };
    this.plan.keep();
    fill(this.#title, this.name);
  }

  async #test() {
    const { definition } = this;
    const test = this.user.body(argumentsText(this.plain, Object.entries(this.#edits.values ?? {})));
    const body = `{"capability":${print(definition)},"test":${test}}`;
    fill(this.#outlet);
    try {
      const passed = await send("POST", "/v1/contract-tests", { body });
      this.#show(passed.proved ? "good" : "warn", passed.proved ? "Proved" : "Not proved", passNotice("It", passed));
    } catch (error) {
      const adopt = (/** @type {Value} */ mended) => {
        const [from, to] = [this.converted, mended].map((each) => print(outputSchemaOf(each)));
        this.#edit({ outputSchema: { from, to } });
        this.#show("plain", "Not tested", notice("info", "The schema has been changed, so test it again"));
      };
      this.#show("bad", "Failed", failureNotice(error, definition, adopt));
    }
  }

  /**
   * @param {import("../../ui/layout.js").Tone} tone
   * @param {string} status
   * @param {HTMLElement} explanation
   */
  #show(tone, status, explanation) {
    this.isProved = tone === "good";
    fill(this.#status, badge(tone, status));
    fill(this.#outlet, explanation);
  }
}
