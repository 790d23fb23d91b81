// Everything that the widget itself says, in English and Spanish.

/** @typedef {typeof ENGLISH} Words */

const ENGLISH = {
  language: "en",
  heading: "Assistant",
  greeting: "How can I help?",
  open: "Open the chat",
  openUnread: "Open the chat, which has a new reply",
  close: "Close the chat",
  startOver: "New conversation",
  goBack: "Back to the last conversation",
  conversation: "Conversation",
  connecting: "Connecting…",
  latest: "Go to the latest message",
  you: "You:",
  assistant: "Assistant:",

  message: "Message",
  placeholder: "Write a message",
  send: "Send",
  tooLong: (/** @type {string} */ limit) => `A message can have up to ${limit} characters.`,
  photo: "Photo",
  attach: "Attach a photo",
  detach: "Remove the photo",
  preparing: "Preparing the photo…",
  photoTooLarge: (/** @type {number} */ limit) => `Choose a photo of up to ${limit} MB.`,
  photoUnreadable: "That file can't be opened as a photo. Try a JPEG or a PNG.",

  thinking: "Thinking…",
  lookingUp: "Looking it up…",
  writing: "Writing…",
  table: "Table",
  sources: "Sources",
  from: "From",
  result: "result",
  copy: "Copy",
  copied: "Copied.",
  notCopied: "The browser did not allow copying.",
  up: "Good answer",
  down: "Bad answer",
  comment: "What was wrong? (optional)",
  sendComment: "Send comment",
  thanks: "Thank you.",
  notSent: "That could not be sent.",

  choose: "Choose one",
  confirm: "Confirm",
  dismiss: "Not now",
  missed: "That choice did not go through. Try again.",
  states: {
    selecting: "One moment…",
    confirming: "Working on it…",
    completed: "Done.",
    failed: "This could not be done.",
    dismissed: "Dismissed. Nothing was changed.",
    expired: "This has expired, and nothing was changed. Ask again if you still want it.",
    lapsed: "This is no longer open, and nothing was changed. Ask again if you still want it.",
    unknown: "We can't tell whether this was done. Check before you ask again.",
  },

  retry: "Try again",
  wait: (/** @type {string} */ when) => `The limit on messages has been reached. Try again ${when}.`,
  failure: "The assistant is not available right now.",
  /** @type {Record<string, string | undefined>} By the code of a problem. */
  failures: {
    unreachable: "The assistant can't be reached. Check your connection.",
    signed_out: "Sign in to use the chat.",
    rate_limited: "The limit on messages has been reached. Wait a moment.",
    too_large: "This message is too large to send.",
    invalid_request: "This message can't be sent as it is.",
    reply_not_kept: "The reply was lost on its way here. Nothing was changed.",
    photo_lost: "The page was reloaded before the reply came. Attach the photo again.",
  },
};

/** @type {Words} It avoids the verb forms in which tú, vos and usted differ. */
const SPANISH = {
  language: "es",
  heading: "Asistente",
  greeting: "¿En qué puedo ayudar?",
  open: "Abrir el chat",
  openUnread: "Abrir el chat, que tiene una respuesta nueva",
  close: "Cerrar el chat",
  startOver: "Nueva conversación",
  goBack: "Volver a la conversación anterior",
  conversation: "Conversación",
  connecting: "Conectando…",
  latest: "Ir al último mensaje",
  you: "Yo:",
  assistant: "Asistente:",

  message: "Mensaje",
  placeholder: "Escribir un mensaje",
  send: "Enviar",
  tooLong: (limit) => `Un mensaje puede tener hasta ${limit} caracteres.`,
  photo: "Foto",
  attach: "Adjuntar una foto",
  detach: "Quitar la foto",
  preparing: "Preparando la foto…",
  photoTooLarge: (limit) => `La foto puede pesar hasta ${limit} MB.`,
  photoUnreadable: "Ese archivo no se puede abrir como foto. Sirve un JPEG o un PNG.",

  thinking: "Pensando…",
  lookingUp: "Buscando…",
  writing: "Escribiendo…",
  table: "Tabla",
  sources: "Fuentes",
  from: "De",
  result: "resultado",
  copy: "Copiar",
  copied: "Copiado.",
  notCopied: "El navegador no permitió copiar.",
  up: "Buena respuesta",
  down: "Mala respuesta",
  comment: "¿Qué estuvo mal? (opcional)",
  sendComment: "Enviar comentario",
  thanks: "Gracias.",
  notSent: "No se pudo enviar.",

  choose: "Elegir una opción",
  confirm: "Confirmar",
  dismiss: "Ahora no",
  missed: "La elección no llegó. Se puede intentar de nuevo.",
  states: {
    selecting: "Un momento…",
    confirming: "En curso…",
    completed: "Listo.",
    failed: "No se pudo hacer.",
    dismissed: "Descartado. No se cambió nada.",
    expired: "Esto venció y no se cambió nada. Se puede pedir de nuevo.",
    lapsed: "Esto ya no está abierto y no se cambió nada. Se puede pedir de nuevo.",
    unknown: "No sabemos si se hizo. Conviene comprobarlo antes de pedirlo de nuevo.",
  },

  retry: "Reintentar",
  wait: (when) => `Se alcanzó el límite de mensajes. Se puede reintentar ${when}.`,
  failure: "El asistente no está disponible en este momento.",
  failures: {
    unreachable: "No hay conexión con el asistente.",
    signed_out: "Hace falta iniciar sesión para usar el chat.",
    rate_limited: "Se alcanzó el límite de mensajes. Hay que esperar un momento.",
    too_large: "Este mensaje es demasiado grande para enviarlo.",
    invalid_request: "Este mensaje no se puede enviar tal como está.",
    reply_not_kept: "La respuesta se perdió en el camino. No se cambió nada.",
    photo_lost: "La página se recargó antes de la respuesta. Hay que adjuntar la foto de nuevo.",
  },
};

/**
 * The words of the first locale that is Spanish or English.
 * @param {(string | null | undefined)[]} locales
 */
export function wordsFor(locales) {
  const languages = locales.map((locale) => locale?.toLowerCase().split(/[-_]/)[0]);
  return languages.find((language) => language === "es" || language === "en") === "es" ? SPANISH : ENGLISH;
}

/**
 * @param {{ code: string, waitSeconds?: number }} failure
 * @param {Words} words
 */
export function explain({ code, waitSeconds }, words) {
  if (code !== "rate_limited" || !waitSeconds) return words.failures[code] ?? words.failure;
  const [unit, seconds] = UNITS.find(([, seconds]) => waitSeconds >= 2 * seconds) ?? ["second", 1];
  return words.wait(new Intl.RelativeTimeFormat(words.language).format(Math.ceil(waitSeconds / seconds), unit));
}

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["hour", 3600],
  ["minute", 60],
];
