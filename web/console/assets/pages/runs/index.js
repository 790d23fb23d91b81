// Support's pages: finding a user or a run, reading a transcript, and recalling wrong answers.

import { page, switcher } from "../../ui/layout.js";
import { recallTab } from "./recall.js";
import { runPage } from "./run.js";
import { searchTab } from "./search.js";
import { conversationPage } from "./transcript.js";

/** @param {import("../../router.js").Place} place */
export async function runsSection({ parts: [part], query }) {
  if (part === "conversation") return conversationPage(query.get("user_id") ?? "", query.get("id") ?? "");
  const isRecall = part === "recall";
  if (part && !isRecall) return runPage(part);
  const tabs = switcher("tabs", "Conversations", [
    ["#/runs", "Find", !isRecall],
    ["#/runs/recall", "Recall", isRecall],
  ]);
  const heading = { title: "Conversations", lead: "What a user was told, and how each answer came about." };
  return page(heading, tabs, await (isRecall ? recallTab(query) : searchTab(query)));
}
