//! Path and query parameters.

use std::error::Error;

use axum::extract::FromRequestParts;
use axum::extract::rejection::QueryRejection;
use axum::http::request::Parts;
use forgium_core::id::Revision;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use crate::{Code, Problem, Result};

/// Path parameters. One that does not parse names nothing, so it is a 404.
pub struct Id<T>(pub T);

impl<State: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<State> for Id<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self> {
        if parts.uri.path().contains("%00") {
            return Err(Problem::new(
                Code::InvalidRequest,
                "The path must not hold a NUL character.",
            ));
        }
        let parsed = axum::extract::Path::from_request_parts(parts, state).await;
        parsed
            .map(|path| Self(path.0))
            .map_err(|_| Problem::not_found("resource"))
    }
}

pub struct Query<T>(pub T);

impl<State: Sync, T: DeserializeOwned> FromRequestParts<State> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Result<Self> {
        let parsed = axum::extract::Query::try_from_uri(&parts.uri);
        let problem = |rejection: QueryRejection| {
            let cause = rejection
                .source()
                .map(ToString::to_string)
                .unwrap_or_default();
            let detail = format!("The query string was refused: {cause}.");
            Problem::new(Code::InvalidRequest, detail)
        };
        parsed.map(|query| Self(query.0)).map_err(problem)
    }
}

/// The size of a page.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "i64")]
pub struct Limit<const DEFAULT: i64, const MAX: i64>(pub i64);

impl<const DEFAULT: i64, const MAX: i64> Default for Limit<DEFAULT, MAX> {
    fn default() -> Self {
        Self(DEFAULT)
    }
}

impl<const DEFAULT: i64, const MAX: i64> TryFrom<i64> for Limit<DEFAULT, MAX> {
    type Error = String;

    fn try_from(limit: i64) -> Result<Self, String> {
        match (1..=MAX).contains(&limit) {
            true => Ok(Self(limit)),
            false => Err(format!("must be from 1 to {MAX}")),
        }
    }
}

/// For `deserialize_with`. A filter by a revision that nothing can have is a mistake.
pub fn revision_filter<'de, D: Deserializer<'de>>(query: D) -> Result<Option<Revision>, D::Error> {
    match Revision::deserialize(query)? {
        revision if revision < Revision::FIRST => {
            Err(serde::de::Error::custom("must be at least 1"))
        }
        revision => Ok(Some(revision)),
    }
}
