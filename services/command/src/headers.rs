//! `If-Match`, `If-None-Match` and `Idempotency-Key`.

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use forgium_api::{Code, Id, Problem, Result};
use forgium_core::account::Target;
use forgium_core::capability::Revision;
use forgium_core::id::CapabilityId;
use utoipa::IntoParams;
use utoipa::ToSchema;
use utoipa::openapi::path::{Parameter, ParameterIn};
use utoipa::openapi::{Object, Ref, Required, Type};

const MAX_IDEMPOTENCY_KEY_BYTES: usize = 255;

/// The capability in the path, at the revision in `If-Match`.
pub struct Matching(pub Target);

impl<State: Send + Sync> FromRequestParts<State> for Matching {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self> {
        let Id(id) = Id::from_request_parts(parts, state).await?;
        let value = parts.headers.get(header::IF_MATCH).ok_or_else(|| {
            Problem::new(
                Code::RevisionRequired,
                "Send the capability's current revision in If-Match.",
            )
        })?;
        let if_match = value.to_str().ok().and_then(revision).ok_or_else(|| {
            Problem::new(
                Code::InvalidRequest,
                r#"If-Match must be one revision, such as 3, "3" or W/"3"."#,
            )
        })?;
        Ok(Self(Target { id, if_match }))
    }
}

impl IntoParams for Matching {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let id = Parameter::builder()
            .name("id")
            .parameter_in(ParameterIn::Path)
            .schema(Some(Ref::from_schema_name(CapabilityId::name())));
        let tag = Object::builder()
            .schema_type(Type::String)
            .pattern(Some(r#"^([0-9]{1,9}|(W/)?"[0-9]{1,9}")$"#));
        let if_match = Parameter::builder()
            .name("If-Match")
            .parameter_in(ParameterIn::Header)
            .description(Some("The capability's current revision, or its `ETag`."))
            .schema(Some(tag));
        Vec::from([id, if_match].map(|each| each.required(Required::True).build()))
    }
}

fn revision(tag: &str) -> Option<Revision> {
    let quoted = tag.strip_prefix("W/").unwrap_or(tag).strip_prefix('"');
    let digits = quoted.map_or(Some(tag), |rest| rest.strip_suffix('"'))?;
    digits
        .parse()
        .ok()
        .filter(|_| !digits.starts_with(['+', '-']))
        .map(Revision)
}

#[derive(IntoParams)]
#[into_params(names("Idempotency-Key"), parameter_in = Header)]
pub struct IdempotencyKey(
    /// For at least 24 hours, the same body gets the first reply again, and another is a conflict.
    #[param(min_length = 1, max_length = 255, nullable = false)]
    pub Option<String>,
);

impl<State: Sync> FromRequestParts<State> for IdempotencyKey {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Result<Self> {
        match parts
            .headers
            .get("idempotency-key")
            .map(|value| value.to_str())
        {
            None => Ok(Self(None)),
            Some(Ok(key)) if (1..=MAX_IDEMPOTENCY_KEY_BYTES).contains(&key.len()) => {
                Ok(Self(Some(key.to_owned())))
            }
            Some(_) => Err(Problem::new(
                Code::InvalidRequest,
                format!(
                    "Idempotency-Key must be 1 to {MAX_IDEMPOTENCY_KEY_BYTES} ASCII characters."
                ),
            )),
        }
    }
}

#[derive(IntoParams)]
#[into_params(names("If-None-Match"), parameter_in = Header)]
pub struct IfAbsent(
    /// With `*`, nothing that exists is replaced.
    #[param(value_type = Option<String>, nullable = false)]
    pub bool,
);

impl<State: Sync> FromRequestParts<State> for IfAbsent {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Result<Self> {
        let condition = parts.headers.get(header::IF_NONE_MATCH);
        Ok(Self(condition.is_some_and(|it| it == "*")))
    }
}
