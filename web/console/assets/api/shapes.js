// The API's replies, as far as the console reads them. This module holds only types.

/** @typedef {{ name: string, scope: "admin" | "chat" | "audit", key_id?: string }} Identity */
/** @typedef {{ pointer: string, message: string }} Fault */
/** @typedef {{ credential_ref: string, auth_type: string, updated_at: string }} Credential */

/**
 * @typedef {object} View
 * @property {string} id
 * @property {number} revision
 * @property {"active" | "disabled"} lifecycle_status
 * @property {string} domain
 * @property {string} name
 * @property {Definition} capability
 * @property {string} updated_at
 */

/**
 * Read for its text only: parsing has rounded its numbers.
 * @typedef {object} Definition
 * @property {string} description
 * @property {string} method
 * @property {string} url
 * @property {{ credential_ref?: string }} [auth]
 * @property {{ message: string }[]} [examples]
 */

/** @typedef {{ type: string, revision: number, at: string, actor: string, changes: { path: string }[] }} Change */

/**
 * @typedef {object} AccountChange
 * @property {number} version
 * @property {string} type
 * @property {string} at
 * @property {string} actor
 * @property {string | null} capability_name
 * @property {ChangeData} data
 */

/**
 * Which members it has depends on the type of the change.
 * @typedef {object} ChangeData
 * @property {string} [capability_id]
 * @property {number} revision
 * @property {number} [restored_revision]
 * @property {string} [credential_ref]
 * @property {string} [key_id]
 * @property {string} [name]
 * @property {object} [settings]
 */

/**
 * @typedef {object} Totals
 * @property {number} calls
 * @property {Record<string, number>} outcomes
 * @property {Record<string, number>} failure_reasons
 * @property {{ p50: number, p95: number, p99: number }} latency_ms
 */

/**
 * @typedef {object} Usage
 * @property {(Totals & { capability_id: string | null, capability: string | null })[]} usage
 * @property {(Totals & { day: string })[]} days
 * @property {Totals} total
 */

/** @typedef {{ status: string, capability?: string, revision?: number, reason_code?: string }} Step */

/**
 * @typedef {object} Confirmation
 * @property {string} operation
 * @property {string} operation_ref
 * @property {string} expires_at
 * @property {{ title: string, fields: { label: string, value: string }[] }} preview
 */

/**
 * @typedef {object} Choice A host's `selection`.
 * @property {string} operation
 * @property {string} selection_ref
 * @property {string} expires_at
 * @property {{ option_ref: string, label: string }[]} options
 */

/** @typedef {{ interaction_id: string, confirmation?: Confirmation, selection?: Choice }} Interaction */

/**
 * @typedef {object} Reply
 * @property {string} conversation_id
 * @property {string} run_id
 * @property {string} text
 * @property {string} outcome
 * @property {string} model
 * @property {{ total_ms: number, model_ms: number, endpoint_ms: number }} timing
 * @property {{ events: Step[] }} capability_trace
 * @property {{ text: string }[]} [suggestions]
 * @property {Interaction} [interaction]
 */

/**
 * A user's turn in a report. It has a `message` only in the `text` privacy mode.
 * @typedef {object} Excerpt
 * @property {string | null} agent_run_id
 * @property {string} [message]
 * @property {boolean} [truncated]
 * @property {string} created_at
 */

/** @typedef {Excerpt & { id: string, category: string, cause: string }} Gap */
/** @typedef {{ outcome: string, capability: string | null }} Route */
/** @typedef {Excerpt & { change: string, live: Route, draft: Route }} ChangedTurn */
/** @typedef {{ model: string, summary: Record<string, number>, turns: ChangedTurn[] }} Backtest */

/**
 * @typedef {object} Topic
 * @property {string} id
 * @property {"open" | "closed" | "dismissed"} status
 * @property {boolean} is_provisional
 * @property {{ capability: string, count: number, of: number }} [served]
 * @property {string} [label]
 * @property {number} users
 * @property {number} count
 * @property {{ recent: number, previous: number }} trend
 * @property {string} cause
 * @property {string | null} nearest_capability
 * @property {string} last_seen
 * @property {Gap[]} gaps
 */

export {};
