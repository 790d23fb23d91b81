//! A moment in UTC, to the millisecond.
//!
//! Page cursors and audit hashes compare times exactly, so nothing finer is ever kept.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::Duration;

use chrono::{DateTime, SecondsFormat, SubsecRound, TimeDelta, Utc};
use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, ToSchema,
)]
#[serde(try_from = "String")]
#[schema(value_type = String, format = DateTime)]
pub struct Timestamp(DateTime<Utc>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected an RFC 3339 time, such as 2026-09-02T14:34:51.000Z")]
pub struct MalformedTime;

impl Timestamp {
    pub(crate) fn unix_seconds(self) -> i64 {
        self.0.timestamp()
    }

    pub fn utc(self) -> DateTime<Utc> {
        self.0
    }

    /// Zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        (self.0 - earlier.0).to_std().unwrap_or_default()
    }
}

impl From<DateTime<Utc>> for Timestamp {
    fn from(time: DateTime<Utc>) -> Self {
        Self(time.trunc_subsecs(3))
    }
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self::from(self.0 + span)
    }
}

/// Stops at the Unix epoch, so that a retention of any length gives a time that Postgres takes.
impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        TimeDelta::from_std(span)
            .ok()
            .and_then(|span| self.0.checked_sub_signed(span))
            .map_or_else(Self::default, Self::from)
            .max(Self::default())
    }
}

impl FromStr for Timestamp {
    type Err = MalformedTime;

    fn from_str(text: &str) -> Result<Self, MalformedTime> {
        let time = DateTime::parse_from_rfc3339(text).map_err(|_| MalformedTime)?;
        Ok(Self::from(time.to_utc()))
    }
}

impl TryFrom<String> for Timestamp {
    type Error = MalformedTime;

    fn try_from(text: String) -> Result<Self, MalformedTime> {
        text.parse()
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_offset_and_precision_becomes_utc_milliseconds() {
        let time: Timestamp = "2026-09-02T11:34:51.123456-03:00".parse().unwrap();
        assert_eq!(time.to_string(), "2026-09-02T14:34:51.123Z");
    }

    #[test]
    fn subtraction_stops_at_the_epoch() {
        let time: Timestamp = "2026-09-02T14:34:51Z".parse().unwrap();
        assert_eq!(time - Duration::MAX, Timestamp::default());
    }
}
