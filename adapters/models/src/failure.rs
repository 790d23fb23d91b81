//! A model call that gave no completion, and whether to try it again.
//!
//! A provider's own message can quote the prompt, so it is classified and never logged.

use std::fmt;
use std::time::Duration;

use forgium_outbound::http::{Download, root_cause};
use reqwest::Response;
use reqwest::header::RETRY_AFTER;
use serde_json::Value;

use crate::ModelSettings;
use crate::cause::Cause;

const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_CODE_BYTES: usize = 64;
const WORKERS_AI_QUOTA_CODE: u32 = 3036;
/// Where an error repeats the model's output or the request, whose words say nothing of its cause.
const ECHOES: [&str; 2] = ["failed_generation", "input"];

pub(super) struct ModelFailure {
    pub cause: Cause,
    pub retry_after: Option<Duration>,
    /// Part of the reply has been handed over, which another try would produce again.
    pub follows_text: bool,
    status: Option<u16>,
    /// The provider's machine codes, or the network's own words.
    detail: String,
}

impl ModelFailure {
    pub fn new(cause: Cause) -> Self {
        Self {
            cause,
            retry_after: None,
            follows_text: false,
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

    /// The error in a reply, or in an event of a stream, that came with a 200.
    pub fn reported_in(document: &Value) -> Option<Self> {
        let is_itself_one = document["type"] == "error" || document["object"] == "error";
        let error = error_in(document).or(is_itself_one.then_some(document))?;
        Some(Self::of_error(200, error))
    }

    pub fn of_body(status: u16, body: &[u8]) -> Self {
        let document: Value = serde_json::from_slice(body).unwrap_or_default();
        Self::of_error(status, error_in(&document).unwrap_or(&document))
    }

    fn of_error(status: u16, error: &Value) -> Self {
        let details = error["details"].as_array().into_iter().flatten();
        Self {
            retry_after: details
                .filter_map(|detail| detail["retryDelay"].as_str())
                .find_map(seconds),
            status: Some(status),
            detail: machine_codes(error),
            ..Self::new(classify(status, error))
        }
    }

    pub fn may_be_retried(&self) -> bool {
        self.cause.is_transient() && !self.follows_text
    }

    pub fn log(&self, model: &ModelSettings) {
        tracing::warn!(
            model = model.name,
            cause = self.cause.code(),
            status = self.status,
            detail = self.detail,
            advice = self.cause.advice(model),
            "a model call failed"
        );
    }
}

impl fmt::Display for ModelFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.cause.code())?;
        if let Some(status) = self.status {
            write!(f, ", HTTP {status}")?;
        }
        if !self.detail.is_empty() {
            write!(f, ", {}", self.detail)?;
        }
        Ok(())
    }
}

/// Gemini wraps its reply in an array, Workers AI has a list of errors, a stream of the Responses
/// API nests one, and OpenRouter may give one for a choice.
fn error_in(document: &Value) -> Option<&Value> {
    let is_given = |error: &&Value| match error {
        Value::Object(members) => !members.is_empty(),
        Value::String(message) => !message.is_empty(),
        _ => false,
    };
    let places = [
        &document["error"],
        &document[0]["error"],
        &document["errors"][0],
        &document["response"]["error"],
        &document["choices"][0]["error"],
    ];
    places.into_iter().find(is_given)
}

fn classify(status: u16, error: &Value) -> Cause {
    // A gateway that has already sent its 200 gives the real status as the code.
    let status = match error["code"].as_u64() {
        Some(code @ 400..=599) if status == 200 => code,
        _ => status.into(),
    };
    let words = own_words(error).to_lowercase();
    match (status, Cause::named_in(&words)) {
        _ if error["code"] == WORKERS_AI_QUOTA_CODE => Cause::QuotaExhausted,
        (402, _) | (_, Some(Cause::QuotaExhausted)) => Cause::QuotaExhausted,
        (413, _) => Cause::ContextTooSmall,
        // 498 is Groq's lack of capacity, and 529 is Anthropic's.
        (408 | 429 | 498 | 502..=504 | 529, _) => Cause::Overloaded,
        (401 | 403, _) => Cause::Unauthorized,
        (_, Some(named)) => named,
        (300..=399 | 404 | 405, _) => Cause::NotFound,
        (500 | 520..=524, _) => Cause::ServerError,
        (200, _) if !machine_codes(error).contains("invalid") => Cause::ServerError,
        _ => Cause::hinted_at_in(&words).unwrap_or(Cause::Refused),
    }
}

