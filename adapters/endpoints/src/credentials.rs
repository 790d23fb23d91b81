//! How a call is authorised. This is the only code that reads an endpoint's secret.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use forgium_core::capability::{Auth, Failure, FailureReason};
use forgium_core::identity::Source;
use reqwest::Url;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use secrecy::ExposeSecret;
use url::form_urlencoded;

use crate::Call;
use crate::guard::Clients;
use crate::oauth::Tokens;

/// A credential, ready to be sent. It has no `Debug`.
pub(crate) struct Credential<'a> {
    place: Place<'a>,
    /// Each form in which a careless host might echo it, beginning with the one that is sent.
    secrets: Vec<String>,
}

enum Place<'a> {
    Header(HeaderName, HeaderValue),
    Query(&'a str, &'a str),
}

impl<'a> Credential<'a> {
    pub async fn of(call: Call<'a>, tokens: &Tokens, clients: &Clients) -> Result<Self, Failure> {
        let auth = &call.capability.definition.auth;
        let secret = match auth.credential() {
            Some((name, _)) => call.account.credential(name).map(|it| it.expose_secret()),
            None => call.identity.value_of(&Source::UserToken),
        };
        let secret = secret.ok_or_else(unusable)?;
        let Auth::Oauth2(client) = auth else {
            return Self::presenting(auth, secret).ok_or_else(unusable);
        };
        // Boxed, so that other calls do not carry room for a token request.
        let token = Box::pin(tokens.get(call, client, secret, clients)).await?;
        let mut credential = Self::bearer(token.expose_secret()).ok_or_else(unusable)?;
        credential.secrets.push(secret.to_owned());
        Ok(credential)
    }

    /// Puts `secret` where `auth` says. For an OAuth client, it is an access token.
    pub fn presenting(auth: &'a Auth, secret: &'a str) -> Option<Self> {
        match auth {
            Auth::Bearer { .. } | Auth::UserToken | Auth::Oauth2(_) => Self::bearer(secret),
            Auth::Basic { .. } => Self::basic(secret),
            Auth::ApiKey {
                query: Some(name), ..
            } => Some(Self::in_query(name, secret)),
            Auth::ApiKey { header, .. } => {
                // A key may be stored with its prefix, as in "token 9f8e", and echoed without it.
                let bare = secret.rsplit(' ').next()?;
                Self::in_header(header.as_ref()?.try_into().ok()?, secret, &[secret, bare])
            }
        }
    }

    pub fn add_to(&self, url: &mut Url, headers: &mut HeaderMap) {
        match &self.place {
            Place::Header(name, value) => _ = headers.insert(name, value.clone()),
            Place::Query(name, key) => _ = url.query_pairs_mut().append_pair(name, key),
        }
    }

    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.secrets.iter().map(String::as_str)
    }

    /// A token is often pasted with the start of the header that it was copied from.
    fn bearer(pasted: &str) -> Option<Self> {
        let token = without(without(pasted, "authorization:"), "bearer ");
        Self::in_header(AUTHORIZATION, &format!("Bearer {token}"), &[token])
    }

    /// Some APIs take their key as the user, with no password.
    fn basic(login: &str) -> Option<Self> {
        let (encoded, (user, password)) = (BASE64.encode(login), login.split_once(':')?);
        let key = if password.is_empty() { user } else { password };
        Self::in_header(
            AUTHORIZATION,
            &format!("Basic {encoded}"),
            &[&encoded, login, key],
        )
    }

    fn in_header(name: HeaderName, value: &str, secrets: &[&str]) -> Option<Self> {
        Some(Self {
            place: Place::Header(name, sensitive(value)?),
            secrets: secrets.iter().map(|&it| it.to_owned()).collect(),
        })
    }

    fn in_query(name: &'a str, key: &'a str) -> Self {
        Self {
            place: Place::Query(name, key),
            secrets: vec![form_encoded(key), key.to_owned()],
        }
    }
}

fn without<'a>(text: &'a str, prefix: &str) -> &'a str {
    match text.split_at_checked(prefix.len()) {
        Some((start, rest)) if start.eq_ignore_ascii_case(prefix) => rest.trim_start(),
        _ => text,
    }
}

pub(crate) fn form_encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// A header value that `Debug` does not print.
pub(crate) fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_bytes(text.as_bytes()).ok()?;
    value.set_sensitive(true);
    Some(value)
}

pub(crate) fn unusable() -> Failure {
    let detail = "The capability's credential cannot be used. Store it again.";
    Failure::new(FailureReason::CredentialUnavailable, detail)
}
