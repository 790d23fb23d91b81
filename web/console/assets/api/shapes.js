// The API's replies, as far as the console reads them. This module holds only types.

/** @typedef {{ name: string, scope: "admin" | "chat" | "audit", key_id?: string, account_id?: string }} Identity */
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
 * @property {string} name
 * @property {string} when_to_use
 * @property {string} [mcp_tool]
 * @property {Auth} [auth]
 * @property {Schema} input_schema
 * @property {Record<string, string>} [bound_inputs]
 * @property {Record<string, string>} [bound_headers]
 * @property {{ message: string }[]} [examples]
 */

/**
 * @typedef {object} Auth
 * @property {string} type
 * @property {string} [credential_ref]
 * @property {string} [header]
 * @property {string} [query]
 * @property {string} [token_url]
 * @property {string} [client_id]
 * @property {string} [scope]
 */

/**
 * @typedef {object} Schema
 * @property {string | string[]} [type]
 * @property {string} [description]
 * @property {Record<string, Schema>} [properties]
 * @property {string[]} [required]
 * @property {Schema} [items]
 * @property {unknown[]} [enum]
 */

/**
 * An operation or a tool that could be imported.
 * @typedef {object} Candidate
 * @property {string} id
 * @property {string | null} summary
 * @property {string[]} inputs
 * @property {boolean} may_write
 * @property {boolean} is_administrative
 */

/** @typedef {{ kind: string, operation?: string, message: string, fields?: string[] }} Note */

/**
 * @typedef {object} Key
 * @property {string} key_id
 * @property {string} scope
 * @property {string | null} label
 * @property {string} created_at
 * @property {string | null} expires_at
 * @property {string | null} last_used_at
 */

/** @typedef {{ capability: string, capability_id: string | null, revision: number }} Call */
/** @typedef {{ total_ms: number, model_ms: number, endpoint_ms: number }} Timing */
/** @typedef {import("../conversation/shapes.js").Citation} Citation */
/** @typedef {{ id: string, user_id: string, updated_at: string }} Conversation */

/**
 * @typedef {object} Run
 * @property {string} run_id
 * @property {string} created_at
 * @property {string} subject
 * @property {string} [user_id]
 * @property {string} [conversation_id]
 * @property {string} outcome
 * @property {Call[]} calls
 * @property {string} model
 * @property {Timing} timing
 * @property {{ model_calls: number, input_tokens: number, output_tokens: number }} usage
 * @property {{ events: Step[] }} capability_trace
 * @property {string | null} rating
 * @property {string | null} [reused_from] Only in a recall.
 */

/**
 * One turn of a transcript.
 * @typedef {object} Message
 * @property {string} run_id
 * @property {string} at
 * @property {string} text
 * @property {string} reply
 * @property {string} outcome
 * @property {Citation[]} citations
 * @property {Call[]} calls
 * @property {string | null} rating
 * @property {string | null} comment
 */

/** @typedef {{ type: string, revision: number, at: string, actor: string, changes: { path: string }[] }} Change */

/**
 * @typedef {object} AccountChange
 * @property {number} version
 * @property {string} id
 * @property {string} type
 * @property {string} at
 * @property {string} actor
 * @property {string | null} actor_label
 * @property {string | null} key_label
 * @property {string | null} capability_name
 * @property {string | null} capability_url
 * @property {string[]} changed
 * @property {object | null} settings_before
 * @property {object | null} settings_after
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
 * @property {{ input: number, output: number }} tokens
 * @property {{ up: number, down: number }} ratings
 */

/**
 * @typedef {object} Usage
 * @property {(Totals & { capability_id: string | null, capability: string | null })[]} usage
 * @property {(Totals & { day: string })[]} days
 * @property {Totals} total
 */

/** @typedef {import("../conversation/shapes.js").Step} Step */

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
