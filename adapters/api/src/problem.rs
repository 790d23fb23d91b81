//! Every error that a client sees: RFC 9457, with a stable code and a safe sentence.

use std::time::Duration;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use forgium_core::account::Refusal;
use forgium_core::capability::{Failure, FailureReason, Revision};
use forgium_core::document::{Fault, Invalid};
use forgium_core::interaction::NotReportable;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidRequest,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    RequestTimeout,
    CapabilityExists,
    CapabilityDisabled,
    CredentialInUse,
    CredentialExists,
    IdempotencyConflict,
    ReplyNotKept,
    InteractionNotPending,
    InteractionExpired,
    CursorLost,
    RevisionMismatch,
    RevisionRequired,
    TooLarge,
    UnsupportedMediaType,
    ManifestInvalid,
    CredentialMissing,
    ArgumentsInvalid,
    ContractTestFailed,
    ImportFailed,
    RateLimited,
    Unavailable,
}

impl Code {
    pub(crate) fn status(self) -> StatusCode {
        match self {
            Self::InvalidRequest => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::Forbidden => StatusCode::FORBIDDEN,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Self::RequestTimeout => StatusCode::REQUEST_TIMEOUT,
            Self::CapabilityExists
            | Self::CapabilityDisabled
            | Self::CredentialInUse
            | Self::IdempotencyConflict
            | Self::ReplyNotKept
            | Self::InteractionNotPending
            | Self::InteractionExpired => StatusCode::CONFLICT,
            Self::CursorLost => StatusCode::GONE,
            Self::RevisionMismatch | Self::CredentialExists => StatusCode::PRECONDITION_FAILED,
            Self::RevisionRequired => StatusCode::PRECONDITION_REQUIRED,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::UnsupportedMediaType => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::ManifestInvalid
            | Self::CredentialMissing
            | Self::ArgumentsInvalid
            | Self::ContractTestFailed
            | Self::ImportFailed => StatusCode::UNPROCESSABLE_ENTITY,
            Self::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            Self::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    pub(crate) fn retry_after_seconds(self) -> Option<u16> {
        match self {
            Self::RateLimited => Some(5),
            Self::Unavailable => Some(1),
            _ => None,
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    status: u16,
    title: &'static str,
    detail: String,
    code: Code,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Fault>,
    #[serde(skip_serializing_if = "Option::is_none")]
    current_revision: Option<Revision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason_code: Option<FailureReason>,
    /// After a contract test: a JSON Patch of the capability, with which the reply would fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<Object>>)]
    schema_changes: Option<Box<[serde_json::Value]>>,
    #[serde(skip)]
    retry_after_seconds: Option<u32>,
}

impl Problem {
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        Self {
            status: code.status().as_u16(),
            title: code.status().canonical_reason().unwrap_or_default(),
            detail: detail.into(),
            code,
            errors: Vec::new(),
            current_revision: None,
            reason_code: None,
            schema_changes: None,
            retry_after_seconds: code.retry_after_seconds().map(u32::from),
        }
    }

    /// Replaces the code's usual `Retry-After`, where the wait is known.
    #[must_use]
    pub fn retry_after(self, wait: Duration) -> Self {
        Self {
            retry_after_seconds: wait.as_secs().max(1).try_into().ok(),
            ..self
        }
    }

    pub fn code(&self) -> Code {
        self.code
    }

    /// Says where in the body the causes of a refusal are.
    #[must_use]
    pub fn at(self, errors: Vec<Fault>) -> Self {
        Self { errors, ..self }
    }

    pub fn not_found(what: &'static str) -> Self {
        Refusal::NotFound(what).into()
    }

    /// Lists the faults of a body, and words the first as the detail.
    pub fn with_faults(code: Code, errors: Vec<Fault>) -> Self {
        let first = errors.first().map(Fault::to_string).unwrap_or_default();
        let stop = if first.ends_with('?') { "" } else { "." };
        let detail = match errors.len() {
            0 | 1 => format!("The request was refused: {first}{stop}"),
            count => format!("The request has {count} faults. The first: {first}{stop}"),
        };
        Self {
            errors,
            ..Self::new(code, detail)
        }
    }

    /// Says why a call to a host failed.
    pub fn from_failure(code: Code, failure: Failure) -> Self {
        Self {
            errors: failure.faults,
            reason_code: Some(failure.reason),
            schema_changes: Some(failure.schema_changes.into_boxed_slice())
                .filter(|it| !it.is_empty()),
            ..Self::new(code, failure.detail)
        }
    }

    /// `code` applies unless a size limit was passed.
    pub fn invalid(code: Code, invalid: Invalid) -> Self {
        Self::with_faults(
            if invalid.too_large {
                Code::TooLarge
            } else {
                code
            },
            invalid.faults,
        )
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let (code, retry_after) = (self.code, self.retry_after_seconds);
        let mut response = (code.status(), axum::Json(self)).into_response();
        let headers = response.headers_mut();
        headers.insert(
            header::CONTENT_TYPE,
            HeaderValue::from_static("application/problem+json"),
        );
        if let Some(seconds) = retry_after {
            headers.insert(header::RETRY_AFTER, seconds.into());
        }
        if code == Code::Unauthorized {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        let (code, current_revision) = match refusal {
            Refusal::NotFound(_) => (Code::NotFound, None),
            Refusal::StaleRevision { current } => (Code::RevisionMismatch, Some(current)),
            Refusal::NamesTaken(_) => (Code::CapabilityExists, None),
            Refusal::TooManyCapabilities | Refusal::CatalogTooLarge { .. } => {
                (Code::TooLarge, None)
            }
            Refusal::Disabled => (Code::CapabilityDisabled, None),
            Refusal::CredentialMissing { .. } => (Code::CredentialMissing, None),
            Refusal::CredentialInUse(_) => (Code::CredentialInUse, None),
        };
        Self {
            current_revision,
            ..Self::new(code, refusal.to_string())
        }
    }
}

impl From<NotReportable> for Problem {
    fn from(refusal: NotReportable) -> Self {
        match refusal {
            NotReportable::Unknown => Self::not_found("interaction for this conversation and user"),
            NotReportable::NotPending => Self::new(
                Code::InteractionNotPending,
                "The result was already reported.",
            ),
            NotReportable::Expired => {
                Self::new(Code::InteractionExpired, "The interaction has expired.")
            }
        }
    }
}

impl From<Invalid> for Problem {
    fn from(invalid: Invalid) -> Self {
        Self::invalid(Code::InvalidRequest, invalid)
    }
}

/// The cause goes to the log, once, here.
impl From<forgium_log::Error> for Problem {
    fn from(error: forgium_log::Error) -> Self {
        tracing::error!(%error, "a request failed");
        Self::new(
            Code::Unavailable,
            "Forgium cannot serve this right now. Try again shortly.",
        )
    }
}

impl From<sqlx::Error> for Problem {
    fn from(error: sqlx::Error) -> Self {
        forgium_log::Error::from(error).into()
    }
}

impl From<tokio::task::JoinError> for Problem {
    fn from(_: tokio::task::JoinError) -> Self {
        forgium_log::Error::Unusable("a task panicked").into()
    }
}
