//! The time, by the database's clock.
//!
//! Nodes' own clocks differ and can jump, so none of them dates an event or decides what has expired.
//! A process reads the database's clock now and then, and counts the time in between on a monotonic
//! one. So telling the time costs no round trip.

use std::sync::{LazyLock, RwLock};
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use forgium_core::time::Timestamp;

use crate::Database;

const TOLERATED_SKEW: Duration = Duration::from_secs(30);

/// It starts from this machine's clock. Opening the store corrects it before anything is written.
static CLOCK: LazyLock<RwLock<Clock>> = LazyLock::new(|| {
    RwLock::new(Clock {
        showed: Utc::now(),
        at: Instant::now(),
    })
});

#[derive(Clone, Copy)]
struct Clock {
    showed: DateTime<Utc>,
    at: Instant,
}

impl Clock {
    fn time_at(self, moment: Instant) -> DateTime<Utc> {
        self.showed + moment.duration_since(self.at)
    }

    /// The database took its `reading` at some point between the two moments. The clock moves only as
    /// far as that proves it wrong, so a slow answer does not disturb it.
    fn corrected(self, reading: DateTime<Utc>, asked: Instant, answered: Instant) -> Self {
        let latest = reading + answered.duration_since(asked);
        Self {
            showed: self.time_at(answered).clamp(reading, latest),
            at: answered,
        }
    }
}

pub fn now() -> Timestamp {
    let clock = *CLOCK.read().expect("no holder can panic");
    clock.time_at(Instant::now()).into()
}

/// Takes in a reading of the database's clock that was asked for at `asked`.
pub(crate) fn correct(reading: DateTime<Utc>, asked: Instant) {
    let mut clock = CLOCK.write().expect("no holder can panic");
    *clock = clock.corrected(reading, asked, Instant::now());
}

/// Sets [`now`] from a database that need not be migrated. [`Database::refresh`] sets it too.
pub async fn read_clock(db: &Database) -> sqlx::Result<()> {
    let mut connection = db.pool().acquire().await?;
    let asked = Instant::now();
    let reading = sqlx::query_scalar("SELECT clock_timestamp()");
    correct(reading.fetch_one(&mut *connection).await?, asked);
    Ok(())
}

#[derive(Debug, thiserror::Error)]
#[error("this machine's clock is {seconds} seconds {side} the database's; correct the wrong one")]
pub struct ClockSkew {
    seconds: u64,
    side: &'static str,
}

/// Fails if this machine and the database are far apart, in which case either may be wrong.
pub fn check_clock() -> Result<(), ClockSkew> {
    let (here, there) = (Timestamp::from(Utc::now()), now());
    let (skew, side) = if here > there {
        (here.since(there), "ahead of")
    } else {
        (there.since(here), "behind")
    };
    let seconds = skew.as_secs();
    (skew <= TOLERATED_SKEW)
        .then_some(())
        .ok_or(ClockSkew { seconds, side })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    /// What a clock that is `fast` shows, less the true time, after an answer that took four seconds.
    fn error_after_a_reading(fast: Duration) -> Duration {
        let (asked, truth) = (Instant::now(), DateTime::UNIX_EPOCH);
        let clock = Clock {
            showed: truth + fast,
            at: asked,
        };
        let corrected = clock.corrected(truth + SECOND, asked, asked + SECOND * 4);
        (corrected.showed - (truth + SECOND * 4)).to_std().unwrap()
    }

    #[test]
    fn a_slow_answer_leaves_a_right_clock_alone_and_still_corrects_a_wrong_one() {
        assert_eq!(error_after_a_reading(Duration::ZERO), Duration::ZERO);
        assert_eq!(error_after_a_reading(SECOND * 86_400), SECOND);
    }
}
