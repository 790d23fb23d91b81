//! JSON request bodies, bounded in size, in time, and in the memory that they hold together.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, header};
use forgium_core::document::{self, Fault, Node};
use futures_util::StreamExt;
use serde_json::Value;

use crate::budget::BodyMemory;
use crate::{Code, Problem, Result, bearer_token};

/// Up to this size, a body is not counted against the memory budget.
pub const SMALL_BODY_BYTES: usize = 64 << 10;
const READ_TIMEOUT: Duration = Duration::from_secs(30);
const PARSE_QUEUE_TIMEOUT: Duration = Duration::from_secs(10);
const DISCARD_TIMEOUT: Duration = Duration::from_secs(5);

/// A body of at most `LIMIT` bytes that claims to be JSON.
pub struct RawDocument<const LIMIT: usize> {
    pub bytes: Vec<u8>,
    memory: BodyMemory,
}

/// A small JSON body.
pub struct Document(pub Value);

impl<const LIMIT: usize> RawDocument<LIMIT> {
    pub async fn receive(headers: &HeaderMap, body: Body) -> Result<Self> {
        let declared = body.size_hint().lower();
        let mut chunks = body.into_data_stream();
        let mut document = Self {
            bytes: Vec::new(),
            memory: BodyMemory::default(),
        };
        let reading = async {
            check_media_type(headers)?;
            document.fill(&mut chunks, declared, headers).await
        };
        match tokio::time::timeout(READ_TIMEOUT, reading).await {
            Ok(Ok(())) => Ok(document),
            Ok(Err(problem)) => {
                // A client that is still sending would otherwise see a reset, and not the refusal.
                let rest = chunks.take_while(|chunk| std::future::ready(chunk.is_ok()));
                tokio::spawn(tokio::time::timeout(DISCARD_TIMEOUT, rest.count()));
                Err(problem)
            }
            Err(_) => Err(Problem::new(
                Code::RequestTimeout,
                "The body took too long to arrive.",
            )),
        }
    }

    pub fn parse(&self) -> Result<Value> {
        let fault =
            |error: document::SyntaxError| vec![Fault::new(&error.pointer, error.to_string())];
        document::parse(&self.bytes)
            .map_err(|error| Problem::with_faults(Code::InvalidRequest, fault(error)))
    }

    /// Whether parsing the body would take long enough to hold up other requests.
    pub fn is_large(&self) -> bool {
        self.bytes.len() > SMALL_BODY_BYTES
    }

    /// Parses and reads it off the async threads. Keep the memory for as long as what was read.
    pub async fn read_aside<T: Send + 'static>(
        self,
        read: impl FnOnce(Value) -> Result<T> + Send + 'static,
    ) -> Result<(T, BodyMemory)> {
        let work = move || Ok((read(self.parse()?)?, self.memory));
        tokio::task::spawn_blocking(work).await?
    }

    /// Like [`Self::read_aside`], for a body that may hold millions of values. Few are read at once.
    pub async fn read_in_turn<T: Send + 'static>(
        self,
        read: impl FnOnce(Value) -> Result<T> + Send + 'static,
    ) -> Result<(T, BodyMemory)> {
        let permit = tokio::time::timeout(PARSE_QUEUE_TIMEOUT, self.memory.wait_to_parse());
        let permit = permit.await.map_err(|_| busy())?;
        let read_with_permit = move |document| {
            let _held = permit;
            read(document)
        };
        self.read_aside(read_with_permit).await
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
            if self.is_large() {
                let api_key = bearer_token(headers)?;
                self.memory.grow(api_key, chunk.len()).map_err(|_| busy())?;
            }
        }
        Ok(())
    }
}

impl<State: Sync, const LIMIT: usize> FromRequest<State> for RawDocument<LIMIT> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &State) -> Result<Self> {
        let (parts, body) = request.into_parts();
        Self::receive(&parts.headers, body).await
    }
}

fn busy() -> Problem {
    Problem::new(Code::Unavailable, "Too many large requests are under way.")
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
