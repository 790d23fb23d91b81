// Who the key is. This only decides which controls are offered; the API enforces the scope.

import { get, Problem } from "./client.js";

/** @typedef {"read" | "converse" | "administer"} Action */

/** @type {import("./shapes.js").Identity} */
let known;

export const identity = () => known;

export async function identify() {
  try {
    known = await get("/v1/account");
  } catch (error) {
    // Only a chat key is valid and yet may not read its account.
    if (!(error instanceof Problem && error.code === "forbidden")) throw error;
    known = { name: "Signed in", scope: "chat" };
  }
}

/** @param {Action} action */
export function may(action) {
  const { scope } = known;
  return scope === "admin" || (scope === "audit" && action === "read") || (scope === "chat" && action === "converse");
}
