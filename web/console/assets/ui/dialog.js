// A question that must be answered before the page can be used again.

import { button, form } from "./controls.js";
import { h } from "./dom.js";
import { attempt } from "./feedback.js";

/**
 * Asks before doing something. The dialog stays open if the work fails, and says why.
 * @param {{ title: string, action: string, isDangerous?: boolean }} question
 * @param {import("./dom.js").Child} content
 * @param {() => Promise<unknown>} work
 */
export function ask({ title, action, isDangerous }, content, work) {
  const outlet = h("div");
  const dialog = h("dialog", { "aria-label": title });
  dialog.addEventListener("close", () => dialog.remove());
  const submit = () => attempt(outlet, () => work().then(() => dialog.close()));
  const buttons = h(
    "div",
    { class: "row end" },
    button("Cancel", () => dialog.close()),
    h("button", { class: `button ${isDangerous ? "danger" : "primary"}` }, action),
  );
  dialog.append(form({ class: "stack" }, submit, h("h2", {}, title), content, outlet, buttons));
  document.body.append(dialog);
  dialog.showModal();
}
