// Requests to the public API, and its refusals as one kind of error.

import { currentKey } from "./key.js";

/** @typedef {import("./shapes.js").Fault} Fault */

export class Problem extends Error {
  /** @param {{ code: string, detail: string, errors?: Fault[], current_revision?: number, reason_code?: string }} body */
  constructor(body) {
    super(body.detail);
    this.code = body.code;
    this.faults = body.errors ?? [];
    this.currentRevision = body.current_revision;
    this.reason = body.reason_code;
  }
}

/**
 * @typedef {object} Options
 * @property {object | string} [body] A string is sent as it is, so that its numbers keep their digits.
 * @property {number} [revision] Sent as If-Match.
 * @property {string} [accept]
 * @property {AbortSignal} [signal]
 */

/**
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 */
export async function request(method, path, { body, revision, accept, signal } = {}) {
  const headers = new Headers({ authorization: `Bearer ${currentKey()}` });
  if (body) headers.set("content-type", "application/json");
  if (revision) headers.set("if-match", `"${revision}"`);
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
