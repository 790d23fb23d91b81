// Asks for an API key.

import { identify } from "../api/identity.js";
import { currentKey, forgetKey, keepKey } from "../api/key.js";
import { brand } from "../shell.js";
import { button, field, form, input } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { attempt, problemNotice } from "../ui/feedback.js";
import { code } from "../ui/layout.js";

/**
 * @param {() => void} onSignedIn
 * @param {unknown} [earlierError] Why the key that this tab had did not work.
 */
export function signInPage(onSignedIn, earlierError) {
  const key = input({ type: "password", required: true, autofocus: true, pattern: "[ -~]+" });
  const retry = currentKey() && button("Try again", () => location.reload());
  const outlet = h("div", {}, earlierError !== undefined && problemNotice(earlierError, retry));
  async function signIn() {
    keepKey(key.value.trim());
    try {
      await identify();
    } catch (error) {
      forgetKey();
      throw error;
    }
    onSignedIn();
  }
  const panel = form(
    { class: "card padded stack" },
    () => attempt(outlet, signIn),
    h("h1", {}, "Sign in"),
    field("API key", key, "It is kept in this tab until you close it or sign out."),
    outlet,
    h("button", { class: "button primary" }, "Sign in"),
  );
  const advice = ["No key yet? Run ", code("forgium dev"), " or ", code("forgium key create"), "."];
  const help = h("p", { class: "muted" }, advice);
  return h("main", { class: "sign-in stack" }, brand(), panel, help);
}
