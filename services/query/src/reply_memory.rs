//! The memory that large replies may hold at once, so that one account's readers cannot use up a node.

use std::sync::LazyLock;
use std::time::Duration;

use axum::body::Bytes;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use forgium_api::{Code, Problem, Result};
use forgium_core::id::AccountId;
use forgium_limiter::{Limiter, Limits, Permit};
use serde::Serialize;

const BYTES: Limits = Limits {
    per_key: 32 << 20,
    total: 96 << 20,
};
const LONGEST_WAIT: Duration = Duration::from_secs(10);

static HELD: LazyLock<Limiter<AccountId>> = LazyLock::new(|| Limiter::new(BYTES));

/// Room for one reply, which is given back once its client has read it or has gone.
pub struct ReplyMemory(Permit<AccountId>);

impl ReplyMemory {
    /// A reply that is larger than an account's share takes the whole share.
    pub async fn reserve(account_id: AccountId, bytes: usize) -> Result<Self> {
        let waiting = HELD.acquire(&account_id, bytes.min(BYTES.per_key));
        let permit = tokio::time::timeout(LONGEST_WAIT, waiting).await;
        let busy = |_| Problem::new(Code::Unavailable, "Too many large replies are under way.");
        permit.map(Self).map_err(busy)
    }

    pub fn reply(self, body: &impl Serialize) -> Response {
        let reply = HeldReply {
            json: serde_json::to_vec(body).expect("replies are plain data"),
            _permit: self.0,
        };
        let media_type = [(header::CONTENT_TYPE, "application/json")];
        (media_type, Bytes::from_owner(reply)).into_response()
    }
}

struct HeldReply {
    json: Vec<u8>,
    _permit: Permit<AccountId>,
}

impl AsRef<[u8]> for HeldReply {
    fn as_ref(&self) -> &[u8] {
        &self.json
    }
}
