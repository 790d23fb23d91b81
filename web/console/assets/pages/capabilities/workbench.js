// Editing one capability: the text, the service's verdict on it, and its backtest.
//
// Invariant: a verdict is shown only beside the text that it is about.

import { Problem, send, url } from "../../api/client.js";
import { onTextWithdrawn } from "../../api/watch.js";
import { repeats, withoutRepeats } from "../../json/edit.js";
import { print } from "../../json/print.js";
import { refresh } from "../../router.js";
import { button, field, input } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { draftOf, dropDraft, keepDraft } from "../../ui/drafts.js";
import { Editor } from "../../ui/editor.js";
import { attempt, notice } from "../../ui/feedback.js";
import { counted } from "../../ui/format.js";
import { badge, row, stack } from "../../ui/layout.js";
import { backtest } from "./backtest.js";

/**
 * Work names the revision that it began from, so that it cannot undo a later one unseen.
 * @typedef {{ domain: string, text: string, revision?: number }} Content
 */

/**
 * @typedef {object} Job
 * @property {string} subject What its draft is kept under.
 * @property {string} title
 * @property {string} address
 * @property {Content} saved What there is without a draft.
 * @property {string | null} [topicId] The topic of gaps that the text is meant to close.
 * @property {string} [revises] The capability's ID, unless the text is for a new one.
 */

/** Where the editor's text stands in a request: alone, or as the only one of a manifest. */
const DEFINITION = /^(\/manifest)?\/(capability|capabilities\/0)(?=\/|$)/;
const EDITED = "edited";

/** @type {Workbench | undefined} The one that was drawn last. */
let latest;

onTextWithdrawn(() => latest?.withdrawVerdict());
addEventListener("hashchange", () => latest?.withdrawVerdict());

/** @param {string} subject */
export const unsavedContent = (subject) => /** @type {Content | undefined} */ (draftOf(subject));

/**
 * @param {{ id: string, name: string }} capability
 * @param {Content} saved
 * @returns {Job}
 */
export function revisionJob({ id, name }, saved) {
  return { subject: id, title: `Edits to ${name}`, address: url`#/capabilities/${id}/definition`, saved, revises: id };
}

/**
 * Moves unsaved edits past a revision that left the definition as it was, so that saving them is no conflict.
 * @param {{ id: string, name: string, revision: number }} before
 * @param {number} revision
 */
export function carryEditsTo(before, revision) {
  const content = unsavedContent(before.id);
  if (content?.revision !== before.revision) return;
  const { subject, title, address } = revisionJob(before, content);
  keepDraft({ subject, title, address, value: { ...content, revision } });
}

export class Workbench {
  /** Where the outcome of each button is shown. */
  outlet = h("div");
  #status = h("span", { role: "status" });
  /** Aborted once the text or the page has changed. */
  #relevance = new AbortController();

