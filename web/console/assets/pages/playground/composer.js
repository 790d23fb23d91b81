// The message box. An image can be picked, pasted or dropped.

import { form, iconButton } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";

/** @param {(text: string, image?: File) => Promise<void>} send */
export function composer(send) {
  /** @type {File | undefined} */
  let image;
  const attachment = h("div", { class: "attachment row" });
  const picker = h("input", { type: "file", accept: "image/*", hidden: true });
  picker.addEventListener("change", () => attach(picker.files?.[0]));
  const box = h("textarea", { rows: 1, "aria-label": "Message", placeholder: "Write a message" });

  /** @param {File} [file] */
  function attach(file) {
    image = file;
    picker.value = "";
    fill(
      attachment,
      file && [
        icon("image"),
        h("span", { class: "clipped" }, file.name),
        iconButton("close", "Remove the image", () => attach()),
      ],
    );
    box.focus();
  }

  /** @param {ClipboardEvent | DragEvent} event */
  function receive(event) {
    const file = ("clipboardData" in event ? event.clipboardData : event.dataTransfer)?.files[0];
    if (!file) return;
    event.preventDefault();
    attach(file);
  }

  async function submit() {
    const [text, sent] = [box.value.trim(), image];
    if (!text && !sent) return;
    box.value = "";
    attach();
    await send(text, sent);
  }

  const sendButton = h("button", { class: "button primary", "aria-label": "Send", title: "Send" }, icon("send"));
  const entry = h(
    "div",
    { class: "message-box" },
    iconButton("image", "Attach an image", () => picker.click()),
    box,
    sendButton,
  );
  const element = form({ class: "composer", onpaste: receive, ondrop: receive }, submit, attachment, entry, picker);
  element.addEventListener("dragover", (event) => event.preventDefault());
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    element.requestSubmit();
  });
  return { element, focus: () => box.focus() };
}
