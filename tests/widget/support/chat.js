// The widget in a tab, as its user and its host's page meet it.

import assert from "node:assert/strict";
import axe from "axe-core";

/** @import { Tab } from "../../console/support/browser.js" */
/** @import { World } from "../../console/support/world.js" */

export const MESSAGES = "**/v1/channels/http/messages";
export const PHONE = { viewport: { width: 360, height: 640 }, isMobile: true, hasTouch: true };

/**
 * Opens a page, and from then on records the widget's events.
 * @param {World} world
 * @param {Parameters<World["open"]>} visit
 */
export async function openChat(world, ...visit) {
  const tab = await world.open(...visit);
  await tab.page.addInitScript(recordEvents);
  await tab.page.evaluate(recordEvents);
  return new Chat(tab);
}

function recordEvents() {
  /** @type {[string, unknown][]} */
  const raised = [];
  Object.assign(window, { raised });
  for (const name of ["confirm", "select", "dismiss", "handoff", "reply", "trace", "error", "toggle"]) {
    addEventListener(`forgium-${name}`, (event) => raised.push([name, /** @type {CustomEvent} */ (event).detail]));
  }
}

export class Chat {
  /** @param {Tab} tab */
  constructor(tab) {
    this.tab = tab;
    this.page = tab.page;
    this.element = tab.page.locator("forgium-chat");
    this.box = this.element.locator("textarea");
    this.turns = this.element.locator(".turn");
    this.reply = this.element.locator(".reply").last();
    this.card = this.element.locator(".card").last();
  }

  /** @param {string | RegExp} text */
  sees(text) {
    return this.tab.sees(text, this.element);
  }

  /** @param {string} name */
  button(name) {
    return this.element.getByRole("button", { name, exact: true });
  }

  /** @param {string} text */
  async send(text) {
    await this.box.fill(text);
    await this.box.press("Enter");
  }

  /**
   * Sends a message, and waits for the end of its turn.
   * @param {string} text
   */
  async say(text) {
    await this.send(text);
    await this.settled();
  }

  settled() {
    return this.element.locator(".turn:last-child:not([data-state=waiting])").waitFor();
  }

  /** @param {import("playwright-core").Locator} locator */
  hasFocus(locator) {
    return locator.evaluate((element) => element.matches(":focus"));
  }

  /**
   * The details of the events of one name.
   * @param {string} name
   */
  async raised(name) {
    /** @type {[string, Record<string, unknown>][]} */
    const raised = await this.page.evaluate("raised");
    return raised.filter(([other]) => other === name).map(([, detail]) => detail);
  }

  /**
   * Has the page answer the next event of a name.
   * @param {string} name
   * @param {object | "rejection" | "silence"} answer
   */
  answerNext(name, answer) {
    const listen = (/** @type {[string, unknown]} */ [name, answer]) => {
      const given = () => {
        if (answer === "rejection") return Promise.reject(new Error("down"));
        return answer === "silence" ? new Promise(() => {}) : answer;
      };
      addEventListener(`forgium-${name}`, (event) => Object(event).respondWith(given()), { once: true });
    };
    return this.page.evaluate(listen, /** @type {[string, unknown]} */ ([name, answer]));
  }

  /** @param {string} ending Of the URL. */
  posted(ending) {
    return this.tab.requests.filter((request) => request.method() === "POST" && request.url().endsWith(ending));
  }

  /** Everything that the browser keeps for the site. */
  stored() {
    return this.page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }, document.cookie]));
  }

  /** Fails on anything that axe finds, in light and in dark. */
  async isAccessible() {
    if (!(await this.page.evaluate("'axe' in window"))) await this.page.evaluate(axe.source);
    for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
      await this.page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      /** @type {axe.AxeResults} */
      const { violations } = await this.page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
      const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
      assert.deepEqual(found, [], colorScheme);
    }
  }
}
