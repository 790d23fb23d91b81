//! The limits that an account sets on its own use, so that one user or one day cannot run up its bill.

use std::time::Duration;

use chrono::Timelike;
use serde::Serialize;
use utoipa::ToSchema;

use crate::document::Node;
use crate::event::StoredLimits;
use crate::time::Timestamp;

const MAX_TURNS_PER_USER_MINUTE: u64 = 10_000;
const MAX_TOKENS_PER_DAY: u64 = 1_000_000_000_000;
/// A session's token is in a stranger's browser, so it always has a limit.
const TURNS_PER_SESSION_MINUTE: u64 = 20;
const SECONDS_A_DAY: u32 = 24 * 60 * 60;

/// A limit that is null or left out does not apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// The turns of one `user_id` in any 60 seconds, across its conversations and all nodes. Left out,
    /// it is 20 for sessions.
    #[schema(minimum = 1, maximum = 10_000)]
    pub turns_per_user_minute: Option<u64>,
    /// The input and output tokens of the account's turns in one UTC day.
    #[schema(minimum = 1, maximum = 1_000_000_000_000_u64)]
    pub tokens_per_day: Option<u64>,
}

impl Limits {
    pub(super) fn read(node: Node<'_>) -> Option<Self> {
        let fields = node.closed_object(&["turns_per_user_minute", "tokens_per_day"])?;
        let limit = |name, most| fields.optional(name)?.integer(1..=most);
        Some(Self {
            turns_per_user_minute: limit("turns_per_user_minute", MAX_TURNS_PER_USER_MINUTE),
            tokens_per_day: limit("tokens_per_day", MAX_TOKENS_PER_DAY),
        })
    }

    #[must_use]
    pub fn for_a_session(mut self) -> Self {
        self.turns_per_user_minute
            .get_or_insert(TURNS_PER_SESSION_MINUTE);
        self
    }

    /// How long a turn must wait for the next day's tokens, if today's are `spent`.
    pub fn wait_for_tokens(self, spent: u64, now: Timestamp) -> Option<Duration> {
        let until_midnight = SECONDS_A_DAY - now.utc().num_seconds_from_midnight();
        (spent >= self.tokens_per_day?).then(|| Duration::from_secs(until_midnight.into()))
    }
}

impl From<StoredLimits> for Limits {
    fn from(stored: StoredLimits) -> Self {
        Self {
            turns_per_user_minute: stored.turns_per_user_minute,
            tokens_per_day: stored.tokens_per_day,
        }
    }
}

impl From<Limits> for StoredLimits {
    fn from(limits: Limits) -> Self {
        Self {
            turns_per_user_minute: limits.turns_per_user_minute,
            tokens_per_day: limits.tokens_per_day,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spent_tokens_come_back_at_midnight_utc() {
        let now = "2026-09-02T20:58:00-03:00".parse().unwrap();
        let limits = Limits {
            tokens_per_day: Some(100),
            ..Limits::default()
        };
        assert_eq!(limits.wait_for_tokens(99, now), None);
        let two_minutes = Duration::from_secs(120);
        assert_eq!(limits.wait_for_tokens(100, now), Some(two_minutes));
        assert_eq!(Limits::default().wait_for_tokens(u64::MAX, now), None);
    }
}
