// A host's site on an origin of its own, with the strictest policy and styles that must not get in.

import { once } from "node:events";
import { createServer } from "node:http";

/** @import { Account } from "../../console/support/forgium.js" */

const STYLES = `
  * { font: italic 19px/3 serif; letter-spacing: 3px; text-transform: uppercase; text-align: center; color: #500; }
  html { font-size: 40px; }
  p, button, textarea, dialog { display: none !important; }`;

export class Site {
  url = "";
  /** @type {string | undefined} Who is signed in. */
  user = "u1";
  /** @type {object} More fields for `POST /v1/sessions`. */
  session = {};
  /** @type {string[]} */
  tokens = [];
  attributes = 'session-url="/session"';
  scriptAttributes = "";
  pageAttributes = 'lang="en"';

  /** @param {Account} account Its key creates the sessions. */
  constructor(account) {
    this.account = account;
  }

  /** Starts serving, and lists the site among the account's origins. */
  async start() {
    const server = createServer((request, response) => this.#answer(request, response));
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    this.url = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
    await this.account.call("PUT", "/v1/settings", { allowed_origins: [this.url] });
    return this;
  }

  /**
   * @param {import("node:http").IncomingMessage} request
   * @param {import("node:http").ServerResponse} response
   */
  async #answer({ method, url }, response) {
    if (url === "/favicon.ico") return response.writeHead(204).end();
    if (url === "/site.css") return response.writeHead(200, { "content-type": "text/css" }).end(STYLES);
    if (method !== "POST") return this.#page(response);
    if (!this.user) return response.writeHead(401).end();
    const { token } = await this.account.call("POST", "/v1/sessions", { user_id: this.user, ...this.session });
    this.tokens.push(token);
    return response.end(JSON.stringify({ token }));
  }

  /** @param {import("node:http").ServerResponse} response */
  #page(response) {
    const forgium = this.account.forgium.url;
    const policy = `default-src 'none'; script-src ${forgium}; connect-src 'self' ${forgium};
      style-src ${this.url}/site.css; img-src ${this.url}/favicon.ico;
      require-trusted-types-for 'script'; trusted-types 'none'`;
    response.writeHead(200, {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": policy.replaceAll("\n", ""),
    });
    response.end(`<!doctype html><html ${this.pageAttributes}><title>Shop</title>
      <meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/site.css">
      <script src="${forgium}/widget.js" ${this.scriptAttributes}></script>
      <main><h1>Shop</h1><forgium-chat ${this.attributes}></forgium-chat></main>`);
  }
}
