// One streamed turn.

import { postStreamed } from "./stream.js";

/**
 * @typedef {object} Listener
 * @property {(step: import("./shapes.js").Step) => void} onStep
 * @property {(textSoFar: string) => void} onText
 */

/**
 * @param {{ conversationId: string, userId: string, locale: string, text: string, image?: File }} message
 * @param {Listener} listener
 * @returns {Promise<import("./shapes.js").Reply>}
 */
export async function sendMessage({ conversationId, userId, locale, text, image }, listener) {
  const data = {
    user_id: userId,
    text: text || undefined,
    locale: locale || undefined,
    image: image && { media_type: image.type, base64: await base64(image) },
  };
  let said = "";
  const show = (/** @type {string} */ text) => {
    said = text;
    listener.onText(said);
  };
  return postStreamed(
    "/v1/channels/http/messages",
    { body: { conversation_id: conversationId, data } },
    {
      trace: listener.onStep,
      text: (/** @type {{ text: string }} */ more) => show(said + more.text),
      replace: () => show(""),
    },
  );
}

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1]);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
