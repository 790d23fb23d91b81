// What has been chosen so far for an import. It is kept as a draft, and holds no secret.

import { draftOf, dropDraft, keepDraft } from "../../ui/drafts.js";

/** @typedef {"openapi" | "mcp"} Kind */
/** @typedef {{ isHeader: boolean, name: string, attribute: string }} Binding A blank attribute is the user's ID. */
/** @typedef {{ name?: string, description?: string, when_to_use?: string, example?: string }} Wording */

/**
 * What was done to one capability in the last step.
 * @typedef {object} Edits
 * @property {Wording} [wording]
 * @property {Record<string, string>} [values] Those to test with, as typed.
 * @property {{ from: string, to: string }} [outputSchema] As it was converted, and as a test mended it.
 */

export class Plan {
  url = "";
  /** @type {string | undefined} Where the service was when its operations were last listed. */
  origin;
  domain = "";
  /** @type {string[]} */
  operations = [];
  /** @type {import("../../api/shapes.js").Auth | undefined} Until it is set, the source's suggestion applies. */
  auth;
  /** @type {Binding[]} */
  bindings = [];
  /** As `Name: value`, one a line. */
  headers = "";
  /** @type {Record<string, Edits | undefined>} By the capability's name. */
  edits = {};
  #draft;

  /** @param {Kind} kind */
  constructor(kind) {
    const title = kind === "mcp" ? "An import from an MCP server" : "An import from OpenAPI";
    this.#draft = { subject: `import ${kind}`, title, address: `#/capabilities/import/${kind}` };
    Object.assign(this, draftOf(this.#draft.subject));
  }

  keep() {
    keepDraft({ ...this.#draft, value: this });
  }

  drop() {
    dropDraft(this.#draft.subject);
  }

  /**
   * Another service does not inherit the credential, nor anyone's word that an operation only reads.
   * @param {import("../../api/shapes.js").Candidate[]} candidates Those that the URL has just been listed with.
   */
  followUrl(candidates) {
    const origin = URL.parse(this.url)?.origin;
    if (origin === this.origin) return;
    this.origin = origin;
    this.auth &&= { ...this.auth, credential_ref: undefined };
    this.operations = this.operations.filter((id) => candidates.some((each) => each.id === id && !each.may_write));
  }

  /**
   * As the API takes them.
   * @param {import("../../api/shapes.js").Candidate[]} candidates
   */
  choices(candidates) {
    const chosen = candidates.filter(({ id }) => this.operations.includes(id));
    const headers = this.headers.split("\n").filter((line) => line.trim());
    const header = (/** @type {string} */ line) => [line.split(":")[0].trim(), line.replace(/^[^:]*:?/, "").trim()];
    const binding = (/** @type {Binding} */ { isHeader, name, attribute }) =>
      `${isHeader ? "header:" : ""}${name.trim()}=${attribute.trim() ? `attributes.${attribute.trim()}` : "user_id"}`;
    return {
      operations: chosen.map(({ id }) => id),
      read_only: chosen.filter((each) => each.may_write).map(({ id }) => id),
      auth: this.auth,
      bindings: this.bindings.map(binding),
      headers: Object.fromEntries(headers.map(header)),
      domain: this.domain.trim() || undefined,
    };
  }
}
