//! JSON request bodies, bounded in size, in time, and in the memory that they hold together.

use std::time::Duration;

use axum::body::{BodyDataStream, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, header};
use forgium_domain::account::key_digest;
use forgium_domain::document::{self, Fault, Node};
use futures_util::StreamExt;
use serde_json::Value;

use crate::budget::Share;
use crate::{Code, Problem, Result, bearer_token};

const SMALL_BODY_BYTES: usize = 64 << 10;
const READ_TIMEOUT: Duration = Duration::from_secs(30);
const DISCARD_TIMEOUT: Duration = Duration::from_secs(5);

/// A body of at most `LIMIT` bytes that claims to be JSON.
pub struct RawDocument<const LIMIT: usize> {
    pub bytes: Vec<u8>,
    /// Held until the request ends, since what was parsed from the bytes lives that long.
    share: Option<Share>,
}

/// A small JSON body.
pub struct Document(pub Value);

impl<const LIMIT: usize> RawDocument<LIMIT> {
    pub fn parse(&self) -> Result<Value> {
        let fault = |error: document::SyntaxError| vec![Fault::new("", error.to_string())];
        document::parse(&self.bytes)
            .map_err(|error| Problem::with_faults(Code::InvalidRequest, fault(error)))
    }

    /// Such a body takes long enough to parse that it would hold up other requests.
    pub fn is_large(&self) -> bool {
        self.share.is_some()
    }

    async fn fill(
        &mut self,
        chunks: &mut BodyDataStream,
        declared: u64,
        headers: &HeaderMap,
    ) -> Result<()> {
        let too_large = || {
            let limit = if LIMIT < 1 << 20 {
                format!("{} KiB", LIMIT >> 10)
            } else {
                format!("{} MiB", LIMIT >> 20)
            };
            Problem::new(Code::TooLarge, format!("The body is larger than {limit}."))
        };
        if declared > LIMIT as u64 {
            return Err(too_large());
        }
        while let Some(chunk) = chunks.next().await {
            let chunk =
                chunk.map_err(|_| Problem::new(Code::InvalidRequest, "The body was cut short."))?;
            if self.bytes.len() + chunk.len() > LIMIT {
                return Err(too_large());
            }
            self.bytes.extend_from_slice(&chunk);
            if self.bytes.len() > SMALL_BODY_BYTES {
                self.take_share(chunk.len(), bearer_token(headers)?)?;
            }
        }
        Ok(())
    }

    fn take_share(&mut self, bytes: usize, api_key: &str) -> Result<()> {
        let share = self
            .share
            .get_or_insert_with(|| Share::of(key_digest(api_key)));
        let busy = || Problem::new(Code::Unavailable, "Too many large requests are under way.");
        share.grow(bytes).then_some(()).ok_or_else(busy)
    }
}

impl<State: Sync, const LIMIT: usize> FromRequest<State> for RawDocument<LIMIT> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &State) -> Result<Self> {
        let (parts, body) = request.into_parts();
        let declared = body.size_hint().lower();
        let mut chunks = body.into_data_stream();
        let mut document = Self {
            bytes: Vec::new(),
            share: None,
        };
        let reading = async {
            check_media_type(&parts.headers)?;
            document.fill(&mut chunks, declared, &parts.headers).await
        };
        match tokio::time::timeout(READ_TIMEOUT, reading).await {
            Ok(Ok(())) => Ok(document),
            Ok(Err(problem)) => {
                // A client that is still sending would otherwise see a reset, and not the refusal.
                tokio::spawn(tokio::time::timeout(
                    DISCARD_TIMEOUT,
                    chunks
                        .take_while(|chunk| std::future::ready(chunk.is_ok()))
                        .count(),
                ));
                Err(problem)
            }
            Err(_) => Err(Problem::new(
                Code::RequestTimeout,
                "The body took too long to arrive.",
            )),
        }
    }
}

fn check_media_type(headers: &HeaderMap) -> Result<()> {
    let declared = headers
        .get(header::CONTENT_TYPE)
        .and_then(|value| value.to_str().ok());
    let essence = declared
        .and_then(|value| value.split(';').next())
        .unwrap_or_default();
    if essence.trim().eq_ignore_ascii_case("application/json") {
        return Ok(());
    }
    Err(Problem::new(
        Code::UnsupportedMediaType,
        "Send the body with \"Content-Type: application/json\".",
    ))
}

impl<State: Sync> FromRequest<State> for Document {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &State) -> Result<Self> {
        RawDocument::<SMALL_BODY_BYTES>::from_request(request, state)
            .await?
            .parse()
            .map(Self)
    }
}

impl Document {
    /// See [`document::read`].
    pub fn read<T>(&self, reader: impl FnOnce(Node<'_>) -> Option<T>) -> Result<T> {
        Ok(document::read(&self.0, reader)?)
    }
}
