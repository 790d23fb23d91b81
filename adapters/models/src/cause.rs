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
    // A server written in Go says these of its own time-outs.
    ("context deadline", Cause::ServerError),
    ("context canceled", Cause::ServerError),
    ("context", Cause::ContextTooSmall),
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
    ("unknown name", Cause::UnknownField),
    ("unknown_parameter", Cause::UnknownField),
    ("extra inputs", Cause::UnknownField),
    ("image", Cause::ImagesUnsupported),
];

impl Cause {
    pub fn named_in(error: &str) -> Option<Self> {
        let error = error.to_lowercase();
        let found = TELLING_WORDS.iter().find(|(word, _)| error.contains(word));
        found.map(|(_, cause)| *cause)
    }

    pub fn code(self) -> &'static str {
        self.into()
    }

    pub fn is_transient(self) -> bool {
        matches!(
            self,
            Self::Unreachable | Self::Overloaded | Self::ServerError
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
                r#"set FORGIUM_MODEL_EXTRA_BODY to {"reasoning_effort":"none"}"#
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
            Self::ImagesUnsupported => "FORGIUM_VISION_MODEL must be a model that reads images",
        }
    }
}
