//! How long an installation keeps what expires.

use std::time::Duration;

use crate::time::Timestamp;

const HOUR: Duration = Duration::from_secs(60 * 60);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const DEFAULT_FOR_EVENTS: Duration = DAY.saturating_mul(90);
const DEFAULT_FOR_MESSAGES: Duration = DAY.saturating_mul(30);
/// Sweeps are periodic, so data a little past its retention does not show that it was longer.
const LATE_SWEEP: Duration = DAY;

/// `None` is a retention that is not known. Nothing expires under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Retention {
    /// For runs, gaps and interactions.
    pub events: Option<Duration>,
    pub messages: Option<Duration>,
}

/// Whatever is from before its cutoff has expired. Readers apply this too, so nothing waits for the
/// sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cutoffs {
    pub events: Timestamp,
    pub messages: Timestamp,
}

impl Retention {
    /// The defaults for an installation whose oldest expiring data is of these ages.
    ///
    /// Older data than a default allows was kept under a longer retention that was never stored. That
    /// retention stays unknown, because a guess would delete what the operator chose to keep.
    pub fn defaults_for(oldest_event: Duration, oldest_message: Duration) -> Self {
        let unless_outlived = |default, age| (age <= default + LATE_SWEEP).then_some(default);
        Self {
            events: unless_outlived(DEFAULT_FOR_EVENTS, oldest_event),
            messages: unless_outlived(DEFAULT_FOR_MESSAGES, oldest_message),
        }
    }

    pub fn is_known(self) -> bool {
        self.events.is_some() && self.messages.is_some()
    }

    /// A message's text never outlives its run.
    pub fn cutoffs(self, now: Timestamp) -> Cutoffs {
        let cutoff = |period: Option<Duration>| now - period.unwrap_or(Duration::MAX);
        let events = cutoff(self.events);
        Cutoffs {
            events,
            messages: cutoff(self.messages).max(events),
        }
    }

    /// An hour, or less if something is kept for less.
    pub fn sweep_interval(self) -> Duration {
        let periods = self.events.into_iter().chain(self.messages);
        let shortest = periods.fold(HOUR, Duration::min);
        shortest.max(Duration::from_secs(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::now;

    #[test]
    fn a_default_is_not_assumed_where_older_data_was_kept() {
        let retention = Retention::defaults_for(DAY * 200, DAY * 30 + HOUR);
        assert_eq!(retention.events, None);
        assert_eq!(retention.messages, Some(DAY * 30));
        assert!(!retention.is_known());
    }

    #[test]
    fn nothing_expires_under_an_unknown_retention() {
        let cutoffs = Retention::default().cutoffs(now());
        assert_eq!(cutoffs.events, Timestamp::default());
        assert_eq!(cutoffs.messages, Timestamp::default());
    }

    #[test]
    fn text_expires_with_its_run_at_the_latest() {
        let retention = Retention {
            events: Some(DAY),
            messages: Some(DAY * 30),
        };
        assert_eq!(retention.cutoffs(now()).messages, now() - DAY);
    }
}
