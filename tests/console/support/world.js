// What every test starts from: one Forgium and one browser for its file, and an account of its own.

import { after, before } from "node:test";
import { launch, MARKUP, Tab } from "./browser.js";
import { Forgium } from "./forgium.js";
import { json, startStage } from "./stage.js";

export const CREDENTIAL = "cred_people";

/** @param {object} properties */
export const object = (properties) => ({ type: "object", additionalProperties: false, properties });

export class World {
  forgium = new Forgium();
  #browser = launch();

  /** @param {Record<string, string>} [settings] */
  constructor(settings) {
    before(() => this.forgium.start(settings));
    after(() => Promise.all([this.#browser.then((browser) => browser.close()), this.forgium.stop()]));
  }

  /** An account with a credential and a scripted host, and a lookup that it has not published yet. */
  async account() {
    const account = this.forgium.createAccount(`Acme ${MARKUP}`);
    const host = await startStage(json({ email: `ana@example.com ${MARKUP}` }));
    await account.call("PUT", `/v1/capability-credentials/${CREDENTIAL}`, { auth_type: "bearer", secret: "token" });
    const lookup = {
      name: "lookup_person",
      description: `Finds a person's email. ${MARKUP}`,
      when_to_use: "Use when the user asks for an email. Do not use for salaries.",
      method: "POST",
      url: `${host.url}/people`,
      auth: { type: "bearer", credential_ref: CREDENTIAL },
      input_schema: { ...object({ name: { type: "string", maxLength: 200 } }), required: ["name"] },
      output_schema: object({ email: { type: "string", maxLength: 200 } }),
      examples: [{ message: "What is the email of Ana?", arguments: { name: "Ana" } }],
      side_effect: "read",
      requires_approval: false,
      timeout_ms: 30000,
      retry_count: 0,
    };
    return { account, host, lookup };
  }

  /**
   * Opens the page of a published lookup.
   * @param {import("node:test").TestContext} test
   * @param {string[]} [refusals]
   */
  async openLookup(test, refusals) {
    const { account, host, lookup } = await this.account();
    const { id } = await account.publish(lookup);
    const tab = await this.open(test, account.link, { refusals });
    await tab.follow("Capabilities");
    await tab.sees(lookup.description);
    await tab.follow("lookup_person");
    return { account, host, lookup, id, path: `/v1/capabilities/${id}`, tab };
  }

  /**
   * @param {import("node:test").TestContext} test
   * @param {string} link
   * @param {{ refusals?: string[] } & import("playwright-core").BrowserContextOptions} [options]
   *   `refusals` are the error statuses that the test means to cause, in order.
   */
  async open(test, link, { refusals = [], ...options } = {}) {
    const page = await (await this.#browser).newPage(options);
    const tab = new Tab(page);
    test.after(async () => {
      await page.close();
      tab.check(refusals);
    });
    await page.goto(link);
    await page.getByRole("heading", { level: 1 }).waitFor();
    return tab;
  }
}
