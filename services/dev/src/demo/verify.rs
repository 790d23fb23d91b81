//! The checks that any host must make of `Forgium-Context`. They use a general JWT library and the
//! published keys, and none of the code that signs.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use axum::http::header::ACCEPT_LANGUAGE;
use axum::http::request::Parts;
use forgium_text::{Language, Locale};
use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use reqwest::Method;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;

use super::expiring::Expiring;
use super::forgium::{Forgium, send};

const TOKEN_TYPE: &str = "forgium-context+jwt";
const LIFETIME_SECONDS: u64 = 300;
const SKEW_SECONDS: u64 = 60;
/// From the first moment that a context can be accepted to just past the last.
const REPLAY_WINDOW: Duration = Duration::from_secs(LIFETIME_SECONDS + 2 * SKEW_SECONDS + 1);
const KEYS_MAX_AGE: Duration = Duration::from_secs(300);
const KEYS_PATH: [&str; 5] = [
    ".well-known",
    "forgium",
    "capability-context",
    "v1",
    "jwks.json",
];

/// On whose behalf Forgium is calling.
#[derive(Clone)]
pub struct Caller {
    pub subject_id: String,
    pub conversation_id: String,
    pub language: Language,
}

#[derive(Deserialize)]
struct Claims {
    iat: u64,
    exp: u64,
    jti: String,
    subject_id: String,
    conversation_id: String,
    method: String,
    url: String,
    body_sha256: String,
}

pub struct Verifier {
    origin: String,
    validation: Validation,
    keys: Mutex<Option<(Instant, JwkSet)>>,
    seen: Mutex<Expiring<()>>,
}

impl Verifier {
    pub fn new(issuer: &str, origin: &str) -> Self {
        let mut validation = Validation::new(Algorithm::EdDSA);
        validation.set_issuer(&[issuer]);
        validation.set_audience(&[origin]);
        validation.set_required_spec_claims(&["iss", "aud", "exp"]);
        validation.leeway = SKEW_SECONDS;
        Self {
            origin: origin.to_owned(),
            validation,
            keys: Mutex::default(),
            seen: Mutex::new(Expiring::new(REPLAY_WINDOW)),
        }
    }

    pub async fn verify(&self, forgium: &Forgium, request: &Parts, body: &[u8]) -> Result<Caller> {
        let token = request.headers.get("forgium-context");
        let token = token.context("Forgium-Context is missing")?;
        let header = jsonwebtoken::decode_header(token)?;
        ensure!(header.typ.as_deref() == Some(TOKEN_TYPE), "wrong typ");
        let key = self.key(forgium, &header.kid.context("no kid")?).await?;
        let claims = jsonwebtoken::decode::<Claims>(token, &key, &self.validation)?.claims;

        let now = jsonwebtoken::get_current_timestamp();
        ensure!(claims.iat <= now + SKEW_SECONDS, "issued in the future");
        ensure!(
            claims.exp <= claims.iat + LIFETIME_SECONDS,
            "too long-lived"
        );
        ensure!(claims.method == request.method.as_str(), "wrong method");
        let url = format!("{}{}", self.origin, request.uri);
        ensure!(claims.url == url, "wrong URL");
        let body_sha256 = hex::encode(Sha256::digest(body));
        ensure!(claims.body_sha256 == body_sha256, "the body was changed");
        ensure!(self.seen.lock().await.add(&claims.jti, ()), "replayed");
        let locale = request.headers.get(ACCEPT_LANGUAGE);
        let locale = locale.and_then(|tag| Locale::parse(tag.to_str().ok()?));
        Ok(Caller {
            language: locale.map(|it| it.language).unwrap_or_default(),
            subject_id: claims.subject_id,
            conversation_id: claims.conversation_id,
        })
    }

    async fn key(&self, forgium: &Forgium, kid: &str) -> Result<DecodingKey> {
        let mut cached = self.keys.lock().await;
        cached.take_if(|(at, keys)| at.elapsed() > KEYS_MAX_AGE || keys.find(kid).is_none());
        let (_, keys) = match &mut *cached {
            Some(fresh) => fresh,
            None => {
                let keys = send(forgium.request(Method::GET, &KEYS_PATH)).await?;
                cached.insert((Instant::now(), keys))
            }
        };
        let key = keys.find(kid).context("unknown kid")?;
        Ok(DecodingKey::from_jwk(key)?)
    }
}
