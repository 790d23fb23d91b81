//! How a call is authorised. This is the only code that reads an endpoint's secret.

use forgium_core::capability::{Auth, AuthType};
use forgium_store::Snapshot;
use reqwest::header::{AUTHORIZATION, HeaderName, HeaderValue};
use secrecy::ExposeSecret;

/// The header that carries the credential, or `None` if the stored one cannot be used.
pub(crate) fn header(account: &Snapshot, auth: &Auth) -> Option<(HeaderName, HeaderValue)> {
    let secret = account.credential(&auth.credential_ref)?.expose_secret();
    let (name, value) = match auth.kind {
        AuthType::Bearer => (AUTHORIZATION, format!("Bearer {secret}")),
        AuthType::ApiKey => (auth.header.as_ref()?.try_into().ok()?, secret.to_owned()),
    };
    Some((name, sensitive(value)?))
}

/// A header value that `Debug` does not print.
pub(crate) fn sensitive(text: String) -> Option<HeaderValue> {
    let mut value = HeaderValue::try_from(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}
