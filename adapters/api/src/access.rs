//! Who is asking. A handler names the access that it needs by the extractor that it takes, and
//! gets its account from nowhere else.

use axum::extract::{FromRef, FromRequestParts};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use forgium_core::account::Action;
use forgium_log::{Database, Grant, StoredSession};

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
    let grant = grant.ok_or_else(|| {
        Problem::new(
            Code::Unauthorized,
            "The key or session token is unknown, expired or revoked.",
        )
    })?;
    if !grant.allows(action) {
        let detail = match grant.is_session {
            true => "A session token cannot do this.".to_owned(),
            false => format!("A key with the {} scope cannot do this.", grant.scope),
        };
        return Err(Problem::new(Code::Forbidden, detail));
    }
    Ok(grant)
}

pub async fn authenticate(
    db: &Database,
    headers: &HeaderMap,
    action: Action,
) -> Result<(Grant, Option<StoredSession>)> {
    let (grant, session) = forgium_log::find_grant(db, bearer_token(headers)?)
        .await?
        .unzip();
    Ok((permit(grant, action)?, session.flatten()))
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
                let (grant, _) = authenticate(&Database::from_ref(state), &parts.headers, $action).await?;
                Ok(Self(grant))
            }
        }
    )+};
}

extractors!(
    Admin = Action::Administer,
    Reader = Action::Read,
    Backend = Action::Vouch
);

/// A key that may act as any of its users, or a session that acts as one.
pub struct Participant {
    pub grant: Grant,
    pub session: Option<StoredSession>,
}

impl<State: Sync> FromRequestParts<State> for Participant
where
    Database: FromRef<State>,
{
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self> {
        let db = Database::from_ref(state);
        let (grant, session) = authenticate(&db, &parts.headers, Action::Converse).await?;
        Ok(Self { grant, session })
    }
}

impl Participant {
    /// The user to act as, given the one that the request names.
    pub fn user<'a>(&'a self, named: Option<&'a str>) -> Result<&'a str> {
        match (&self.session, named) {
            (Some(session), Some(named)) if named != session.user_id => Err(Problem::new(
                Code::Forbidden,
                "A session token acts only as its own user.",
            )),
            (Some(session), _) => Ok(&session.user_id),
            (None, Some(named)) if !named.is_empty() && !named.contains('\0') => Ok(named),
            (None, _) => Err(Problem::new(
                Code::InvalidRequest,
                "With an API key, name the user in user_id.",
            )),
        }
    }
}
