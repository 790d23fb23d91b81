//! A model call that gave no completion, and whether to try it again.
//!
//! A provider's own message can quote the prompt, so it is classified and never logged.

use std::time::Duration;

use forgium_outbound::http::{Download, root_cause};
use reqwest::Response;
use reqwest::header::RETRY_AFTER;
use serde_json::Value;

use super::Cause;

const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_CODE_BYTES: usize = 64;
const WORKERS_AI_QUOTA_CODE: u32 = 3036;

pub(super) struct ModelFailure {
    pub cause: Cause,
    pub retry_after: Option<Duration>,
    status: Option<u16>,
    /// The provider's machine codes, or the network's own words.
    detail: String,
}

impl ModelFailure {
    pub fn new(cause: Cause) -> Self {
        Self {
            cause,
            retry_after: None,
            status: None,
            detail: String::new(),
        }
    }

    pub fn unreachable(error: &reqwest::Error) -> Self {
        Self {
            detail: root_cause(error),
            ..Self::new(Cause::Unreachable)
        }
    }

    pub async fn read(response: Response) -> Self {
        let status = response.status().as_u16();
        let header = response
            .headers()
            .get(RETRY_AFTER)
            .and_then(|value| seconds(value.to_str().ok()?));
        let body = Download::of(response).whole(MAX_ERROR_BYTES).await;
        let mut failure = Self::of_body(status, &body.unwrap_or_default());
        failure.retry_after = failure.retry_after.or(header);
        failure
    }

    pub fn of_body(status: u16, body: &[u8]) -> Self {
        let document: Value = serde_json::from_slice(body).unwrap_or_default();
        // Gemini wraps its error in an array, and Workers AI has a list of them.
        let error = ["/error", "/0/error", "/errors/0"]
            .iter()
            .find_map(|at| document.pointer(at));
        let error = error.unwrap_or(&document);
        let is_error = status != 200 || document.get("error").is_some();
        let named = Cause::named_in(&error.to_string()).filter(|_| is_error);
        let cause = match (status, named) {
            _ if error["code"] == WORKERS_AI_QUOTA_CODE => Cause::QuotaExhausted,
            (_, Some(Cause::QuotaExhausted)) => Cause::QuotaExhausted,
            (408 | 429 | 502..=504 | 529, _) => Cause::Overloaded,
            (401 | 403, _) => Cause::Unauthorized,
            (_, Some(named)) => named,
            (300..=399 | 404 | 405, _) => Cause::NotFound,
            (200, _) => Cause::NotACompletion,
            _ => Cause::Refused,
        };
        let details = error["details"].as_array().into_iter().flatten();
        Self {
            cause,
            retry_after: details
                .filter_map(|detail| detail["retryDelay"].as_str())
                .find_map(seconds),
            status: Some(status),
            detail: machine_codes(error),
        }
    }

    pub fn is_transient(&self) -> bool {
        matches!(self.cause, Cause::Overloaded | Cause::Unreachable)
    }

    pub fn log(&self, model: &str) {
        tracing::warn!(
            model,
            cause = self.cause.code(),
            status = self.status,
            detail = self.detail,
            advice = self.cause.advice(),
            "a model call failed"
        );
    }
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim_end_matches('s').parse().ok()?).ok()
}

fn machine_codes(error: &Value) -> String {
    let is_code = |text: &&str| {
        text.len() <= MAX_CODE_BYTES
            && text
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_.[]".contains(&byte))
    };
    let code = |field: &str| match &error[field] {
        Value::Number(number) => Some(format!("{field}={number}")),
        other => other
            .as_str()
            .filter(is_code)
            .map(|text| format!("{field}={text}")),
    };
    ["type", "code", "status", "param"]
        .into_iter()
        .filter_map(code)
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(status: u16, body: &str, code: &str) {
        let failure = ModelFailure::of_body(status, body.as_bytes());
        assert_eq!(failure.cause.code(), code);
        assert_eq!(failure.is_transient(), code == "overloaded");
    }

    #[test]
    fn each_known_refusal_is_named_and_retried_only_if_that_can_help() {
        check(
            429,
            r#"{"error":{"type":"insufficient_quota"}}"#,
            "quota_exhausted",
        );
        check(429, r#"{"errors":[{"code":3036}]}"#, "quota_exhausted");
        check(429, r#"{"errors":[{"code":3040}]}"#, "overloaded");
        check(503, "server busy", "overloaded");
        check(
            500,
            r#"{"error":{"code":500,"message":"parse error"}}"#,
            "refused",
        );
        check(
            500,
            r#"{"error":{"message":"image input is not supported"}}"#,
            "images_unsupported",
        );
        check(
            400,
            r#"{"error":{"code":400,"type":"exceed_context_size_error"}}"#,
            "context_too_small",
        );
        check(
            400,
            r#"{"error":{"param":"reasoning_effort"}}"#,
            "reasoning_effort",
        );
        check(
            400,
            r#"{"error":{"param":"max_tokens"}}"#,
            "token_limit_field",
        );
        check(400, r#"{"error":{"param":"temperature"}}"#, "temperature");
        check(
            400,
            r#"[{"error":{"message":"Unknown name \"seed\""}}]"#,
            "unknown_field",
        );
        check(
            400,
            r#"{"message":"requires --enable-auto-tool-choice"}"#,
            "tools_off",
        );
        check(
            400,
            r#"{"error":{"message":"gemma does not support tools"}}"#,
            "tools_unsupported",
        );
        check(401, r#"{"error":{"code":401}}"#, "unauthorized");
        check(404, "", "not_found");
        check(200, "<html>", "not_a_completion");
    }

    #[test]
    fn a_delay_in_the_body_is_honoured_and_the_message_is_not_kept() {
        let body = r#"[{"error":{"status":"RESOURCE_EXHAUSTED","message":"MARKER",
            "details":[{},{"retryDelay":"1.5s"}]}}]"#;
        let failure = ModelFailure::of_body(429, body.as_bytes());
        assert_eq!(failure.retry_after, Some(Duration::from_millis(1_500)));
        assert_eq!(failure.detail, "status=RESOURCE_EXHAUSTED");
    }
}
