//! Why a call gave nothing, over either transport.

use serde_json::Value;

use super::FailureReason;
use crate::document::Fault;

/// The detail is for the integrator, and quotes no value of the reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub reason: FailureReason,
    pub detail: String,
    /// Where the reply breaks its contract.
    pub faults: Vec<Fault>,
    /// A JSON Patch of the capability, after which the reply would fit. Only a strict reading gives it.
    pub schema_changes: Vec<Value>,
    /// The endpoint's status, if that was the failure.
    pub status: Option<u16>,
    pub is_transient: bool,
}

impl Failure {
    pub fn new(reason: FailureReason, detail: impl Into<String>) -> Self {
        Self {
            reason,
            detail: detail.into(),
            faults: Vec::new(),
            schema_changes: Vec::new(),
            status: None,
            is_transient: matches!(
                reason,
                FailureReason::Timeout | FailureReason::ConnectionFailed
            ),
        }
    }

    /// For a status that is no success. `advice` ends the detail.
    pub(crate) fn of_status(status: u16, advice: &str) -> Self {
        let (reason, usual) = match status {
            300..=399 => (
                FailureReason::EndpointRejected,
                " Redirects are not followed.",
            ),
            401 | 403 => (
                FailureReason::EndpointUnauthorized,
                " Check the credential, what this user may read, and any Forgium-Context verification.",
            ),
            429 => (FailureReason::EndpointError, ""),
            400..=499 => (FailureReason::EndpointRejected, ""),
            _ => (FailureReason::EndpointError, ""),
        };
        Self {
            status: Some(status),
            is_transient: matches!(status, 429 | 502 | 503 | 504),
            ..Self::new(
                reason,
                format!("The endpoint answered {status}.{usual}{advice}"),
            )
        }
    }

    pub(super) fn invalid(faults: Vec<Fault>) -> Self {
        let first = faults.first().map(Fault::to_string).unwrap_or_default();
        let detail = format!("The endpoint's reply breaks its output contract: {first}.");
        Self {
            faults,
            ..Self::new(FailureReason::ResponseInvalid, detail)
        }
    }
}
