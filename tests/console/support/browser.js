// A page in headless Chromium. Its test fails on any console error, and if text has become markup.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

/** The console uses no `b` element, so one on a page can only have come from this. */
export const MARKUP = `"><b>&amp;<img src=x onerror=alert(1)>`;

/** Only a failing test waits this long. */
const PATIENCE_MS = 60_000;

export function launch() {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const candidates = ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = candidates.find(existsSync);
  return chromium.launch(executablePath ? { executablePath } : { channel: "chrome" });
}

export class Tab {
  /** @type {string[]} */
  errors = [];
  /** @type {string[]} Chromium logs every failed request as an error; these are their statuses. */
  refusals = [];
  /** @type {import("playwright-core").Request[]} */
  requests = [];

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.main = page.getByRole("main");
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("request", (request) => this.requests.push(request));
    page.on("pageerror", (error) => this.errors.push(String(error.stack)));
    page.on("dialog", (dialog) => {
      if (dialog.type() !== "beforeunload") this.errors.push(`a dialog opened: ${dialog.message()}`);
      return dialog.accept();
    });
    page.on("console", (message) => {
      const status = message.text().match(/^Failed to load resource: .*?(\d{3}|net::\w+)/)?.[1];
      if (status) this.refusals.push(status);
      else if (message.type() === "error") this.errors.push(message.text());
    });
  }

  /**
   * Waits for some text, and checks that nothing on the page was taken as markup.
   * @param {string | RegExp} text
   */
  async sees(text, within = this.page.locator("body")) {
    await within.getByText(text).filter({ visible: true }).first().waitFor();
    assert.equal(await this.page.locator("b, img[src=x]").count(), 0);
  }

  /** @param {string} name */
  press(name) {
    const dialog = this.page.locator("dialog[open], body:not(:has(dialog[open]))");
    return dialog.getByRole("button", { name, exact: true }).last().click();
  }

  /**
   * Follows a link, and waits for its page.
   * @param {string} name
   */
  follow(name) {
    return this.navigate(() => this.page.getByRole("link", { name, exact: true }).first().click());
  }

  /** @param {() => Promise<unknown>} action Something that makes the console draw a page. */
  async navigate(action) {
    const before = await this.page.locator("main > .page").elementHandle();
    await action();
    await before?.waitForElementState("hidden");
  }

  /**
   * Sends a message in the playground, and waits for the end of its turn.
   * @param {string} text
   */
  async say(text) {
    await this.field("Message").fill(text);
    await this.field("Message").press("Enter");
    await this.page.locator(".turn:last-child[aria-busy=false]").waitFor();
  }

  /**
   * Replaces a piece of the definition in the editor.
   * @param {string} old
   * @param {string} replacement
   */
  async edit(old, replacement) {
    const text = await this.field("Definition").inputValue();
    assert.ok(text.includes(old), text);
    await this.field("Definition").fill(text.replace(old, replacement));
  }

  /** @param {string} address From the `#` on. */
  visit(address) {
    return this.navigate(() => this.page.evaluate((hash) => location.assign(hash), address));
  }

  async reload() {
    await this.page.reload();
    await this.page.getByRole("heading", { level: 1 }).waitFor();
  }

  /** As when the user returns from another window. */
  refocus() {
    return this.page.evaluate(() => dispatchEvent(new Event("focus")));
  }

  /** @param {string | RegExp} text */
  loses(text) {
    return this.page.getByText(text).first().waitFor({ state: "detached" });
  }

  /** Answers the console as `serve` would, and not as `dev`. */
  hideDemoHost() {
    return this.page.route("**/console/host.json", (route) => route.fulfill({ json: { path: null } }));
  }

  /** @param {string} label */
  field(label) {
    return this.page.getByLabel(label, { exact: true });
  }

  /** @param {string[]} expectedRefusals */
  check(expectedRefusals) {
    assert.deepEqual(this.errors, []);
    assert.deepEqual(this.refusals, expectedRefusals);
  }
}
