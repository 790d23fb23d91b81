// The message box. An image can be picked, pasted or dropped.

import { MAX_MESSAGE_CHARACTERS } from "../../conversation/conversation.js";
import { MAX_FILE_MEGABYTES, preparePhoto } from "../../conversation/photo.js";
import { form, iconButton } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";

/**
 * @typedef {object} Chat
 * @property {() => boolean} isBusy
 * @property {(text: string) => void} onType
 * @property {(text: string, photo?: import("../../conversation/photo.js").Photo) => void} send
 */

/**
 * @param {string} typed
 * @param {Chat} chat
 */
export function composer(typed, { isBusy, onType, send }) {
  /** @type {File | undefined} */
  let image;
  const attachment = h("div", { class: "attachment row" });
  const picker = h("input", { type: "file", accept: "image/*", hidden: true });
  picker.addEventListener("change", () => attach(picker.files?.[0]));
  const box = h(
    "textarea",
    { rows: 1, "aria-label": "Message", placeholder: "Write a message", maxlength: MAX_MESSAGE_CHARACTERS },
    typed,
  );
  box.addEventListener("input", () => onType(box.value));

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

  /** What cannot be sent yet stays in the box. */
  async function submit() {
    const photo = image && (await preparePhoto(image).catch(() => undefined));
    if (image && !photo) {
      const advice = `That file is no image that the browser can open, or is over ${MAX_FILE_MEGABYTES} MB.`;
      attach();
      return fill(attachment, icon("bad"), h("span", { role: "alert" }, advice));
    }
    const text = box.value.trim();
    if (isBusy() || (!text && !photo)) return;
    box.value = "";
    onType("");
    attach();
    send(text, photo);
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
