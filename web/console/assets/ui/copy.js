// Text that is there to be taken elsewhere.

import { button } from "./controls.js";
import { h } from "./dom.js";
import { toast } from "./feedback.js";

/**
 * @param {string} label
 * @param {string} text
 */
export function copyable(label, text) {
  const block = h("pre", { role: "group", "aria-label": label, tabindex: 0 }, text);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      toast("Copied");
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(block);
      toast("The browser would not copy it, so it is selected", "info");
    }
  }
  const copier = button("Copy", copy, "small");
  copier.ariaLabel = `Copy ${label.toLowerCase()}`;
  return h("div", { class: "copyable" }, block, copier);
}

/**
 * @param {string} name
 * @param {Blob} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
