//! A circuit breaker, so that callers stop waiting for a service that is down.
//!
//! It holds nothing for a call under way, so a call may be dropped at any point.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const FAILURES_IN_A_ROW: u32 = 5;

pub struct Breaker {
    pause: Duration,
    state: Mutex<State>,
}

enum State {
    Closed { failures: u32 },
    Open { next_trial: Instant },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    Free,
    /// The breaker is open, and this call is to find out whether the service is back.
    Trial,
    Refused,
}

impl Breaker {
    /// While it is open, it allows one trial in each `pause`.
    pub fn new(pause: Duration) -> Self {
        let state = Mutex::new(State::Closed { failures: 0 });
        Self { pause, state }
    }

    pub fn admit(&self) -> Passage {
        self.admit_at(Instant::now())
    }

    /// The service answered. A refusal of one request counts, since it shows that the service is up.
    pub fn succeeded(&self) {
        *self.state() = State::Closed { failures: 0 };
    }

    /// The service did not answer. Enough of these in a row open the breaker.
    pub fn failed(&self) {
        if self.count_failure() {
            self.open();
        }
    }

    /// The first half of [`Self::failed`], for a caller that can check before it opens the breaker.
    /// Says whether this failure completes a run of them, and then starts a new count.
    pub fn count_failure(&self) -> bool {
        let State::Closed { failures } = &mut *self.state() else {
            return false;
        };
        *failures = (*failures + 1) % FAILURES_IN_A_ROW;
        *failures == 0
    }

    pub fn open(&self) {
        let next_trial = Instant::now() + self.pause;
        *self.state() = State::Open { next_trial };
    }

    fn admit_at(&self, now: Instant) -> Passage {
        match &mut *self.state() {
            State::Closed { .. } => Passage::Free,
            State::Open { next_trial } if now < *next_trial => Passage::Refused,
            State::Open { next_trial } => {
                *next_trial = now + self.pause;
                Passage::Trial
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAUSE: Duration = Duration::from_secs(3_600);

    fn fail(breaker: &Breaker, times: u32) {
        (0..times).for_each(|_| breaker.failed());
    }

    #[test]
    fn only_failures_in_a_row_open_it() {
        let breaker = Breaker::new(PAUSE);
        fail(&breaker, FAILURES_IN_A_ROW - 1);
        breaker.succeeded();
        fail(&breaker, FAILURES_IN_A_ROW - 1);
        assert_eq!(breaker.admit(), Passage::Free);
        breaker.failed();
        assert_eq!(breaker.admit(), Passage::Refused);
    }

    #[test]
    fn each_pause_allows_one_trial_until_one_succeeds() {
        let breaker = Breaker::new(PAUSE);
        fail(&breaker, FAILURES_IN_A_ROW);
        let opened = Instant::now();
        for pauses in 1..=2 {
            assert_eq!(breaker.admit_at(opened + PAUSE * pauses), Passage::Trial);
            assert_eq!(breaker.admit_at(opened + PAUSE * pauses), Passage::Refused);
            breaker.failed();
        }
        breaker.succeeded();
        assert_eq!(breaker.admit(), Passage::Free);
    }
}
