// Requests to the public API, and its refusals as one kind of error.

import { currentKey, reportRefusedKey } from "./key.js";

/** @typedef {import("./shapes.js").Fault} Fault */

/**
 * @typedef {object} Refusal
 * @property {string} code
 * @property {string} detail
 * @property {Fault[]} [errors]
 * @property {number} [current_revision]
 * @property {string} [reason_code]
 * @property {import("../json/edit.js").Operation[]} [schema_changes]
 */

export class Problem extends Error {
  /** @param {Refusal} body */
  constructor(body) {
    super(body.detail);
    this.code = body.code;
    this.faults = body.errors ?? [];
    this.currentRevision = body.current_revision;
    this.reason = body.reason_code;
    this.schemaChanges = body.schema_changes ?? [];
  }
}

/**
 * @typedef {object} Options
 * @property {object | string} [body] A string is sent as it is, so that its numbers keep their digits.
 * @property {number} [revision] Sent as If-Match.
 * @property {boolean} [mustBeNew] Sent as If-None-Match.
 * @property {string} [accept]
 * @property {AbortSignal} [signal]
 */

/**
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 */
export async function request(method, path, { body, revision, mustBeNew, accept, signal } = {}) {
  const headers = new Headers({ authorization: `Bearer ${currentKey()}` });
  if (body) headers.set("content-type", "application/json");
  if (revision) headers.set("if-match", `"${revision}"`);
  if (mustBeNew) headers.set("if-none-match", "*");
  if (accept) headers.set("accept", accept);
  const response = await fetch(path, {
    method,
    headers,
    body: typeof body === "object" ? JSON.stringify(body) : body,
    signal,
    cache: "no-store",
    redirect: "error",
  }).catch(() => {
    throw new Problem({ code: "unreachable", detail: "Check your connection, and that the service is running." });
  });
  if (response.ok) return response;
  if (response.status === 401) reportRefusedKey();
  const otherwise = { code: "unavailable", detail: `The server answered with status ${response.status}.` };
  throw new Problem({ ...otherwise, ...(await response.json().catch(() => ({}))) });
}

/**
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 */
export const send = async (method, path, options) => (await request(method, path, options)).json();

/** @param {string} path */
export const get = (path) => send("GET", path);

/**
 * A template tag that keeps each value inside its own path segment or query value.
 * @param {TemplateStringsArray} literals
 * @param {...(string | number)} values
 */
export const url = (literals, ...values) => String.raw(literals, ...values.map(encodeURIComponent));

/**
 * A query string, with its `?`, of the values that are not blank.
 * @param {Record<string, string | number | null | undefined>} values
 */
export function queryOf(values) {
  const given = Object.entries(values).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}
