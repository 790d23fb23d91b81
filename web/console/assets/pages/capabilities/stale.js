// Explains a command that was refused because someone else changed the capability first.

import { loadChanges, loadRevision } from "../../api/capabilities.js";
import { Problem } from "../../api/client.js";
import { refresh } from "../../router.js";
import { button } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { notice, toast } from "../../ui/feedback.js";
import { relativeTime } from "../../ui/format.js";
import { row } from "../../ui/layout.js";
import { actorName, keyLabels, revisionDiff, verb } from "../history/change.js";

/**
 * @param {{ id: string, revision: number }} seen
 * @param {HTMLElement} outlet
 * @param {() => Promise<unknown>} command
 * @param {(current: number) => import("../../ui/dom.js").Child} [remedies]
 */
export async function unlessStale(
  seen,
  outlet,
  command,
  remedies = (current) => button(`Load revision ${current}`, refresh),
) {
  try {
    await command();
  } catch (error) {
    if (error instanceof Problem && error.code === "not_found") {
      toast("The capability has been deleted. Nothing was done.", "info");
      return refresh();
    }
    if (!(error instanceof Problem && error.currentRevision)) throw error;
    const [before, current, history, labels] = await Promise.all([
      loadRevision(seen.id, seen.revision),
      loadRevision(seen.id, error.currentRevision),
      loadChanges(seen.id, error.currentRevision - 1, 1),
      keyLabels(),
    ]);
    const [change] = history.events;
    const explanation = h(
      "p",
      {},
      `You were looking at revision ${seen.revision}, but it was ${verb(change)} `,
      relativeTime(change.at),
      " by ",
      actorName(change.actor, labels.get(change.actor)),
      ` and is now at revision ${current.revision}. Nothing was done. This is what changed:`,
    );
    const title = "This capability changed in the meantime";
    fill(outlet, notice("warn", title, explanation, revisionDiff(before, current), row(remedies(current.revision))));
    outlet.scrollIntoView({ block: "nearest" });
  }
}
