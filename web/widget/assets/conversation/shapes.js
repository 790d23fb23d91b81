// The parts of the API's replies that a conversation reads.

/** @typedef {{ status: string, capability?: string, revision?: number, reason_code?: string }} Step */
/** @typedef {{ start: number, end: number, call: number, pointer: string }} Citation */
/** @typedef {{ title: string, fields: { label: string, value: string }[] }} Preview */
/** @typedef {{ operation: string, operation_ref: string, expires_at: string, preview: Preview }} Confirmation */
/** @typedef {{ option_ref: string, label: string }} Option */
/** @typedef {{ operation: string, selection_ref: string, expires_at: string, options: Option[] }} Choice */
/** @typedef {{ interaction_id: string, confirmation?: Confirmation, selection?: Choice }} Offer */

/**
 * @typedef {object} Reply
 * @property {string} conversation_id
 * @property {string} run_id
 * @property {string} text
 * @property {string} outcome
 * @property {Citation[]} [citations]
 * @property {{ events: Step[] }} capability_trace
 * @property {{ text: string }[]} [suggestions]
 * @property {Offer} [interaction]
 */

/**
 * @typedef {object} Message
 * @property {string} [text]
 * @property {string} [locale]
 * @property {string} [time_zone]
 * @property {{ media_type: string, base64: string }} [image]
 */

export {};
