//! The HTTP conventions that the command and query APIs share: problem documents, keys and scopes,
//! and extractors whose refusals are problem documents too.

mod access;
mod body;
mod budget;
mod cors;
mod openapi;
mod parameters;
mod problem;

use axum::http::header;
use axum::response::{IntoResponse, Response};
use forgium_projections::capabilities::CapabilityView;

pub use access::{Admin, Backend, Participant, Reader, authenticate, bearer_token, permit};
pub use body::{Document, RawDocument, SMALL_BODY_BYTES};
pub use budget::BodyMemory;
pub use cors::cors;
pub use openapi::describe;
pub use parameters::{Id, Limit, Query, revision_filter};
pub use problem::{Code, Problem};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// A capability, with its revision as the `ETag`.
pub struct Tagged(pub CapabilityView);

impl IntoResponse for Tagged {
    fn into_response(self) -> Response {
        let tag = format!("\"{}\"", self.0.revision);
        ([(header::ETAG, tag)], axum::Json(self.0)).into_response()
    }
}
