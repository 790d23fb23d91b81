// One contract test: whom it calls as, and what it showed.

import { Problem } from "../../api/client.js";
import { patched } from "../../json/edit.js";
import { print } from "../../json/print.js";
import { button, field, input } from "../../ui/controls.js";
import { diffView } from "../../ui/diff.js";
import { h } from "../../ui/dom.js";
import { notice, problemNotice } from "../../ui/feedback.js";
import { duration } from "../../ui/format.js";

/** @typedef {import("../../json/tree.js").Value} Value */

const ATTRIBUTE = "attributes.";

/** The fields for what some capabilities need to know about the user. Their values are never stored. */
export class TestUser {
  #userId = input({});
  #token = input({ type: "password" });
  /** @type {Map<string, HTMLInputElement>} */
  #attributes = new Map();

  /** @param {import("../../api/shapes.js").Definition[]} definitions */
  fieldsFor(definitions) {
    return [field("User ID", this.#userId, "Whom to call as."), ...this.boundFieldsFor(definitions)];
  }

  /**
   * Those beyond the user's ID.
   * @param {import("../../api/shapes.js").Definition[]} definitions
   */
  boundFieldsFor(definitions) {
    const bound = definitions.flatMap((each) => [each.bound_inputs ?? {}, each.bound_headers ?? {}]);
    const sources = new Set(bound.flatMap(Object.values).map(String));
    const names = [...sources].filter((source) => source.startsWith(ATTRIBUTE));
    const attributes = names.map((source) => {
      const name = source.slice(ATTRIBUTE.length);
      const box = this.#attributes.get(name) ?? input({});
      this.#attributes.set(name, box);
      return field(`Attribute ${name}`, box);
    });
    const takesToken = definitions.some(({ auth }) => auth?.type === "user_token");
    return [...attributes, takesToken && field("User's token", this.#token)];
  }

  get identity() {
    const given = [...this.#attributes].filter(([, box]) => box.value);
    const attributes = Object.fromEntries(given.map(([name, box]) => [name, box.value]));
    return { attributes, user_token: this.#token.value || undefined };
  }

  /** @param {string} argumentsText It goes in as typed, so that its numbers keep their digits. */
  body(argumentsText) {
    const user = JSON.stringify({ ...this.identity, user_id: this.#userId.value || undefined });
    return `{"arguments":${argumentsText},${user.slice(1)}`;
  }
}

/**
 * @param {string} subject What was tested.
 * @param {{ proved: boolean, duration_ms: number }} passed
 */
export function passNotice(subject, { proved, duration_ms: ms }) {
  const outcome = proved
    ? `The endpoint gave data that fits the output schema, in ${duration(ms)}.`
    : "The endpoint found nothing, as it might at a wrong URL. Try arguments that have a result.";
  const title = proved ? `${subject} passed` : `${subject} passed, but nothing was proved`;
  return notice(proved ? "good" : "warn", title, h("p", {}, outcome));
}

/**
 * Why a test failed and, if the service can tell, the schema with which the reply would fit.
 * @param {unknown} error
 * @param {Value} definition
 * @param {(mended: Value) => unknown} adopt
 */
export function failureNotice(error, definition, adopt) {
  if (!(error instanceof Problem) || error.schemaChanges.length === 0) return problemNotice(error);
  const mended = patched(definition, error.schemaChanges);
  return problemNotice(error, [
    h("p", {}, "The reply would fit with these changes:"),
    diffView(print(definition), print(mended)),
    button("Use these changes", () => adopt(mended)),
  ]);
}
