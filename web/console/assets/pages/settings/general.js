// The settings form. It sends only what was changed, so it cannot undo what someone else saved meanwhile.

import { get, Problem, send } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { steps } from "../../json/tree.js";
import { refresh } from "../../router.js";
import { button, fields, form } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { draftOf, dropDraft, keepDraft } from "../../ui/drafts.js";
import { attempt, notice, toast } from "../../ui/feedback.js";
import { badge, card, row } from "../../ui/layout.js";
import { SETTINGS } from "./fields.js";

/** @typedef {Record<string, unknown>} Values By pointer. */

const DRAFT = { subject: "settings", title: "Changes to the settings", address: "#/settings/general" };
const POINTERS = Object.values(SETTINGS).flatMap((settings) => settings.map(([pointer]) => pointer));

/**
 * @param {Record<string, never>} settings
 * @returns {Values}
 */
const flattened = (settings) =>
  Object.fromEntries(
    POINTERS.map((pointer) => [pointer, steps(pointer).reduce((outer, name) => outer[name], settings)]),
  );

export async function generalTab() {
  let saved = flattened(await get("/v1/settings"));
  const shown = { ...saved, .../** @type {Values | undefined} */ (draftOf(DRAFT.subject)) };
  /** @type {Map<string, import("./fields.js").Control>} */
  const controls = new Map();
  const cards = Object.entries(SETTINGS).map(([title, settings]) => {
    const elements = settings.map(([pointer, label, kind, hint]) => {
      const made = kind(label, hint, /** @type {never} */ (shown[pointer]));
      made.control.id = pointer;
      controls.set(pointer, made);
      return made.element;
    });
    return card({ title }, fields(elements));
  });
  const sheet = h("fieldset", { class: "stack", disabled: !may("administer") }, cards);
  if (!may("administer")) return sheet;

  const [status, outlet] = [h("span", { role: "status" }), h("div")];
  function keep() {
    const typed = [...controls].map(([pointer, { read }]) => /** @type {const} */ ([pointer, read()]));
    const changes = typed.filter(([pointer, value]) => JSON.stringify(value) !== JSON.stringify(saved[pointer]));
    const value = Object.fromEntries(changes);
    if (changes.length > 0) keepDraft({ ...DRAFT, value });
    else dropDraft(DRAFT.subject);
    fill(status, changes.length > 0 && badge("warn", "Unsaved changes"));
    return changes.length > 0 ? value : undefined;
  }
  async function save() {
    const changes = keep();
    if (!changes) return toast("Nothing has changed, so nothing was saved", "info");
    try {
      await store(changes);
    } catch (error) {
      const faults = markFaulty(controls, error);
      if (faults.length === 0) throw error;
      return fill(outlet, notice("bad", "Nothing was saved", faults));
    }
    saved = { ...saved, ...changes };
    keep();
    toast("Settings saved");
    await refresh();
  }
  keep();
  const buttons = row(status, button("Discard", askToDiscard), h("button", { class: "button primary" }, "Save"));
  const footer = h("div", { class: "stack footer" }, outlet, buttons);
  return form({ class: "stack", oninput: keep }, () => attempt(outlet, save), sheet, footer);
}

/** @param {Values} changes */
async function store(changes) {
  // The API replaces the limits together, so the one that was not changed is read afresh.
  const { limits } = await get("/v1/settings");
  /** @type {Record<string, unknown>} */
  const body = {};
  for (const [pointer, value] of Object.entries(changes)) {
    const [name, limit] = steps(pointer);
    body[name] = limit ? Object.assign(limits, { [limit]: value }) : value;
  }
  await send("PUT", "/v1/settings", { body });
}

/**
 * Goes to the first field that was refused, and gives a sentence for each fault in the form's own words.
 * @param {Map<string, import("./fields.js").Control>} controls
 * @param {unknown} error
 */
function markFaulty(controls, error) {
  const faults = error instanceof Problem ? error.faults : [];
  const sentences = [];
  for (const [pointer, { control }] of controls) {
    const own = faults.filter((fault) => fault.pointer.startsWith(pointer));
    control.ariaInvalid = String(own.length > 0);
    if (own.length > 0 && sentences.length === 0) {
      control.focus();
      // The focus alone may leave it behind the footer.
      control.scrollIntoView({ block: "center" });
    }
    for (const fault of own) {
      const [item] = steps(fault.pointer.slice(pointer.length));
      const place = item ? `, entry ${Number(item) + 1},` : "";
      sentences.push(h("p", {}, `${control.ariaLabel}${place} ${fault.message}.`));
    }
  }
  return sentences;
}

function askToDiscard() {
  if (!draftOf(DRAFT.subject)) return;
  const question = { title: "Discard your changes?", action: "Discard", isDangerous: true };
  ask(question, h("p", {}, "They have not been saved."), async () => {
    dropDraft(DRAFT.subject);
    await refresh();
  });
}
