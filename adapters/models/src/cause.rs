//! Why a model call failed, in words that an operator can act on.

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Cause {
    Timeout,
    Interrupted,
    CutOff,
    Unreachable,
    Overloaded,
    Unauthorized,
    NotFound,
    NotACompletion,
    Refused,
    QuotaExhausted,
    ContextTooSmall,
    ReasoningEffort,
    TokenLimitField,
    Temperature,
    ToolsOff,
    ToolsUnsupported,
    UnknownField,
    ImagesUnsupported,
}

/// The first that occurs in a provider's error decides.
const TELLING_WORDS: [(&str, Cause); 10] = [
    ("insufficient_quota", Cause::QuotaExhausted),
    ("daily free allocation", Cause::QuotaExhausted),
    ("context", Cause::ContextTooSmall),
    ("reasoning_effort", Cause::ReasoningEffort),
    ("max_tokens", Cause::TokenLimitField),
    ("temperature", Cause::Temperature),
    ("enable-auto-tool-choice", Cause::ToolsOff),
    ("support tools", Cause::ToolsUnsupported),
    ("unknown name", Cause::UnknownField),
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

    /// Each setting also has a `FORGIUM_FALLBACK_` form.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Timeout => "no complete reply within FORGIUM_MODEL_TIMEOUT",
            Self::Interrupted => "the stream ended before the reply did",
            Self::CutOff => {
                "a token limit or a filter ended the reply; see FORGIUM_MODEL_EXTRA_BODY"
            }
            Self::Unreachable => "check FORGIUM_MODEL_URL, and that the server is running",
            Self::Overloaded => "the provider is rate-limiting or overloaded",
            Self::Unauthorized => "check FORGIUM_MODEL_API_KEY",
            Self::NotFound => "check FORGIUM_MODEL, and that FORGIUM_MODEL_URL ends like /v1",
            Self::NotACompletion => "the reply is not an OpenAI chat completion",
            Self::Refused => "the provider refused the request; its own log says more",
            Self::QuotaExhausted => "the provider account is out of credit or allowance",
            Self::ContextTooSmall => "the prompt does not fit; give the model a larger context",
            Self::ReasoningEffort => {
                r#"set FORGIUM_MODEL_EXTRA_BODY to {"reasoning_effort":"none"}"#
            }
            Self::TokenLimitField => "use max_completion_tokens in FORGIUM_MODEL_EXTRA_BODY",
            Self::Temperature => "remove temperature from FORGIUM_MODEL_EXTRA_BODY",
            Self::ToolsOff => "start vLLM with --enable-auto-tool-choice and a parser",
            Self::ToolsUnsupported => "choose a model that can call tools",
            Self::UnknownField => "remove the field from FORGIUM_MODEL_EXTRA_BODY",
            Self::ImagesUnsupported => "FORGIUM_VISION_MODEL must be a model that reads images",
        }
    }
}
