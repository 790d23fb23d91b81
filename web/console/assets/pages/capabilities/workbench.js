// Editing one capability: the text, the service's verdict on it, and its backtest.

import { Problem, send } from "../../api/client.js";
import { refresh } from "../../router.js";
import { button, field, input } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { Editor } from "../../ui/editor.js";
import { attempt, notice } from "../../ui/feedback.js";
import { counted } from "../../ui/format.js";
import { row, stack } from "../../ui/layout.js";
import { backtest } from "./backtest.js";

/** @typedef {{ domain: string, text: string }} Content */

/** Where the editor's text stands in a request: alone, or as the only one of a manifest. */
const DEFINITION = /^(\/manifest)?\/(capability|capabilities\/0)(?=\/|$)/;

/**
 * Unsaved work, by what it is for, so that it survives a visit to another page.
 * @type {Map<string, Workbench>}
 */
const unsaved = new Map();

addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

/** @param {string} subject */
export const resume = (subject) => unsaved.get(subject);

export class Workbench {
  /** Where the outcome of each button is shown. */
  outlet = h("div");
  /** @type {string | null} The topic of gaps that the text is meant to close. */
  topicId = null;

  /**
   * @param {string} subject
   * @param {Content} content
   * @param {(workbench: Workbench) => import("../../ui/dom.js").Child} finishingButtons
   */
  constructor(subject, content, finishingButtons) {
    this.subject = subject;
    this.domain = input({ value: content.domain });
    this.editor = new Editor("Definition", content.text);
    const tools = row(
      button("Tidy", () => this.editor.tidy()),
      button("Validate", () => this.submit(() => this.#validate())),
      button("Backtest", () => this.submit(() => backtest(this.#manifest(), this.outlet, this.element, this.topicId))),
      finishingButtons(this),
    );
    this.element = stack(
      h("div", { class: "toolbar" }, field("Domain", this.domain), tools),
      this.outlet,
      this.editor.element,
    );
    this.element.addEventListener("input", () => {
      const isChanged = this.editor.text !== content.text || this.domain.value !== content.domain;
      if (isChanged) unsaved.set(subject, this);
      else this.forget();
    });
  }

  /** The body of a create or a revise. The text goes in as typed, so that its numbers keep their digits. */
  body() {
    return `{"domain":${JSON.stringify(this.domain.value)},"capability":${this.editor.text}}`;
  }

  /** Gives up the text, and shows the page as it is without it. */
  discard() {
    this.forget();
    return refresh();
  }

  forget() {
    unsaved.delete(this.subject);
  }

  /**
   * Sends the text somewhere, if it is JSON, and marks the faults that come back at their places.
   * @param {() => Promise<unknown>} work
   */
  submit(work) {
    return attempt(this.outlet, async () => {
      this.domain.ariaInvalid = null;
      if (!this.editor.checkSyntax()) return;
      await work().catch((error) => {
        if (!(error instanceof Problem && error.faults.length > 0)) throw error;
        this.#showFaults(error.faults);
      });
    });
  }

  #manifest() {
    return `{"domain":${JSON.stringify(this.domain.value)},"capabilities":[${this.editor.text}]}`;
  }

  /** @param {import("../../api/shapes.js").Fault[]} faults */
  #showFaults(faults) {
    const inText = faults.filter(({ pointer }) => DEFINITION.test(pointer));
    const elsewhere = faults.filter((fault) => !inText.includes(fault));
    const sentences = elsewhere.map(({ pointer, message }) =>
      h("p", {}, `The ${pointer.split("/").at(-1) || "request"} ${message}.`),
    );
    fill(this.outlet, notice("bad", `${counted(faults.length, "fault")} to mend. Nothing was saved.`, sentences));
    this.domain.ariaInvalid = String(elsewhere.some(({ pointer }) => pointer.endsWith("/domain")));
    this.editor.mark(inText.map(({ pointer, message }) => ({ pointer: pointer.replace(DEFINITION, ""), message })));
  }

  async #validate() {
    /** @type {{ warnings: string[], capabilities: { exclusion_terms: string[] }[] }} */
    const { warnings, capabilities } = await send("POST", "/v1/capabilities/validate", { body: this.#manifest() });
    const terms = capabilities[0].exclusion_terms;
    const remarks = [
      ...warnings,
      terms.length > 0 ? `Exclusion terms: ${terms.join(", ")}.` : "It has no exclusion terms.",
    ];
    const paragraphs = remarks.map((remark) => h("p", {}, remark));
    fill(this.outlet, notice(warnings.length > 0 ? "warn" : "good", "The definition is valid", paragraphs));
  }
}
