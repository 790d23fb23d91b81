//! The flags and variables of one model. Every model has the same set, under a prefix of its own.

use super::given;

/// What was given for one model, still as text.
#[derive(Clone, Copy)]
pub struct ModelFlags<'a> {
    pub variable: &'static str,
    pub name: Option<&'a str>,
    pub url: Option<&'a str>,
    pub api: Option<&'a str>,
    pub extra_body: Option<&'a str>,
    pub timeout: Option<&'a str>,
}

/// Clap cannot flatten one struct under several prefixes, so this writes a struct for each.
macro_rules! model_flags {
    ($type:ident, $flag:literal, $variable:literal, $about:literal) => {
        #[derive(clap::Args)]
        #[command(next_help_heading = concat!(
                            "Model (secrets: ", $variable, "_API_KEY, ", $variable, "_HEADERS)"
                        ))]
        pub struct $type {
            #[arg(id = $flag, long = $flag, env = $variable, value_name = "NAME", help = $about)]
            pub name: Option<String>,

            /// Its base URL, such as https://api.openai.com/v1.
            #[arg(
                                id = concat!($flag, "-url"),
                                long = concat!($flag, "-url"),
                                env = concat!($variable, "_URL"),
                                hide_env_values = true,
                                value_name = "URL"
                            )]
            url: Option<String>,

            /// The API that it speaks: chat, responses or anthropic.
            #[arg(
                                id = concat!($flag, "-api"),
                                long = concat!($flag, "-api"),
                                env = concat!($variable, "_API"),
                                value_name = "API"
                            )]
            api: Option<String>,

            /// A JSON object of fields to add to each request, such as {"temperature": 0}.
            #[arg(
                                id = concat!($flag, "-extra-body"),
                                long = concat!($flag, "-extra-body"),
                                env = concat!($variable, "_EXTRA_BODY"),
                                value_name = "JSON"
                            )]
            extra_body: Option<String>,

            /// The deadline of one call, with its retries.
            #[arg(
                                id = concat!($flag, "-timeout"),
                                long = concat!($flag, "-timeout"),
                                env = concat!($variable, "_TIMEOUT"),
                                value_name = "DURATION"
                            )]
            timeout: Option<String>,
        }

        impl $type {
            pub fn flags(&self) -> ModelFlags<'_> {
                ModelFlags {
                    variable: $variable,
                    name: given(self.name.as_ref()),
                    url: given(self.url.as_ref()),
                    api: given(self.api.as_ref()),
                    extra_body: given(self.extra_body.as_ref()),
                    timeout: given(self.timeout.as_ref()),
                }
            }
        }
    };
}

model_flags!(
    First,
    "model",
    "FORGIUM_MODEL",
    "The model's name, or \"builtin\" for the built-in engine. By default its API is chat, and its \
     time-out is 30s"
);
model_flags!(
    Fallback,
    "fallback-model",
    "FORGIUM_FALLBACK_MODEL",
    "A second model, asked when the first fails or calls no tool. By default it is at the first \
     one's provider"
);
model_flags!(
    Review,
    "review-model",
    "FORGIUM_REVIEW_MODEL",
    "A model that reads each finished answer against its result, and can refuse it. By default it \
     is at the first one's provider"
);
model_flags!(
    Vision,
    "vision-model",
    "FORGIUM_VISION_MODEL",
    "A model that reads images in place of Tesseract. By default it is at the first one's provider"
);
