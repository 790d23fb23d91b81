//! OAuth 2's client credentials grant. Tokens live only in this node's memory, and calls that need
//! one at the same moment share one request for it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use forgium_core::capability::{Failure, FailureReason, OAuthClient};
use forgium_core::document::scalar_text;
use forgium_core::id::AccountId;
use forgium_outbound::http::{Download, JSON};
use quick_cache::sync::Cache;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Client, Response, StatusCode, Url};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;
use url::form_urlencoded::Serializer;

use crate::Call;
use crate::credentials::{form_encoded, unusable};
use crate::guard::{Clients, connection_failure};

const CACHED_CLIENTS: usize = 10_000;
const MAX_TOKEN_REPLY_BYTES: usize = 64 << 10;
/// For a token that does not say. If it ends sooner, a 401 has it renewed.
const USUAL_LIFETIME: Duration = Duration::from_secs(60 * 60);
const LONGEST_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
const RENEWAL_MARGIN: Duration = Duration::from_secs(30);

/// The secret's digest is part of it, so that a rotated secret gets a new token.
type Key = (AccountId, OAuthClient, [u8; 32]);

pub(crate) struct Tokens(Cache<Key, Arc<Mutex<Slot>>>);

#[derive(Default)]
enum Slot {
    #[default]
    Empty,
    Held {
        token: SecretString,
        until: Instant,
    },
    /// Those who were waiting for that request share its failure, and do not each try in turn.
    Failed {
        failure: Failure,
        at: Instant,
    },
}

impl Tokens {
    pub fn new() -> Self {
        Self(Cache::new(CACHED_CLIENTS))
    }

    pub async fn get(
        &self,
        call: Call<'_>,
        client: &OAuthClient,
        secret: &str,
        clients: &Clients,
    ) -> Result<SecretString, Failure> {
        let (slot, asked_at) = (self.slot(call, client, secret), Instant::now());
        let mut slot = slot.lock().await;
        match &*slot {
            Slot::Held { token, until } if asked_at < *until => return Ok(token.clone()),
            Slot::Failed { failure, at } if asked_at < *at => return Err(failure.clone()),
            _ => {}
        }
        let allowed = call.capability.definition.timeout();
        let fetched = tokio::time::timeout(allowed, fetch(client, secret, clients)).await;
        let too_slow = || {
            Failure::new(
                FailureReason::Timeout,
                "The token_url did not answer in time.",
            )
        };
        let fetched = fetched.unwrap_or_else(|_| Err(too_slow()));
        let now = Instant::now();
        *slot = match fetched.clone() {
            Ok((token, lifetime)) => {
                let until = now + lifetime - RENEWAL_MARGIN.min(lifetime / 4);
                Slot::Held { token, until }
            }
            Err(failure) => Slot::Failed { failure, at: now },
        };
        fetched.map(|(token, _)| token)
    }

    /// Drops a token that an endpoint has refused, unless another call has replaced it already.
    pub async fn discard(&self, call: Call<'_>, client: &OAuthClient, refused: &str) {
        let Some(secret) = call.account.credential(&client.credential_ref) else {
            return;
        };
        let slot = self.slot(call, client, secret.expose_secret());
        let mut slot = slot.lock().await;
        if matches!(&*slot, Slot::Held { token, .. } if token.expose_secret() == refused) {
            *slot = Slot::Empty;
        }
    }

    fn slot(&self, call: Call<'_>, client: &OAuthClient, secret: &str) -> Arc<Mutex<Slot>> {
        let key = (
            call.account.id,
            client.clone(),
            Sha256::digest(secret).into(),
        );
        let empty = || Ok::<_, std::convert::Infallible>(Arc::default());
        let Ok(slot) = self.0.get_or_insert_with(&key, empty);
        slot
    }
}

/// Every server must take the client's secret as Basic, but some take it only in the form.
async fn fetch(
    client: &OAuthClient,
    secret: &str,
    clients: &Clients,
) -> Result<(SecretString, Duration), Failure> {
    let url: Url = client.token_url.parse().map_err(|_| unusable())?;
    let http = clients.for_url(&url)?;
    let mut form = vec![("grant_type", "client_credentials")];
    form.extend(client.scope.as_deref().map(|scope| ("scope", scope)));

    let login = (form_encoded(&client.client_id), form_encoded(secret));
    let mut response = post(http, &url, &form, Some(login)).await?;
    if matches!(
        response.status(),
        StatusCode::BAD_REQUEST | StatusCode::UNAUTHORIZED
    ) {
        form.extend([
            ("client_id", client.client_id.as_str()),
            ("client_secret", secret),
        ]);
        response = post(http, &url, &form, None).await?;
    }
    let status = response.status();
    if !status.is_success() {
        return Err(refusal(status));
    }
    let body = Download::of(response).whole(MAX_TOKEN_REPLY_BYTES).await;
    read_token(&body.map_err(|error| connection_failure(&error))?).ok_or_else(|| {
        let detail = "The token_url did not answer with a bearer access_token.";
        Failure::new(FailureReason::CredentialUnavailable, detail)
    })
}

async fn post(
    http: &Client,
    url: &Url,
    form: &[(&str, &str)],
    login: Option<(String, String)>,
) -> Result<Response, Failure> {
    let body = Serializer::new(String::new()).extend_pairs(form).finish();
    let mut request = http
        .post(url.clone())
        .header(ACCEPT, JSON)
        .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
        .body(body);
    if let Some((id, secret)) = login {
        request = request.basic_auth(id, Some(secret));
    }
    request
        .send()
        .await
        .map_err(|error| connection_failure(&error))
}

fn refusal(status: StatusCode) -> Failure {
    let code = status.as_u16();
    if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
        return Failure {
            is_transient: true,
            ..Failure::new(
                FailureReason::EndpointError,
                format!("The token_url answered {code}."),
            )
        };
    }
    let detail =
        format!("The token_url answered {code}. Check client_id, scope and the stored secret.");
    Failure::new(FailureReason::CredentialUnavailable, detail)
}

fn read_token(body: &[u8]) -> Option<(SecretString, Duration)> {
    let reply: Value = serde_json::from_slice(body).ok()?;
    let kind = reply["token_type"].as_str().unwrap_or("bearer");
    let token = reply["access_token"].as_str().filter(|it| !it.is_empty())?;
    let seconds = scalar_text(&reply["expires_in"]).and_then(|it| it.parse().ok());
    let lifetime = seconds.map_or(USUAL_LIFETIME, Duration::from_secs);
    kind.eq_ignore_ascii_case("bearer")
        .then(|| (token.into(), lifetime.min(LONGEST_LIFETIME)))
}
