// The real binary, as `forgium dev`, with a fresh account for each test.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const BINARY = process.env.FORGIUM_BINARY ?? assert.fail("FORGIUM_BINARY must name the binary; `make test` sets it");

export class Forgium {
  #folder = mkdtempSync(join(tmpdir(), "forgium-console-"));
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #process;
  log = "";
  /** The signed-in link that `dev` printed, to its demo account. */
  link = "";

  get url() {
    return new URL(this.link).origin;
  }

  /** The account that `dev` made, whose ID it does not print. */
  get demo() {
    return new Account(this, "", this.link.split("#key=")[1]);
  }

  /** @param {Record<string, string>} [settings] */
  async start(settings) {
    const env = { PATH: process.env.PATH, FORGIUM_EMBEDDING_MODEL: "none", RUST_LOG: "debug", ...settings };
    const child = spawn(BINARY, ["dev", "--listen", "127.0.0.1:0", "--data-dir", this.#folder], { env });
    this.#process = child;
    child.stderr.on("data", (text) => {
      this.log += text;
    });
    for await (const line of createInterface(child.stdout)) {
      this.link = line.match(/Console +(\S+)/)?.[1] ?? "";
      if (this.link) return;
    }
    assert.fail(`dev printed no console link:\n${this.log}`);
  }

  async stop() {
    if (this.#process?.kill("SIGINT")) await once(this.#process, "exit");
    rmSync(this.#folder, { recursive: true });
  }

  /** @param {string} name */
  createAccount(name) {
    const { account_id: id, api_key: key } = this.operate("account", "create", name, "--language", "en");
    return new Account(this, id, key);
  }

  /** @param {string[]} command An operator's. */
  operate(...command) {
    const kept = (/** @type {string} */ file) => readFileSync(join(this.#folder, file), "utf8");
    const env = { FORGIUM_DATABASE_URL: kept("database-url"), FORGIUM_MASTER_KEY: kept("master-key") };
    return JSON.parse(execFileSync(BINARY, [...command, "--json"], { env, encoding: "utf8" }));
  }
}

export class Account {
  /**
   * @param {Forgium} forgium
   * @param {string} id
   * @param {string} key
   */
  constructor(forgium, id, key) {
    this.forgium = forgium;
    this.id = id;
    this.key = key;
    this.link = `${forgium.url}/console#key=${key}`;
  }

  /** @param {"admin" | "chat" | "audit"} scope */
  async withScope(scope, label = "Another key") {
    return new Account(this.forgium, this.id, (await this.call("POST", "/v1/keys", { scope, label })).api_key);
  }

  /**
   * The reply's text. It must be a success.
   * @param {string} method
   * @param {string} path
   * @param {object | string} [body]
   * @param {number} [revision]
   */
  async raw(method, path, body, revision) {
    const headers = new Headers({ authorization: `Bearer ${this.key}`, "content-type": "application/json" });
    if (revision) headers.set("if-match", String(revision));
    const text = typeof body === "object" ? JSON.stringify(body) : body;
    const response = await fetch(this.forgium.url + path, { method, headers, body: text });
    const reply = await response.text();
    assert.ok(response.ok, reply);
    return reply;
  }

  /** @param {Parameters<Account["raw"]>} request */
  async call(...request) {
    return JSON.parse(await this.raw(...request));
  }

  /** Revokes the key that this account is held by. */
  async revokeKey() {
    await this.raw("DELETE", `/v1/keys/${(await this.call("GET", "/v1/account")).key_id}`);
  }

  /** @param {object} capability */
  publish(capability) {
    return this.call("POST", "/v1/capabilities", { domain: "people", capability });
  }

  /**
   * @param {string} user
   * @param {string} text
   */
  say(user, text) {
    return this.call("POST", "/v1/channels/http/messages", { data: { user_id: user, text } });
  }
}
