//! `Forgium-Context`: the signed statement that travels with every call to a host, and the keys
//! that hosts check it with.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::capability::{Capability, Request, Revision};
use crate::id::{AccountId, CapabilityId};
use crate::time::Timestamp;

const LIFETIME: Duration = Duration::from_secs(5 * 60);
const CLOCK_SKEW: Duration = Duration::from_secs(60);

/// How long a host may cache the JWKS.
pub const JWKS_MAX_AGE: Duration = Duration::from_secs(5 * 60);
/// How long a node may go on signing from its copy of the key ring.
pub const KEY_RING_MAX_AGE: Duration = Duration::from_secs(1);
/// A new key is published this long before it signs, so that every cached JWKS holds it by then.
pub const KEY_NOTICE: Duration = JWKS_MAX_AGE.saturating_add(CLOCK_SKEW);
/// A replaced key stays published until the last context that it signed has expired.
pub const KEY_AFTERLIFE: Duration = LIFETIME
    .saturating_add(CLOCK_SKEW)
    .saturating_add(KEY_RING_MAX_AGE);

/// On whose behalf a call is made.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub account_id: AccountId,
    pub subject_id: &'a str,
    pub conversation_id: &'a str,
}

#[derive(Serialize)]
pub struct Claims<'a> {
    iss: &'a str,
    aud: String,
    iat: i64,
    exp: i64,
    jti: String,
    account_id: AccountId,
    subject_id: &'a str,
    conversation_id: &'a str,
    capability_id: CapabilityId,
    revision: Revision,
    method: &'a str,
    url: &'a str,
    body_sha256: String,
}

impl<'a> Claims<'a> {
    pub fn new(
        issuer: &'a str,
        caller: Caller<'a>,
        capability: &Capability,
        request: &'a Request,
        now: Timestamp,
        nonce: Uuid,
    ) -> Self {
        Self {
            iss: issuer,
            aud: request.url.origin().ascii_serialization(),
            iat: now.unix_seconds(),
            exp: (now + LIFETIME).unix_seconds(),
            jti: nonce.simple().to_string(),
            account_id: caller.account_id,
            subject_id: caller.subject_id,
            conversation_id: caller.conversation_id,
            capability_id: capability.id,
            revision: capability.revision,
            method: request.method.as_str(),
            url: request.url.as_str(),
            body_sha256: hex::encode(Sha256::digest(&request.body)),
        }
    }
}

/// An Ed25519 private key with its id.
pub struct PrivateKey {
    key: SigningKey,
    kid: String,
    context_header: String,
}

impl PrivateKey {
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        let key = SigningKey::from_bytes(seed);
        let kid = Jwk::new(key.verifying_key().as_bytes()).kid;
        let header = json!({"alg": "EdDSA", "kid": kid, "typ": "forgium-context+jwt"});
        let context_header = BASE64.encode(header.to_string());
        Self {
            key,
            kid,
            context_header,
        }
    }

    pub fn kid(&self) -> &str {
        &self.kid
    }

    pub fn public_bytes(&self) -> [u8; 32] {
        self.key.verifying_key().to_bytes()
    }

    /// A base64url signature.
    pub fn sign(&self, message: &[u8]) -> String {
        BASE64.encode(self.key.sign(message).to_bytes())
    }

    /// The compact JWS.
    pub fn sign_context(&self, claims: &Claims<'_>) -> String {
        let payload = serde_json::to_vec(claims).expect("claims are plain data");
        let signed = format!("{}.{}", self.context_header, BASE64.encode(payload));
        format!("{signed}.{}", self.sign(signed.as_bytes()))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Jwks {
    pub keys: Vec<Jwk>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Jwk {
    kty: String,
    crv: String,
    alg: String,
    #[serde(rename = "use")]
    usage: String,
    kid: String,
    x: String,
}

impl Jwk {
    /// The `kid` is the key's RFC 7638 thumbprint.
    pub fn new(public_key: &[u8]) -> Self {
        let x = BASE64.encode(public_key);
        let canonical = json!({"crv": "Ed25519", "kty": "OKP", "x": x});
        Self {
            kty: "OKP".into(),
            crv: "Ed25519".into(),
            alg: "EdDSA".into(),
            usage: "sig".into(),
            kid: BASE64.encode(Sha256::digest(canonical.to_string())),
            x,
        }
    }
}

impl Jwks {
    pub fn find(&self, kid: &str) -> Option<VerifyingKey> {
        let jwk = self.keys.iter().find(|jwk| jwk.kid == kid)?;
        VerifyingKey::try_from(BASE64.decode(&jwk.x).ok()?.as_slice()).ok()
    }
}

/// Checks a signature made by [`PrivateKey::sign`].
pub(crate) fn is_signed_by(key: &VerifyingKey, message: &[u8], signature: &str) -> bool {
    let bytes = BASE64.decode(signature).unwrap_or_default();
    ed25519_dalek::Signature::from_slice(&bytes)
        .is_ok_and(|signature| key.verify_strict(message, &signature).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The example of RFC 8037, appendix A.3.
    #[test]
    fn the_kid_is_the_standard_thumbprint() {
        let public_key = BASE64.decode("11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo");
        let jwk = Jwk::new(&public_key.unwrap());
        assert_eq!(jwk.kid, "kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k");
    }
}
