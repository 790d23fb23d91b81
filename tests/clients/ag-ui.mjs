// Runs a conversation through the official AG-UI client, and prints what the client made of each run.
// Its arguments are the URL, a session token, and a JSON list of runs.

import { HttpAgent } from "@ag-ui/client";

const [url, token, runs] = process.argv.slice(2);
const agent = new HttpAgent({ url, threadId: "c1", headers: { Authorization: `Bearer ${token}` } });
const seen = [];

for (const { says, runId, answers, forwardedProps } of JSON.parse(runs)) {
  if (says !== undefined) {
    agent.addMessage({ id: crypto.randomUUID(), role: "user", content: says });
  }
  const resume = answers && agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, status: answers }));
  /** @type {import("@ag-ui/client").BaseEvent[]} */
  const events = [];
  const error = await agent
    .runAgent({ runId, resume, forwardedProps }, { onEvent: ({ event }) => void events.push(event) })
    .then(() => null, String);
  const shown = agent.messages.filter(({ role }) => role === "assistant").map(({ content }) => content);
  seen.push({ events, error, shown, interrupts: agent.pendingInterrupts });
}
console.log(JSON.stringify(seen));
