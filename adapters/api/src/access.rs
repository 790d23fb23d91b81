//! Who is asking. A handler names the access that it needs by the extractor that it takes, and
//! gets its account from nowhere else.

use axum::extract::{FromRef, FromRequestParts};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use forgium_core::account::Action;
use forgium_log::{Database, Grant};

use crate::{Code, Problem, Result};

pub fn bearer_token(headers: &HeaderMap) -> Result<&str> {
    let value = headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok());
    match value.and_then(|value| value.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
        _ => Err(Problem::new(
            Code::Unauthorized,
            "Send an API key as \"Authorization: Bearer KEY\".",
        )),
    }
}

pub fn permit(grant: Option<Grant>, action: Action) -> Result<Grant> {
    let grant = grant
        .ok_or_else(|| Problem::new(Code::Unauthorized, "The API key is unknown or revoked."))?;
    if !grant.scope.allows(action) {
        let detail = format!("A key with the {} scope cannot do this.", grant.scope);
        return Err(Problem::new(Code::Forbidden, detail));
    }
    Ok(grant)
}

macro_rules! extractors {
    ($($name:ident = $action:expr),+) => {$(
        pub struct $name(pub Grant);

        impl<State: Sync> FromRequestParts<State> for $name
        where
            Database: FromRef<State>,
        {
            type Rejection = Problem;

            async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self> {
                let api_key = bearer_token(&parts.headers)?;
                let grant = forgium_log::find_grant(&Database::from_ref(state), api_key).await?;
                permit(grant, $action).map(Self)
            }
        }
    )+};
}

extractors!(
    Admin = Action::Administer,
    Reader = Action::Read,
    Converser = Action::Converse
);
