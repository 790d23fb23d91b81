//! Why a model call failed, in words that an operator can act on.

use crate::{Api, ModelSettings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Cause {
    Timeout,
    CircuitOpen,
    Interrupted,
    CutOff,
    Declined,
    Unreachable,
    Overloaded,
    ServerError,
    Unauthorized,
    NotFound,
    NotACompletion,
    Refused,
    QuotaExhausted,
    ContextTooSmall,
    ResponsesOnly,
    ReasoningEffort,
    ReasoningMissing,
    TokenLimitField,
    Temperature,
    ToolsOff,
    ToolsUnsupported,
    UnknownField,
    StreamOptions,
    ImagesUnsupported,
}

/// The first of these that a provider's error holds decides.
const TELLING_WORDS: &[(&str, Cause)] = &[
    ("insufficient_quota", Cause::QuotaExhausted),
    ("daily free allocation", Cause::QuotaExhausted),
    ("billing_error", Cause::QuotaExhausted),
    ("credit balance", Cause::QuotaExhausted),
    ("overloaded", Cause::Overloaded),
    ("rate_limit", Cause::Overloaded),
    ("content_filter", Cause::Declined),
    // A server written in Go says these of its own time-outs.
    ("context deadline", Cause::ServerError),
    ("context canceled", Cause::ServerError),
    ("context length", Cause::ContextTooSmall),
    ("context_length", Cause::ContextTooSmall),
    ("context size", Cause::ContextTooSmall),
    ("context_size", Cause::ContextTooSmall),
    ("context window", Cause::ContextTooSmall),
    ("context limit", Cause::ContextTooSmall),
    ("context shift", Cause::ContextTooSmall),
    ("prompt is too long", Cause::ContextTooSmall),
    ("use /v1/responses", Cause::ResponsesOnly),
    ("in v1/responses", Cause::ResponsesOnly),
    ("responses api", Cause::ResponsesOnly),
    ("reasoning_effort", Cause::ReasoningEffort),
    ("reasoning_content", Cause::ReasoningMissing),
    ("max_tokens", Cause::TokenLimitField),
    ("temperature", Cause::Temperature),
    ("enable-auto-tool-choice", Cause::ToolsOff),
    ("support tools", Cause::ToolsUnsupported),
    ("stream_options", Cause::StreamOptions),
    ("unknown name", Cause::UnknownField),
    ("unknown_parameter", Cause::UnknownField),
    ("extra inputs", Cause::UnknownField),
    ("image input", Cause::ImagesUnsupported),
    ("image_url", Cause::ImagesUnsupported),
];

/// These turn up in other errors and inside names, so they count only as words of their own.
const HINTS: &[(&str, Cause)] = &[
    ("context", Cause::ContextTooSmall),
    ("image", Cause::ImagesUnsupported),
    ("images", Cause::ImagesUnsupported),
    // Gemini refuses a wrong key with a 400.
    ("api key", Cause::Unauthorized),
];

impl Cause {
    /// `error` is in lower case.
    pub fn named_in(error: &str) -> Option<Self> {
        let found = TELLING_WORDS.iter().find(|(word, _)| error.contains(word));
        found.map(|(_, cause)| *cause)
    }

    /// A weaker guess than [`Self::named_in`], for when the status says no more than "refused".
    pub fn hinted_at_in(error: &str) -> Option<Self> {
        let words = error
            .split_whitespace()
            .map(|it| it.trim_end_matches(['.', ',', ':']));
        let spaced = format!(" {} ", Vec::from_iter(words).join(" "));
        let found = HINTS
            .iter()
            .find(|(hint, _)| spaced.contains(&format!(" {hint} ")));
        found.map(|(_, cause)| *cause)
    }

    pub fn code(self) -> &'static str {
        self.into()
    }

    pub fn is_transient(self) -> bool {
        matches!(
            self,
            Self::Unreachable | Self::Interrupted | Self::Overloaded | Self::ServerError
        )
    }

    pub fn suggests_outage(self) -> bool {
        self.is_transient() || self == Self::Timeout
    }

    /// It names the variables of the model that failed.
    pub fn advice(self, model: &ModelSettings) -> String {
        let advice = self.advice_for_first_model(model.api);
        advice.replace("FORGIUM_MODEL", model.variable)
    }

    fn advice_for_first_model(self, api: Api) -> &'static str {
        match self {
            Self::Timeout => "no complete reply came within FORGIUM_MODEL_TIMEOUT",
            Self::CircuitOpen => "the model is down, and is not asked until it answers a probe",
            Self::Interrupted => "the stream ended before the reply did",
            Self::CutOff => {
                "the reply ended early; raise any token limit in FORGIUM_MODEL_EXTRA_BODY"
            }
            Self::Declined => "the model, or the provider's filter, declined to reply",
            Self::Unreachable => "check FORGIUM_MODEL_URL, and that the server is running",
            Self::Overloaded => "the provider is rate-limiting or overloaded",
            Self::ServerError => "the provider failed; its own log or status page says more",
            Self::Unauthorized => "check FORGIUM_MODEL_API_KEY and FORGIUM_MODEL_HEADERS",
            Self::NotFound => {
                "check FORGIUM_MODEL, FORGIUM_MODEL_API, and that FORGIUM_MODEL_URL ends like /v1"
            }
            Self::NotACompletion => {
                "check that FORGIUM_MODEL_URL serves the API that FORGIUM_MODEL_API names"
            }
            Self::Refused => "check FORGIUM_MODEL and FORGIUM_MODEL_EXTRA_BODY",
            Self::QuotaExhausted => "the provider account is out of credit or allowance",
            Self::ContextTooSmall => "the prompt does not fit; give the model a larger context",
            Self::ResponsesOnly | Self::ReasoningEffort if api == Api::Responses => {
                r#"this API names its fields differently, as in {"reasoning":{"effort":"low"}}; see FORGIUM_MODEL_EXTRA_BODY"#
            }
            Self::ResponsesOnly => "set FORGIUM_MODEL_API to responses",
            Self::ReasoningEffort => {
                r#"set FORGIUM_MODEL_EXTRA_BODY to {"reasoning_effort":"none"}, or remove that field if the model has no such setting"#
            }
            Self::ReasoningMissing => {
                r#"set FORGIUM_MODEL_EXTRA_BODY to {"thinking":{"type":"disabled"}}"#
            }
            Self::TokenLimitField => match api {
                Api::Chat => "use max_completion_tokens in FORGIUM_MODEL_EXTRA_BODY",
                Api::Responses => "use max_output_tokens in FORGIUM_MODEL_EXTRA_BODY",
                Api::Anthropic => {
                    "set a max_tokens that suits the model in FORGIUM_MODEL_EXTRA_BODY"
                }
            },
            Self::Temperature => "remove temperature from FORGIUM_MODEL_EXTRA_BODY",
            Self::ToolsOff => "start vLLM with --enable-auto-tool-choice and a parser",
            Self::ToolsUnsupported => "choose a model that can call tools",
            Self::UnknownField => "remove the unknown field from FORGIUM_MODEL_EXTRA_BODY",
            Self::StreamOptions => r#"add "stream_options":null to FORGIUM_MODEL_EXTRA_BODY"#,
            Self::ImagesUnsupported => "FORGIUM_VISION_MODEL must be a model that reads images",
        }
    }
}
