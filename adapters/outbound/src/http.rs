//! The HTTP client, and the bounded reading of its replies.

use std::error::Error;
use std::time::Duration;

use reqwest::header::HeaderValue;
use reqwest::{Client, ClientBuilder, Response, redirect};

pub const JSON: HeaderValue = HeaderValue::from_static("application/json");

/// It follows no redirect, which would take a credential to an address that nobody checked, and it
/// leaves retries to its caller.
pub fn client() -> ClientBuilder {
    Client::builder()
        .user_agent(concat!("forgium/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .retry(reqwest::retry::never())
}

/// A reply's body, decompressed, as far as it has been read.
pub struct Download {
    response: Response,
    pub bytes: Vec<u8>,
}

impl Download {
    pub fn of(response: Response) -> Self {
        let bytes = Vec::new();
        Self { response, bytes }
    }

    /// Reads until the body ends or passes `limit`, and says whether it ended.
    pub async fn ends_within(&mut self, limit: usize) -> reqwest::Result<bool> {
        while self.bytes.len() <= limit {
            match self.response.chunk().await? {
                Some(chunk) => self.bytes.extend_from_slice(&chunk),
                None => return Ok(true),
            }
        }
        Ok(false)
    }

    /// Empty if it is larger than `limit`.
    pub async fn whole(mut self, limit: usize) -> reqwest::Result<Vec<u8>> {
        let is_whole = self.ends_within(limit).await?;
        Ok(if is_whole { self.bytes } else { Vec::new() })
    }
}

/// Doubles each time, with jitter so that turns that failed together do not retry together.
pub fn back_off(first: Duration, retries: u32) -> Duration {
    (first * 2u32.pow(retries)).mul_f64(rand::random_range(0.5..1.5))
}

/// The innermost cause. Unlike the error's own text, it does not quote the URL and its arguments.
pub fn root_cause(error: &reqwest::Error) -> String {
    causes(error)
        .last()
        .map_or_else(|| "the request failed".to_owned(), ToString::to_string)
}

pub fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(error.source(), |&cause| cause.source())
}
