// Times the widget in Chromium, on a page of another origin, from the start of the navigation.
// end_users.py runs it, and gives it an account. It prints each step's milliseconds, as JSON.

import { createServer } from "node:http";
import { launch } from "../console/support/browser.js";

const VISITS = 9;
const [forgium, port, question, turns] = process.argv.slice(2);
const html = `<!doctype html><script src="${forgium}/widget.js"></script>
  <forgium-chat session-url="/session"></forgium-chat>`;
let visitor = 0;

async function openSession() {
  const headers = { authorization: `Bearer ${process.env.FORGIUM_AGENT_API_KEY}`, "content-type": "application/json" };
  const body = JSON.stringify({ user_id: `visitor${visitor}` });
  return (await fetch(`${forgium}/v1/sessions`, { method: "POST", headers, body })).text();
}

/**
 * Runs in the page, since Playwright's own waiting is too coarse.
 * @param {string} awaited
 */
async function painted(awaited) {
  do {
    if (performance.now() > 60_000) throw new Error(`no ${awaited}`);
    await new Promise(requestAnimationFrame);
  } while (!document.querySelector("forgium-chat")?.shadowRoot?.querySelector(awaited));
  // A timer set in an animation frame fires once that frame has been laid out and painted.
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now();
}

/** @param {import("playwright-core").Page} page */
async function visit(page) {
  await page.goto(`http://127.0.0.1:${port}`, { waitUntil: "commit" });
  const first = await page.evaluate(painted, "textarea");
  for (let sent = 1; sent <= Number(turns); sent++) {
    await page.locator("textarea").fill(question);
    await page.keyboard.press("Enter");
    await page.locator(".turn:last-child:not([data-state=waiting])").waitFor();
  }
  await page.reload({ waitUntil: "commit" });
  return { first, reload: await page.evaluate(painted, ".reply") };
}

const site = createServer(async (request, response) => {
  if (request.url === "/session") response.end(await openSession());
  else response.setHeader("content-type", "text/html").end(html);
}).listen(Number(port), "127.0.0.1");
const browser = await launch();
const visits = [];
try {
  for (; visitor < VISITS; visitor++) {
    const page = await browser.newPage();
    visits.push(await visit(page));
    await page.close();
  }
} finally {
  await browser.close();
  site.close();
}
console.log(JSON.stringify(visits));
