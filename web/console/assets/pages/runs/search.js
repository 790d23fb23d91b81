// Finding runs, and one user's conversations.

import { listCapabilities } from "../../api/capabilities.js";
import { get, queryOf, request, url } from "../../api/client.js";
import { may } from "../../api/identity.js";
import { findRuns, listConversations } from "../../api/runs.js";
import { reportTextWithdrawn } from "../../api/watch.js";
import { go } from "../../router.js";
import { button, field, fields, form, input, select } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { problemNotice, toast } from "../../ui/feedback.js";
import { relativeTime, sentence } from "../../ui/format.js";
import { pastedId } from "../../ui/ids.js";
import { card, code, emptyCard, muted, row, stack } from "../../ui/layout.js";
import { continued } from "../../ui/lists.js";
import { OUTCOMES } from "../../ui/outcomes.js";
import { callFields, pick } from "./filters.js";
import { runTable } from "./table.js";
import { conversationAddress, transcriptsAreOff } from "./transcript.js";

/** @typedef {import("../../api/runs.js").Filters} Filters */

const FILTERS = ["user_id", "related_id", "outcome", "rating", "capability_id", "revision", "from", "to"];

/** @param {URLSearchParams} query */
export async function searchTab(query) {
  const filters = pick(query, FILTERS);
  const [views, runs, user] = await Promise.all([
    listCapabilities(),
    findRuns(filters).then((found) => (found.items.length > 0 ? runTable(found) : nothing(filters)), problemNotice),
    may("administer") && filters.user_id && userCard(filters.user_id).catch(problemNotice),
  ]);
  return stack(searchForm(views, filters), user, runs);
}

/**
 * @param {import("../../api/shapes.js").View[]} views
 * @param {Filters} filters
 */
function searchForm(views, filters) {
  const label = may("administer") ? "User ID, or any ID of Forgium's" : "Any ID of Forgium's";
  const box = input({ id: "who", type: "search", value: filters.user_id ?? filters.related_id, placeholder: "run_…" });
  /** @type {(values: string[], chosen?: string) => HTMLSelectElement} */
  const among = (values, chosen = "") =>
    select([["", "Any"], ...values.map((value) => /** @type {[string, string]} */ ([value, sentence(value)]))], chosen);
  const [outcome, rating] = [among(OUTCOMES, filters.outcome), among(["up", "down"], filters.rating)];
  const call = callFields(views, filters, { isRequired: false });
  function search() {
    const wanted = { user_id: box.value.trim(), outcome: outcome.value, rating: rating.value, ...call.values() };
    go(pastedId(box.value)?.address ?? `#/runs${queryOf(wanted)}`);
  }
  const { user_id: _user, related_id: _related, ...narrowing } = filters;
  const more = h(
    "details",
    { class: "more", open: Object.values(narrowing).some(Boolean) },
    h("summary", {}, "Filters"),
    fields(field("Outcome", outcome), field("Rating", rating), call.elements),
  );
  const entry = h("div", { class: "row entry" }, field(label, box), h("button", { class: "button primary" }, "Find"));
  return form({ class: "card padded stack" }, search, entry, more);
}

/** @param {Filters} filters */
function nothing({ related_id: id, user_id: user }) {
  const inHistory = id?.startsWith("evt_") && h("a", { href: url`#/history?search=${id}` }, "Search the history");
  const advice = user
    ? "The ID must be exact, and a user is found only while their messages are kept. A conversation that your application or the widget named is found through its user."
    : "Runs are kept until retention deletes them.";
  return emptyCard("search", "No runs found", advice, inHistory);
}

/** @param {string} userId */
async function userCard(userId) {
  const [{ transcripts }, runs] = await Promise.all([get("/v1/settings"), findRuns({ user_id: userId, limit: "1" })]);
  if (runs.items.length === 0) return undefined;
  const actions = button("Erase this user", () => askToErase(userId), "small");
  const content = transcripts ? await conversationList(userId) : transcriptsAreOff();
  return card({ title: `Conversations of ${userId}`, actions }, content);
}

/** @param {string} userId */
async function conversationList(userId) {
  const entry = (/** @type {import("../../api/shapes.js").Conversation} */ { id, updated_at }) =>
    h("li", {}, row(h("a", { href: conversationAddress(userId, id) }, id), muted(relativeTime(updated_at))));
  return continued(
    await listConversations(userId),
    "Show older conversations",
    (shown) => h("ul", { class: "spaced" }, shown.map(entry)),
    "conversations",
  );
}

/** @param {string} userId */
function askToErase(userId) {
  const warning = h(
    "p",
    {},
    "Every message and comment of ",
    code(userId),
    " is deleted for good, and their sessions end.",
  );
  ask({ title: "Erase this user?", action: "Erase", isDangerous: true }, warning, async () => {
    await request("DELETE", url`/v1/subjects/${userId}`);
    toast("User erased");
    reportTextWithdrawn();
  });
}
