//! Why a provider gave no completion, in words that an operator can act on.
//!
//! A provider's own message can quote the prompt, so it is classified and never logged.

use std::time::Duration;

use reqwest::Response;
use reqwest::header::RETRY_AFTER;
use serde_json::Value;

use crate::http::{Download, root_cause};

const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_CODE_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Cause {
    pub code: &'static str,
    advice: &'static str,
}

const fn cause(code: &'static str, advice: &'static str) -> Cause {
    Cause { code, advice }
}

const QUOTA: Cause = cause(
    "quota_exhausted",
    "the provider account is out of credit or allowance",
);

/// By a word of the error, in order. Each setting also has a `FORGIUM_FALLBACK_` form.
const BY_WORD: [(&str, Cause); 10] = [
    ("insufficient_quota", QUOTA),
    ("daily free allocation", QUOTA),
    (
        "context",
        cause(
            "context_too_small",
            "the prompt does not fit; give the model a larger context",
        ),
    ),
    (
        "reasoning_effort",
        cause(
            "reasoning_effort",
            r#"set FORGIUM_MODEL_EXTRA_BODY to {"reasoning_effort":"none"}"#,
        ),
    ),
    (
        "max_tokens",
        cause(
            "token_limit_field",
            "use max_completion_tokens in FORGIUM_MODEL_EXTRA_BODY",
        ),
    ),
    (
        "temperature",
        cause(
            "temperature",
            "remove temperature from FORGIUM_MODEL_EXTRA_BODY",
        ),
    ),
    (
        "enable-auto-tool-choice",
        cause(
            "tools_off",
            "start vLLM with --enable-auto-tool-choice and a parser",
        ),
    ),
    (
        "support tools",
        cause("tools_unsupported", "choose a model that can call tools"),
    ),
    (
        "unknown name",
        cause(
            "unknown_field",
            "remove the field from FORGIUM_MODEL_EXTRA_BODY",
        ),
    ),
    (
        "image",
        cause(
            "images_unsupported",
            "FORGIUM_VISION_MODEL must be a model that reads images",
        ),
    ),
];

pub(super) struct Refusal {
    pub cause: Cause,
    pub is_transient: bool,
    pub retry_after: Option<Duration>,
    status: Option<u16>,
    /// The provider's machine codes, or the network's own words.
    detail: String,
}

impl Refusal {
    fn new(cause: Cause) -> Self {
        Self {
            cause,
            is_transient: false,
            retry_after: None,
            status: None,
            detail: String::new(),
        }
    }

    pub fn timed_out() -> Self {
        Self::new(cause(
            "timeout",
            "no complete reply within FORGIUM_MODEL_TIMEOUT",
        ))
    }

    pub fn interrupted() -> Self {
        Self::new(cause(
            "interrupted",
            "the stream ended before the reply did",
        ))
    }

    pub fn cut_off() -> Self {
        Self::new(cause(
            "cut_off",
            "a token limit or a filter ended the reply; see FORGIUM_MODEL_EXTRA_BODY",
        ))
    }

    pub fn unreachable(error: &reqwest::Error) -> Self {
        Self {
            is_transient: true,
            detail: root_cause(error),
            ..Self::new(cause(
                "unreachable",
                "check FORGIUM_MODEL_URL, and that the server is running",
            ))
        }
    }

    pub async fn read(response: Response) -> Self {
        let status = response.status().as_u16();
        let header = response
            .headers()
            .get(RETRY_AFTER)
            .and_then(|value| seconds(value.to_str().ok()?));
        let body = Download::of(response).whole(MAX_ERROR_BYTES).await;
        let mut refusal = Self::of_body(status, &body.unwrap_or_default());
        refusal.retry_after = refusal.retry_after.or(header);
        refusal
    }

