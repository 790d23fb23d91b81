// Checks that a request comes from Forgium, unchanged and for the first time. Needs `jose`.

import { createHash, timingSafeEqual } from "node:crypto";
import { createRemoteJWKSet, jwtVerify } from "jose";

const JWKS_PATH = "/.well-known/forgium/capability-context/v1/jwks.json";
const LIFETIME_SECONDS = 300;
const SKEW_SECONDS = 60;

/** @param {string | Uint8Array} data */
const sha256 = (data) => createHash("sha256").update(data).digest();

/**
 * Remembers each `jti` in this process. With several processes, use a store that they share, such
 * as Redis's `SET jti 1 NX EXAT until`.
 */
function inMemory() {
  const seen = new Set();
  return (/** @type {string} */ jti, /** @type {number} */ until) => {
    if (seen.has(jti)) return false;
    seen.add(jti);
    setTimeout(() => seen.delete(jti), until * 1000 - Date.now()).unref();
    return true;
  };
}

/**
 * @param {object} options
 * @param {string} options.issuer Forgium's public URL.
 * @param {string} options.origin This host's origin, as the manifest's URLs give it.
 * @param {string} options.token The secret stored under the capability's `credential_ref`.
 * @param {(jti: string, until: number) => boolean | Promise<boolean>} [options.isFirstUse]
 */
export function createVerifier({ issuer, origin, token, isFirstUse = inMemory() }) {
  const keys = createRemoteJWKSet(new URL(issuer + JWKS_PATH), { cacheMaxAge: 300_000 });

  /**
   * Returns the claims, or throws. Never log the error whole: it can hold the claims.
   * @param {import("node:http").IncomingMessage} request In Express, its `url` must be `originalUrl`.
   * @param {Uint8Array} body The raw bytes, before any JSON parser.
   */
  return async function verify({ method, url, headers }, body) {
    if (!timingSafeEqual(sha256(headers.authorization ?? ""), sha256(`Bearer ${token}`))) {
      throw new Error("wrong bearer token");
    }
    const { payload: claims, protectedHeader } = await jwtVerify(String(headers["forgium-context"]), keys, {
      algorithms: ["EdDSA"],
      typ: "forgium-context+jwt",
      issuer,
      audience: origin,
      requiredClaims: ["exp", "jti"],
      maxTokenAge: LIFETIME_SECONDS,
      clockTolerance: SKEW_SECONDS,
    });
    const expiry = Number(claims.exp);
    if (!protectedHeader.kid) throw new Error("no kid");
    if (expiry > Number(claims.iat) + LIFETIME_SECONDS) throw new Error("too long-lived");
    if (claims.method !== method) throw new Error("wrong method");
    if (claims.url !== origin + url) throw new Error("wrong URL");
    if (claims.body_sha256 !== sha256(body).toString("hex")) throw new Error("the body was changed");
    if (!(await isFirstUse(String(claims.jti), expiry + SKEW_SECONDS + 1))) throw new Error("replayed");
    return claims;
  };
}
