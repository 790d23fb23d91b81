//! Whether a follower is doing its job.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use forgium_log::Error;

/// A follower that has work to do and gets none of it done for this long is stuck.
const LONGEST_STALL: Duration = Duration::from_secs(10);

/// Clones share one state.
#[derive(Clone, Default)]
pub struct Health(Arc<Mutex<State>>);

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Starting,
    /// When the checkpoint was last seen to move, or to be at the end of the log.
    KeptUp(Instant),
    Failed(Trouble),
}

/// What is wrong, in words that anyone may read. The node's log has the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Trouble {
    #[error("has not started yet")]
    Starting,
    #[error("is stuck")]
    Stuck,
    #[error("met an event that this version cannot read; upgrade this node")]
    UnreadableEvent,
    #[error("is failing; see the log")]
    Failing,
}

impl Health {
    pub fn trouble(&self) -> Option<Trouble> {
        match *self.state() {
            State::Starting => Some(Trouble::Starting),
            State::KeptUp(at) => (at.elapsed() > LONGEST_STALL).then_some(Trouble::Stuck),
            State::Failed(trouble) => Some(trouble),
        }
    }

    pub(crate) fn record_progress(&self) {
        *self.state() = State::KeptUp(Instant::now());
    }

    pub(crate) fn record_failure(&self, error: &Error) {
        *self.state() = State::Failed(match error {
            Error::Undecodable { .. } => Trouble::UnreadableEvent,
            _ => Trouble::Failing,
        });
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no holder can panic")
    }
}
