//! What an endpoint's reply means. Chat and the contract test both read it here.

use serde_json::Value;

use super::{Capability, FailureReason, Request, ResultHandling};
use crate::document::{self, Fault};
use crate::interaction::{self, Interaction};
use crate::schema::{Sanitised, sanitise};
use crate::time::Timestamp;

pub const MAX_REPLY_BYTES: usize = 1 << 20;

/// What a call gave, when the endpoint's reply kept its contract.
pub enum CallResult {
    Data(Value),
    Empty,
    Interaction(Interaction),
}

/// Why a call gave nothing. The detail is for the integrator, and quotes nothing from the reply.
#[derive(Debug, PartialEq, Eq)]
pub struct Failure {
    pub reason: FailureReason,
    pub detail: String,
    /// Where the reply breaks its contract.
    pub faults: Vec<Fault>,
    pub is_transient: bool,
}

impl Failure {
    pub fn new(reason: FailureReason, detail: impl Into<String>) -> Self {
        Self {
            reason,
            detail: detail.into(),
            faults: Vec::new(),
            is_transient: matches!(
                reason,
                FailureReason::Timeout | FailureReason::ConnectionFailed
            ),
        }
    }

    fn invalid(faults: Vec<Fault>) -> Self {
        let first = faults.first().map(Fault::to_string).unwrap_or_default();
        let detail = format!("The endpoint's reply breaks its output contract: {first}.");
        Self {
            faults,
            ..Self::new(FailureReason::ResponseInvalid, detail)
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum StatusMeaning {
    HasBody,
    Empty,
}

impl Capability {
    /// Judges the status alone, so that an error's body is never even read.
    pub fn read_status(&self, request: &Request, status: u16) -> Result<StatusMeaning, Failure> {
        let is_grounded = self.definition.result_handling == ResultHandling::Grounded;
        let (reason, advice) = match status {
            204 if is_grounded => return Ok(StatusMeaning::Empty),
            404 if request.names_resource => return Ok(StatusMeaning::Empty),
            200..=299 => return Ok(StatusMeaning::HasBody),
            300..=399 => (
                FailureReason::EndpointRejected,
                " Redirects are not followed.",
            ),
            401 | 403 => (
                FailureReason::EndpointUnauthorized,
                " Check the stored credential and the host's Forgium-Context verification.",
            ),
            404 => (
                FailureReason::EndpointRejected,
                " Check the URL; to say that nothing was found, answer 204.",
            ),
            429 => (FailureReason::EndpointError, ""),
            400..=499 => (FailureReason::EndpointRejected, ""),
            _ => (FailureReason::EndpointError, ""),
        };
        Err(Failure {
            is_transient: matches!(status, 429 | 502 | 503 | 504),
            ..Failure::new(reason, format!("The endpoint answered {status}.{advice}"))
        })
    }

    pub fn read_body(&self, body: &[u8], now: Timestamp) -> Result<CallResult, Failure> {
        let reply = document::parse(body).map_err(|error| vec![Fault::new("", error.to_string())]);
        let result = reply.and_then(|reply| match self.definition.result_handling {
            ResultHandling::Grounded => self.read_data(reply),
            ResultHandling::HostInteraction => self.read_interaction(&reply, now),
        });
        result.map_err(Failure::invalid)
    }

    fn read_data(&self, reply: Value) -> Result<CallResult, Vec<Fault>> {
        match sanitise(&self.definition.output_schema, reply) {
            Sanitised::Data(result) => self
                .validate_output(&result)
                .map(|()| CallResult::Data(result)),
            Sanitised::Empty => Ok(CallResult::Empty),
            Sanitised::Drifted => Err(vec![Fault::new(
                "",
                "has none of the properties that output_schema declares",
            )]),
        }
    }

    fn read_interaction(&self, reply: &Value, now: Timestamp) -> Result<CallResult, Vec<Fault>> {
        let prepared = interaction::parse(reply, now)?;
        // The capability's own schema may be tighter than the canonical one.
        self.validate_output(reply)?;
        Ok(prepared.map_or(CallResult::Empty, CallResult::Interaction))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::FailureReason::*;
    use super::*;
    use crate::fixtures::{capability, now, object};

    fn status(url: &str, status: u16) -> Result<StatusMeaning, (FailureReason, bool)> {
        let capability = capability(json!({"url": url}));
        let request = capability.request(&json!({"name": "Ana"})).unwrap();
        let meaning = capability.read_status(&request, status);
        meaning.map_err(|failure| (failure.reason, failure.is_transient))
    }

    #[test]
    fn only_overload_and_gateway_statuses_are_worth_retrying() {
        for (code, reason, is_transient) in [
            (307, EndpointRejected, false),
            (400, EndpointRejected, false),
            (403, EndpointUnauthorized, false),
            (429, EndpointError, true),
            (500, EndpointError, false),
            (503, EndpointError, true),
        ] {
            assert_eq!(
                status("https://a.io/p", code),
                Err((reason, is_transient)),
                "{code}"
            );
        }
    }

    #[test]
    fn a_404_is_empty_only_where_the_path_names_a_resource() {
        assert_eq!(
            status("https://a.io/p/{name}", 404),
            Ok(StatusMeaning::Empty)
        );
        assert_eq!(
            status("https://a.io/p", 404),
            Err((EndpointRejected, false))
        );
        assert_eq!(status("https://a.io/p", 204), Ok(StatusMeaning::Empty));
    }

    #[test]
    fn a_broken_body_is_described_without_its_values() {
        for body in [
            "<html>MARKER",
            r#"{"name":"MARKER\ud800"}"#,
            r#"{"name":["MARKER"]}"#,
            "",
        ] {
            let failure = capability(json!({}))
                .read_body(body.as_bytes(), now())
                .err()
                .unwrap();
            assert_eq!(failure.reason, ResponseInvalid);
            assert!(!format!("{failure:?}").contains("MARKER"), "{failure:?}");
        }
    }

    #[test]
    fn a_whole_number_with_a_point_is_an_integer_and_keeps_its_digits() {
        let output = object(json!({"n": {"type": ["integer", "null"]}}), &[]);
        let capability = capability(json!({"output_schema": output}));
        let read = |body: &str| match capability.read_body(body.as_bytes(), now()) {
            Ok(CallResult::Data(result)) => Some(result.to_string()),
            _ => None,
        };
        for body in [r#"{"n":1.0}"#, r#"{"n":8123456789012345679.00}"#] {
            assert_eq!(read(body).as_deref(), Some(body));
        }
        assert_eq!(read(r#"{"n":1.5}"#), None);
    }
}