fn own_words(error: &Value) -> String {
    let parts: Vec<_> = match error {
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().map(own_words).collect(),
        Value::Object(members) => members
            .iter()
            .filter(|(name, _)| !ECHOES.contains(&name.as_str()))
            .map(|(_, member)| own_words(member))
            .collect(),
        _ => Vec::new(),
    };
    parts.join("\n")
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

    fn cause(status: u16, body: &str) -> Option<Cause> {
        let failure = match status {
            200 => ModelFailure::reported_in(&serde_json::from_str(body).unwrap())?,
            _ => ModelFailure::of_body(status, body.as_bytes()),
        };
        Some(failure.cause)
    }

    #[test]
    fn each_known_refusal_is_named() {
        use Cause::*;
        #[rustfmt::skip]
        let cases = [
            (429, r#"{"error":{"type":"insufficient_quota"}}"#, QuotaExhausted),
            (429, r#"{"errors":[{"code":3036}]}"#, QuotaExhausted),
            (402, "", QuotaExhausted),
            (400, r#"{"error":{"message":"Your credit balance is too low"}}"#, QuotaExhausted),
            (429, r#"{"errors":[{"code":3040}]}"#, Overloaded),
            (498, "", Overloaded),
            (503, "server busy", Overloaded),
            (500, r#"{"error":{"code":500,"message":"parse error"}}"#, ServerError),
            (500, r#"{"error":"context deadline exceeded"}"#, ServerError),
            (500, r#"{"error":{"message":"image input is not supported"}}"#, ImagesUnsupported),
            (400, r#"{"error":{"code":400,"type":"exceed_context_size_error"}}"#, ContextTooSmall),
            (400, r#"{"error":{"message":"prompt is too long: 9 tokens > 8"}}"#, ContextTooSmall),
            (413, "", ContextTooSmall),
            (400, r#"{"error":{"message":"Please use /v1/responses"}}"#, ResponsesOnly),
            (400, r#"{"error":{"param":"reasoning_effort"}}"#, ReasoningEffort),
            (400, r#"{"error":{"param":"max_tokens"}}"#, TokenLimitField),
            (400, r#"{"error":{"param":"temperature"}}"#, Temperature),
            (400, r#"[{"error":{"message":"Unknown name \"seed\""}}]"#, UnknownField),
            (400, r#"{"message":"requires --enable-auto-tool-choice"}"#, ToolsOff),
            (400, r#"{"error":{"message":"gemma does not support tools"}}"#, ToolsUnsupported),
            (401, r#"{"error":{"code":401}}"#, Unauthorized),
            (400, r#"[{"error":{"message":"API key not valid."}}]"#, Unauthorized),
            (400, r#"{"error":{"code":"content_filter"}}"#, Declined),
            (422, r#"{"message":{"detail":[{"loc":["stream_options"],"msg":"Extra inputs"}]}}"#, StreamOptions),
            (400, r#"{"error":"The prompt overflows the context."}"#, ContextTooSmall),
            (400, r#"{"error":"This model does not take images."}"#, ImagesUnsupported),
            (404, "", NotFound),
            (404, r#"{"error":{"message":"model 'long-context' not found"}}"#, NotFound),
            (400, r#"{"error":{"message":"Invalid schema for 'find_image'"}}"#, Refused),
            (500, r#"{"error":{"message":"failed to create context"}}"#, ServerError),
            (400, r#"{"error":{"failed_generation":"Your credit balance is 5"}}"#, Refused),
            (200, r#"{"error":{"code":402}}"#, QuotaExhausted),
            (200, r#"{"choices":[{"error":{"code":502}}]}"#, Overloaded),
            (200, r#"{"type":"error","error":{"type":"overloaded_error"}}"#, Overloaded),
            (200, r#"{"type":"error","code":"server_error"}"#, ServerError),
            (200, r#"{"object":"error","code":400}"#, Refused),
            (200, r#"{"response":{"error":{"code":"invalid_prompt"}}}"#, Refused),
        ];
        for (status, body, expected) in cases {
            assert_eq!(cause(status, body), Some(expected), "{status} {body}");
        }
    }

    #[test]
    fn an_empty_place_for_an_error_is_not_one() {
        for body in [r#"{"error":null}"#, r#"{"error":{},"errors":[]}"#] {
            assert_eq!(cause(200, body), None);
        }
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