  /**
   * @param {Job} job
   * @param {(workbench: Workbench) => import("../../ui/dom.js").Child} finishingButtons
   */
  constructor(job, finishingButtons) {
    const content = unsavedContent(job.subject) ?? job.saved;
    this.job = job;
    this.revision = content.revision;
    this.domain = input({ id: "domain", value: content.domain });
    this.editor = new Editor("Definition", content.text);
    const tools = row(
      button("Tidy", () => this.editor.tidy()),
      button("Validate", () => this.submit(() => this.#validate())),
      button("Backtest", () => this.submit(() => this.#backtest())),
      button("Discard", () => this.askToDiscard()),
      finishingButtons(this),
    );
    const toolbar = h("div", { class: "toolbar" }, row(field("Domain", this.domain), this.#status), tools);
    this.element = stack(toolbar, this.outlet, this.editor.element);
    this.element.addEventListener("input", () => {
      this.withdrawVerdict(EDITED);
      this.#keep();
    });
    this.#keep();
    latest = this;
  }

  /** @returns {Content} */
  get content() {
    return { domain: this.domain.value, text: this.editor.text, revision: this.revision };
  }

  /** The body of a create or a revise. The text goes in as typed, so that its numbers keep their digits. */
  body() {
    return `{"domain":${JSON.stringify(this.domain.value)},"capability":${this.editor.text}}`;
  }

  /**
   * Goes on from what has just been stored. Whatever was typed meanwhile is still a draft.
   * @param {Job} job
   */
  continueAs(job) {
    dropDraft(this.job.subject);
    this.job = job;
    this.revision = job.saved.revision;
    this.#keep();
  }

  askToDiscard() {
    if (!unsavedContent(this.job.subject)) return;
    const question = { title: "Discard your edits?", action: "Discard", isDangerous: true };
    ask(question, h("p", {}, "They have not been saved, and cannot be brought back."), () => this.discard());
  }

  discard() {
    dropDraft(this.job.subject);
    return refresh();
  }

  /** @param {string} [reason] */
  withdrawVerdict(reason) {
    fill(this.outlet);
    this.#relevance.abort(reason);
    this.#relevance = new AbortController();
  }

  /**
   * Sends the text somewhere, if it is JSON, and marks the faults that come back at their places.
   * @param {() => Promise<unknown>} work
   */
  submit(work) {
    this.withdrawVerdict();
    return attempt(this.outlet, async () => {
      this.domain.ariaInvalid = null;
      const value = this.editor.read();
      if (!value) return;
      const repeated = repeats(value).length;
      try {
        if (repeated === 0) return await work();
        // The service cannot read past a repeated key, so it is asked about the rest alone.
        await this.#check(print(withoutRepeats(value)));
        this.#showFaults([], repeated);
      } catch (error) {
        if (!(error instanceof Problem && error.faults.length > 0)) throw error;
        this.#showFaults(error.faults, repeated);
      }
    });
  }

  #keep() {
    const { subject, title, address, saved, revises } = this.job;
    const isChanged = this.editor.text !== saved.text || this.domain.value !== saved.domain;
    if (isChanged) keepDraft({ subject, title, address, value: this.content });
    else dropDraft(subject);
    fill(this.#status, (isChanged || !revises) && badge("warn", revises ? "Unsaved edits" : "Not published"));
  }

  #manifest(text = this.editor.text) {
    return `{"domain":${JSON.stringify(this.domain.value)},"capabilities":[${text}]}`;
  }

  /**
   * @param {import("../../api/shapes.js").Fault[]} faults
   * @param {number} repeated How many the editor has found itself.
   */
  #showFaults(faults, repeated) {
    const inText = faults.filter(({ pointer }) => DEFINITION.test(pointer));
    const elsewhere = faults.filter((fault) => !inText.includes(fault));
    const sentences = elsewhere.map(({ pointer, message }) =>
      h("p", {}, `The ${pointer.split("/").at(-1) || "request"} ${message}.`),
    );
    const title = `${counted(faults.length + repeated, "fault")} to mend. Nothing was saved.`;
    fill(this.outlet, notice("bad", title, sentences));
    this.domain.ariaInvalid = String(elsewhere.some(({ pointer }) => pointer.endsWith("/domain")));
    this.editor.mark(inText.map(({ pointer, message }) => ({ pointer: pointer.replace(DEFINITION, ""), message })));
  }

  /**
   * Asks what publishing or saving the text would be told.
   * @param {string} text
   * @returns {Promise<{ capabilities: { exclusion_terms: string[] }[] }>}
   */
  #check(text) {
    const intent = this.job.revises ? url`as_revision_of=${this.job.revises}` : "as_new=true";
    return send("POST", `/v1/capabilities/validate?${intent}`, { body: this.#manifest(text) });
  }

  #backtest() {
    const { signal } = this.#relevance;
    const explain = () =>
      signal.reason === EDITED && fill(this.outlet, notice("info", "The draft has changed since its backtest"));
    signal.addEventListener("abort", explain);
    return backtest(this.#manifest(), this.outlet, signal, this.job.topicId).catch((error) => {
      signal.removeEventListener("abort", explain);
      throw error;
    });
  }

  async #validate() {
    const { signal } = this.#relevance;
    const [{ exclusion_terms: terms }] = (await this.#check(this.editor.text)).capabilities;
    const remark = terms.length > 0 ? `Exclusion terms: ${terms.join(", ")}.` : "It has no exclusion terms.";
    if (!signal.aborted) fill(this.outlet, notice("good", "The definition is valid", h("p", {}, remark)));
  }
}
