// The message box. A photo can be picked, pasted or dropped.

import { MAX_MESSAGE_CHARACTERS } from "../conversation/conversation.js";
import { MAX_FILE_MEGABYTES, preparePhoto } from "../conversation/photo.js";
import { Problem } from "../conversation/problem.js";
import { icon, iconButton } from "./controls.js";
import { fill, h } from "./dom.js";

/** @import { Conversation } from "../conversation/conversation.js" */
/** @import { Photo } from "../conversation/photo.js" */
/** @import { Words } from "./words.js" */

export class Composer {
  #picker = h("input", { type: "file", accept: "image/*", hidden: true });
  #attachment = h("div", { class: "attachment", role: "status" });
  #warning = h("p", { class: "warning", role: "alert" });
  #box;
  #send;
  #conversation;
  #words;
  /** @type {File | undefined} The last one chosen. Its photo may not be ready yet. */
  #file;
  /** @type {Photo | undefined} */
  #photo;

  /**
   * @param {Conversation} conversation
   * @param {Words} words
   * @param {boolean} takesPhotos
   */
  constructor(conversation, words, takesPhotos) {
    this.#conversation = conversation;
    this.#words = words;
    const labels = { "aria-label": words.message, placeholder: words.placeholder };
    this.#box = h("textarea", { ...labels, rows: 1, dir: "auto", enterkeyhint: "send" }, conversation.draft);
    this.#box.addEventListener("input", () => this.update());
    this.#box.addEventListener("keydown", (event) => this.#onKey(event));
    this.#picker.addEventListener("change", () => this.#attach(this.#picker.files?.[0]));
    this.#send = h("button", { class: "primary round", "aria-label": words.send, title: words.send }, icon("send"));

    const attach = takesPhotos && [iconButton("photo", words.attach, () => this.#picker.click()), this.#picker];
    const entry = h("div", { class: "entry" }, this.#attachment, attach, this.#box, this.#send);
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.#submit();
    };
    this.element = h("form", { class: "composer", part: "composer", onsubmit }, this.#warning, entry);
    this.update();
  }

  focus() {
    this.#box.focus({ preventScroll: true });
  }

  /** @param {ClipboardEvent | DragEvent} event */
  receive(event) {
    const data = "clipboardData" in event ? event.clipboardData : event.dataTransfer;
    // Text that is copied from an office program comes with a picture of itself.
    const isText = event.type === "paste" && data?.types.includes("text/plain");
    if (!data?.files[0] || isText) return;
    event.preventDefault();
    this.#attach(data.files[0]);
  }

  update() {
    this.#conversation.draft = this.#box.value;
    const limit = MAX_MESSAGE_CHARACTERS.toLocaleString(this.#words.language);
    const warning = this.#isTooLong() ? this.#words.tooLong(limit) : "";
    if (warning !== this.#warning.textContent) fill(this.#warning, warning);
    this.#send.ariaDisabled = String(!this.#canSend());
    this.#box.style.height = "";
    if (this.#box.value && this.#box.isConnected) this.#box.style.height = `${this.#box.scrollHeight}px`;
  }

  #isTooLong() {
    return [...this.#box.value.trim()].length > MAX_MESSAGE_CHARACTERS;
  }

  #canSend() {
    const hasContent = this.#file ? this.#photo : this.#box.value.trim();
    return Boolean(hasContent) && !this.#isTooLong() && !this.#conversation.isBusy;
  }

  #submit() {
    if (!this.#canSend()) return;
    const [text, photo] = [this.#box.value.trim(), this.#photo];
    this.#box.value = "";
    this.#attach();
    this.#conversation.say(text, photo);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    // Safari ends a composition before the Enter that ended it, which then has this key code.
    const isComposing = event.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || event.shiftKey || isComposing) return;
    event.preventDefault();
    this.#submit();
  }

  /** @param {File} [file] None removes the photo. */
  async #attach(file) {
    const words = this.#words;
    this.#file = file;
    this.#photo = undefined;
    this.#picker.value = "";
    fill(this.#attachment, file && words.preparing);
    this.update();
    this.focus();
    if (!file) return;
    try {
      const photo = await preparePhoto(file);
      if (file !== this.#file) return;
      this.#photo = photo;
      const remove = iconButton("close", words.detach, () => this.#attach());
      fill(this.#attachment, photo.thumbnail, h("span", {}, file.name), remove);
      this.update();
    } catch (error) {
      if (file !== this.#file) return;
      this.#attach();
      fill(this.#warning, error instanceof Problem ? words.photoTooLarge(MAX_FILE_MEGABYTES) : words.photoUnreadable);
    }
  }
}
