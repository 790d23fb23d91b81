"""Checks that a request comes from Forgium, unchanged and for the first time. Needs `PyJWT[crypto]`."""

import hashlib
import hmac
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import Any

import jwt

JWKS_PATH = "/.well-known/forgium/capability-context/v1/jwks.json"
LIFETIME_SECONDS = 300
SKEW_SECONDS = 60


class Refused(Exception):
    """The request is not a call from Forgium."""


def in_memory() -> Callable[[str, int], bool]:
    """Remembers each `jti` in this process.

    With several processes, use a store that they share, such as Redis's `SET jti 1 NX EXAT until`.
    """
    seen: OrderedDict[str, int] = OrderedDict()
    lock = threading.Lock()

    def is_first_use(jti: str, until: int) -> bool:
        with lock:
            while seen and next(iter(seen.values())) < time.time():
                seen.popitem(last=False)
            is_new = jti not in seen
            seen[jti] = until
            return is_new

    return is_first_use


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise Refused(otherwise)


class Verifier:
    """`issuer` is Forgium's public URL, `origin` is this host's as the manifest's URLs give it, and
    `token` is the secret stored under the capability's `credential_ref`."""

    def __init__(
        self, issuer: str, origin: str, token: str, is_first_use: Callable[[str, int], bool] | None = None
    ) -> None:
        self.issuer, self.origin = issuer, origin
        self.authorization = f"Bearer {token}".encode()
        self.is_first_use = is_first_use or in_memory()
        self.keys = jwt.PyJWKClient(issuer + JWKS_PATH, lifespan=300)

    def verify(self, method: str, target: str, headers: Mapping[str, str], body: bytes) -> dict[str, Any]:
        """Returns the claims, or raises Refused. May block while it fetches the keys.

        `target` is the path and query as sent, and `body` the raw bytes, before any JSON parser.
        """
        authorization = headers.get("authorization", "").encode()
        require(hmac.compare_digest(authorization, self.authorization), "wrong bearer token")
        context = headers.get("forgium-context", "")
        try:
            header = jwt.get_unverified_header(context)
            claims = jwt.decode(
                context,
                self.keys.get_signing_key(header.get("kid", "")),
                algorithms=["EdDSA"],
                issuer=self.issuer,
                audience=self.origin,
                leeway=SKEW_SECONDS,
                options={"require": ["iat", "exp", "jti", "method", "url", "body_sha256"]},
            )
        except jwt.PyJWTError as error:
            raise Refused(type(error).__name__) from None
        require(header.get("typ") == "forgium-context+jwt", "wrong typ")
        require(claims["exp"] <= claims["iat"] + LIFETIME_SECONDS, "too long-lived")
        require(claims["method"] == method, "wrong method")
        require(claims["url"] == self.origin + target, "wrong URL")
        require(claims["body_sha256"] == hashlib.sha256(body).hexdigest(), "the body was changed")
        require(self.is_first_use(claims["jti"], claims["exp"] + SKEW_SECONDS + 1), "replayed")
        return claims