    pub fn of_body(status: u16, body: &[u8]) -> Self {
        let document: Value = serde_json::from_slice(body).unwrap_or_default();
        // Gemini wraps its error in an array, and Workers AI has a list of them.
        let error = ["/error", "/0/error", "/errors/0"]
            .iter()
            .find_map(|at| document.pointer(at));
        let error = error.unwrap_or(&document);
        let words = if status == 200 && document.get("error").is_none() {
            String::new()
        } else {
            error.to_string().to_lowercase()
        };

        let named = BY_WORD
            .iter()
            .find(|(word, _)| words.contains(word))
            .map(|(_, cause)| *cause);
        let is_out_of_quota =
            error["code"] == 3036 || named.is_some_and(|named| named.code == QUOTA.code);
        let is_transient = !is_out_of_quota && matches!(status, 408 | 429 | 502..=504 | 529);
        let cause = match (status, named) {
            _ if is_out_of_quota => QUOTA,
            _ if is_transient => cause("overloaded", "the provider is rate-limiting or overloaded"),
            (401 | 403, _) => cause("unauthorized", "check FORGIUM_MODEL_API_KEY"),
            (_, Some(named)) => named,
            (300..=399 | 404 | 405, _) => cause(
                "not_found",
                "check FORGIUM_MODEL, and that FORGIUM_MODEL_URL ends like /v1",
            ),
            (200, _) => cause(
                "not_a_completion",
                "the reply is not an OpenAI chat completion",
            ),
            _ => cause(
                "refused",
                "the provider refused the request; its own log says more",
            ),
        };
        let details = error["details"].as_array().into_iter().flatten();
        Self {
            cause,
            is_transient,
            retry_after: details
                .filter_map(|detail| detail["retryDelay"].as_str())
                .find_map(seconds),
            status: Some(status),
            detail: machine_codes(error),
        }
    }

    pub fn log(&self, model: &str) {
        let Cause { code, advice } = self.cause;
        tracing::warn!(
            model,
            cause = code,
            status = self.status,
            detail = self.detail,
            advice,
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

    #[test]
    fn each_known_refusal_is_named_and_retried_only_if_that_can_help() {
        for (status, body, code, is_transient) in [
            (
                429,
                r#"{"error":{"type":"insufficient_quota"}}"#,
                "quota_exhausted",
                false,
            ),
            (
                429,
                r#"{"errors":[{"code":3036}]}"#,
                "quota_exhausted",
                false,
            ),
            (429, r#"{"errors":[{"code":3040}]}"#, "overloaded", true),
            (503, "server busy", "overloaded", true),
            (
                500,
                r#"{"error":{"code":500,"message":"parse error"}}"#,
                "refused",
                false,
            ),
            (
                500,
                r#"{"error":{"message":"image input is not supported"}}"#,
                "images_unsupported",
                false,
            ),
            (
                400,
                r#"{"error":{"code":400,"type":"exceed_context_size_error"}}"#,
                "context_too_small",
                false,
            ),
            (
                400,
                r#"{"error":{"param":"reasoning_effort"}}"#,
                "reasoning_effort",
                false,
            ),
            (
                400,
                r#"{"error":{"param":"max_tokens"}}"#,
                "token_limit_field",
                false,
            ),
            (
                400,
                r#"{"error":{"param":"temperature"}}"#,
                "temperature",
                false,
            ),
            (
                400,
                r#"[{"error":{"message":"Unknown name \"seed\""}}]"#,
                "unknown_field",
                false,
            ),
            (
                400,
                r#"{"message":"requires --enable-auto-tool-choice"}"#,
                "tools_off",
                false,
            ),
            (
                400,
                r#"{"error":{"message":"gemma does not support tools"}}"#,
                "tools_unsupported",
                false,
            ),
            (401, r#"{"error":{"code":401}}"#, "unauthorized", false),
            (404, "", "not_found", false),
            (200, "<html>", "not_a_completion", false),
        ] {
            let refusal = Refusal::of_body(status, body.as_bytes());
            assert_eq!(
                (refusal.cause.code, refusal.is_transient),
                (code, is_transient),
                "{body}"
            );
        }
    }

    #[test]
    fn a_delay_in_the_body_is_honoured_and_the_message_is_not_kept() {
        let body = r#"[{"error":{"status":"RESOURCE_EXHAUSTED","message":"MARKER","details":[{},{"retryDelay":"1.5s"}]}}]"#;
        let refusal = Refusal::of_body(429, body.as_bytes());
        assert_eq!(refusal.retry_after, Some(Duration::from_millis(1_500)));
        assert_eq!(refusal.detail, "status=RESOURCE_EXHAUSTED");
    }
}
