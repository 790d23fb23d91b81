// Times the console's pages in Chromium, from a click to the frame that shows the content.
// features.py runs it, and gives it an account. It prints each step's milliseconds, as JSON.

import { launch } from "../console/support/browser.js";

const VISITS = 9;
const [origin, question] = process.argv.slice(2);

/** @type {[name: string, clicked: string, awaited: string][]} Each starts where the one before ends. */
const STEPS = [
  ["sign in to the overview", ".sign-in .primary", ".chart"],
  ["100 capabilities", "a[href='#/capabilities']", "td a.name"],
  ["the first step of an import", "a[href='#/capabilities/import']", ".drop"],
  ["back to them", "a.back", "td a.name"],
  ["one of them, with 200 revisions", "td a.name", ".editor"],
  ["its revisions", "a[href$='/revisions']", ".diff"],
  ["timeline of 300 changes", "a[href='#/history']", ".entries .badge"],
  ["topics of 200 gaps", "a[href='#/gaps']", ".topic"],
  ["the newest runs", "a[href='#/runs']", "td a.name[href^='#/runs/']"],
  ["one run", "td a.name", ".steps"],
  ["back to the runs", "a.back", "a[href='#/runs/recall']"],
  ["the recall form", "a[href='#/runs/recall']", "select[required]"],
  ["settings", "a[href='#/settings']", "fieldset"],
  ["keys", "a[href='#/settings/keys']", "td .badge"],
  ["the widget's snippet", "a[href='#/settings/widget']", ".copyable"],
  ["open the playground", "a[href='#/playground']", ".composer"],
  ["a turn in it", ".composer .primary", ".trace-fold .badge.good"],
];

/**
 * Runs in the page, since Playwright's own waiting is too coarse. With nothing to click, the time
 * counts from the start of the navigation.
 * @param {{ clicked?: string, awaited: string }} step
 */
async function timeInPage({ clicked, awaited }) {
  const start = clicked ? performance.now() : 0;
  if (clicked) /** @type {HTMLElement} */ (document.querySelector(clicked)).click();
  do {
    if (performance.now() - start > 60_000) throw new Error(`no ${awaited} in: ${document.body.textContent}`);
    await new Promise(requestAnimationFrame);
  } while (!document.querySelector(awaited));
  // A timer set in an animation frame fires once that frame has been laid out and painted.
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - start;
}

/** @param {import("playwright-core").Page} page */
async function* visit(page) {
  await page.goto(`${origin}/console`, { waitUntil: "commit" });
  yield { name: "first load, empty cache", ms: await page.evaluate(timeInPage, { awaited: ".sign-in" }) };
  await page.getByLabel("API key").fill(process.env.FORGIUM_AGENT_API_KEY ?? "");
  for (const [name, clicked, awaited] of STEPS) {
    if (clicked.startsWith(".composer")) await page.getByLabel("Message").fill(question);
    yield { name, ms: await page.evaluate(timeInPage, { clicked, awaited }) };
  }
}

/** @type {Record<string, number[]>} */
const taken = {};
const browser = await launch();
try {
  for (let count = 0; count < VISITS; count++) {
    const page = await browser.newPage();
    for await (const { name, ms } of visit(page)) taken[name] = [...(taken[name] ?? []), ms];
    await page.close();
  }
} finally {
  await browser.close();
}
console.log(JSON.stringify(taken));
