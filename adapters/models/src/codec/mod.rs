//! The APIs in which a model can be asked, with a codec for each.
//!
//! A codec sends only what every server of its API accepts. It reads replies as plain JSON, because
//! servers differ in what they leave out and in the types of what they send.

mod anthropic;
mod chat;
mod responses;

use std::ops::ControlFlow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use bytes::Bytes;
use reqwest::header::HeaderMap;
use serde::Serialize;
use serde_json::{Map, Value};
use url::Url;

use crate::{Completion, Message, Prompt, Role};

const JPEG: &str = "image/jpeg";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Api {
    /// OpenAI's Chat Completions.
    #[default]
    Chat,
    /// OpenAI's Responses.
    Responses,
    /// Anthropic's Messages.
    Anthropic,
}

impl Api {
    pub(crate) fn codec(self) -> &'static dyn Codec {
        match self {
            Self::Chat => &chat::Chat,
            Self::Responses => &responses::Responses,
            Self::Anthropic => &anthropic::Anthropic,
        }
    }

    /// OpenTelemetry names a provider after the API that is spoken to it.
    pub(crate) fn provider(self) -> &'static str {
        match self {
            Self::Chat | Self::Responses => "openai",
            Self::Anthropic => "anthropic",
        }
    }

    /// Where requests go. `base` may already end in the route.
    pub(crate) fn url(self, base: &Url) -> Url {
        let path = base.path().trim_end_matches('/');
        let route = match self {
            Self::Chat => "/chat/completions",
            Self::Responses => "/responses",
            Self::Anthropic if path.ends_with("/v1") || path.ends_with("/messages") => "/messages",
            // Anthropic's own clients take a base without the version.
            Self::Anthropic => "/v1/messages",
        };
        let mut url = base.clone();
        url.set_path(&format!("{}{route}", path.trim_end_matches(route)));
        url
    }
}

pub(crate) trait Codec: Sync {
    /// The fields that [`Self::encode`] writes, which an operator cannot set.
    fn own_fields(&self) -> &'static [&'static str];

    fn default_fields(&self) -> Vec<(&'static str, Value)> {
        Vec::new()
    }

    fn default_headers(&self) -> HeaderMap {
        HeaderMap::new()
    }

    fn encode(&self, request: &Request) -> Bytes;

    /// Whether the reply was cut off although it does not say so.
    fn hides_cut_off(&self, _request: &Request, _completion: &Completion) -> bool {
        false
    }

    /// `None` if it is not a reply of this API.
    fn decode(&self, reply: &Value) -> Option<Completion>;

    /// Takes in one event of a stream, and breaks at the last. Only answers are streamed, so the
    /// fragments of a tool call are never assembled.
    fn absorb(&self, event: &Value, stream: &mut Stream) -> ControlFlow<()>;

    /// Takes in the `[DONE]` with which some servers close a stream.
    fn absorb_done(&self, _stream: &mut Stream) {}
}

pub(crate) struct Request<'a> {
    pub prompt: &'a Prompt<'a>,
    pub model: &'a str,
    pub extra: &'a Map<String, Value>,
    pub is_streamed: bool,
    /// The server wants reasoning on each of the assistant's earlier messages.
    pub pads_reasoning: bool,
}

/// A reply that is still arriving.
#[derive(Default)]
pub(crate) struct Stream {
    pub completion: Completion,
    /// The text that now arrives is not part of the answer.
    is_aside: bool,
}

/// What the requests of every API have in common, around the fields of one.
#[derive(Serialize)]
struct Body<'a, Own, Tool> {
    #[serde(flatten)]
    own: Own,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool>,
    model: &'a str,
    #[serde(flatten)]
    extra: &'a Map<String, Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stream: bool,
}

impl Request<'_> {
    fn body(&self, own: impl Serialize, tools: Vec<impl Serialize>) -> Bytes {
        const TYPICAL_BYTES: usize = 4 << 10;

        let body = Body {
            own,
            tools,
            model: self.model,
            extra: self.extra,
            stream: self.is_streamed,
        };
        let mut json = Vec::with_capacity(TYPICAL_BYTES);
        serde_json::to_writer(&mut json, &body).expect("a request is plain data");
        json.into()
    }
}

#[derive(Serialize)]
struct WireMessage<'a> {
    role: &'static str,
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(&'a str),
    Parts([Value; 2]),
}

impl<'a> WireMessage<'a> {
    /// For a message with an image, `parts` is given its text and the image in base64.
    fn of(message: &'a Message, parts: fn(&str, &str) -> [Value; 2]) -> Self {
        let role = match message.role {
            Role::User => "user",
            Role::Assistant => "assistant",
        };
        let content = match message.image {
            None => Content::Text(&message.text),
            Some(jpeg) => Content::Parts(parts(&message.text, &BASE64.encode(jpeg))),
        };
        Self { role, content }
    }
}

fn data_url(base64: &str) -> String {
    format!("data:{JPEG};base64,{base64}")
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn tokens(count: &Value) -> u32 {
    u32::try_from(count.as_u64().unwrap_or_default()).unwrap_or(u32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_may_end_in_the_route_and_keeps_its_query() {
        for (api, base, expected) in [
            (Api::Chat, "/v1/", "/v1/chat/completions"),
            (
                Api::Chat,
                "/d/chat/completions?v=1",
                "/d/chat/completions?v=1",
            ),
            (Api::Responses, "/v1", "/v1/responses"),
            (Api::Responses, "/v1/responses", "/v1/responses"),
            (Api::Anthropic, "", "/v1/messages"),
            (Api::Anthropic, "/anthropic", "/anthropic/v1/messages"),
            (Api::Anthropic, "/v1", "/v1/messages"),
            (Api::Anthropic, "/v1/messages", "/v1/messages"),
        ] {
            let at = |path| Url::parse(&format!("https://example.com{path}")).unwrap();
            assert_eq!(api.url(&at(base)), at(expected));
        }
    }
}
