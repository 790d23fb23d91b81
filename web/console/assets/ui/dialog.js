// Questions and news that must be dealt with before the page can be used again.

import { button, form } from "./controls.js";
import { h } from "./dom.js";
import { attempt } from "./feedback.js";
import { stack } from "./layout.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * Asks before doing something. The dialog stays open if the work fails, and says why.
 * @param {{ title: string, action: string, isDangerous?: boolean }} question
 * @param {Child} content
 * @param {() => Promise<unknown>} work
 */
export function ask({ title, action, isDangerous }, content, work) {
  const outlet = h("div");
  const cancel = button("Cancel", () => dialog.close());
  const proceed = h("button", { class: `button ${isDangerous ? "danger" : "primary"}` }, action);
  async function submit() {
    // Work that has begun cannot be called off, so nothing may say that it was.
    [cancel.disabled, dialog.closedBy] = [true, "none"];
    await attempt(outlet, () => work().then(() => dialog.close()));
    [cancel.disabled, dialog.closedBy] = [false, "closerequest"];
  }
  const dialog = show(title, stack(content, outlet), [cancel, proceed], submit);
  dialog.addEventListener("cancel", (event) => cancel.disabled && event.preventDefault());
  // The question was about the page that it was asked on. Work under way still needs a place to say that it failed.
  addEventListener("hashchange", () => cancel.disabled || dialog.close(), { once: true });
}

/**
 * News that cannot be given again, so only its button closes it.
 * @param {string} title
 * @param {Child} content
 */
export function tell(title, content) {
  const done = h("button", { class: "button primary" }, "Done");
  const dialog = show(title, stack(content), [done], () => dialog.close());
  dialog.closedBy = "none";
}

/**
 * Only the body scrolls, so the buttons stay in view.
 * @param {string} title
 * @param {HTMLElement} body
 * @param {HTMLElement[]} buttons
 * @param {() => unknown} submit
 * @returns {HTMLDialogElement}
 */
function show(title, body, buttons, submit) {
  const content = form({ class: "stack" }, submit, h("h2", {}, title), body, h("div", { class: "row end" }, buttons));
  const dialog = h("dialog", { "aria-label": title }, content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
