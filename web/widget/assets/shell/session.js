// The signed-in user's token. It lives only in memory, and is asked for again once Forgium refuses it.

import { REQUEST_TIMEOUT_MS } from "../conversation/client.js";
import { Problem } from "../conversation/problem.js";

/** @typedef {{ subject: string, language: string, suggestions: string[] }} Profile */
/** @typedef {() => Promise<string | null | undefined>} GetToken Nothing means that nobody is signed in. */

export class Session {
  #baseUrl;
  #getToken;
  #onProfile;
  /** @type {Promise<{ token: string, profile: Profile }> | undefined} */
  #current;

  /**
   * @param {string} baseUrl
   * @param {GetToken} getToken
   * @param {(profile?: Profile) => void} onProfile Told whose each new token is, or that nobody is signed in.
   */
  constructor(baseUrl, getToken, onProfile) {
    this.#baseUrl = baseUrl;
    this.#getToken = getToken;
    this.#onProfile = onProfile;
  }

  /** Asks the host anew who is signed in. */
  renew() {
    const opening = this.#open(() => this.#current === opening);
    this.#current = opening;
    opening.catch(() => {
      if (this.#current === opening) this.#current = undefined;
    });
    return opening;
  }

  /**
   * Gives only this user's tokens, so that what one user wrote is never sent as the next.
   * @param {string} subject
   * @returns {import("../conversation/client.js").TokenSource}
   */
  tokensOf(subject) {
    return async (refused) => {
      const known = this.#current ?? this.renew();
      const isStale = (await known).token === refused;
      // Another request may have renewed it meanwhile.
      const isRenewed = this.#current !== known;
      const { token, profile } = await (isStale ? (isRenewed && this.#current) || this.renew() : known);
      if (profile.subject !== subject) throw new Problem("signed_out", "Another user has signed in.");
      return token;
    };
  }

  /**
   * @param {() => boolean} isLatest A slow answer about the last user must not undo a newer one.
   * @returns {Promise<{ token: string, profile: Profile }>}
   */
  async #open(isLatest) {
    const token = await within(REQUEST_TIMEOUT_MS, this.#getToken);
    if (!token) {
      if (isLatest()) this.#onProfile();
      throw new Problem("signed_out", "The host says that nobody is signed in.");
    }
    const profile = await this.#profileOf(token);
    if (isLatest()) this.#onProfile(profile);
    return { token, profile };
  }

  /**
   * @param {string} token
   * @returns {Promise<Profile>}
   */
  async #profileOf(token) {
    const response = await fetch(`${this.#baseUrl}/v1/session`, {
      headers: { authorization: `Bearer ${token}` },
      credentials: "omit",
      cache: "no-store",
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    }).catch(() => {
      // A browser does not tell a script which of the two it was.
      const detail = `${this.#baseUrl} is out of reach, or the account's allowed_origins lacks ${location.origin}.`;
      throw new Problem("unreachable", detail);
    });
    if (!response.ok) throw await Problem.of(response);
    return response.json();
  }
}

/**
 * Asks the host's own URL, which knows the user by the page's cookies.
 * @param {string} url
 * @returns {ReturnType<GetToken>}
 */
export async function tokenFrom(url) {
  const response = await fetch(url, { method: "POST", headers: { accept: "application/json" } });
  const token = response.ok && (await response.json().catch(() => null))?.token;
  if (typeof token === "string") return token;
  // Many frameworks send a visitor to their sign-in page in place of a 401.
  if (response.status === 401 || response.status === 403 || response.redirected) return undefined;
  throw new Problem(
    "no_session",
    `${url} must answer a POST with {"token"}, and its HTTP ${response.status} had none.`,
  );
}

/**
 * @param {number} limit In milliseconds.
 * @param {GetToken} getToken
 * @returns {ReturnType<GetToken>}
 */
function within(limit, getToken) {
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(new Problem("unreachable", "The host gave no token in time.")), limit);
    Promise.resolve(getToken()).then(resolve, reject);
  });
}
