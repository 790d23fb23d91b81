//! How long a turn waits for the embedding model's download and for a catalogue's embeddings.

use std::time::Duration;

use tokio::time::{Instant, timeout};

const OF_A_TURN: Duration = Duration::from_secs(2);

/// The default has no limit, which suits work that no user is waiting for.
#[derive(Default)]
pub(crate) struct Patience {
    left: Option<Duration>,
    has_run_out: bool,
}

impl Patience {
    pub fn of_a_turn() -> Self {
        Self {
            left: Some(OF_A_TURN),
            has_run_out: false,
        }
    }

    /// Work that is ready at once is taken even when no time is left.
    pub async fn wait_for<T>(&mut self, work: impl Future<Output = Option<T>>) -> Option<T> {
        let Some(left) = &mut self.left else {
            return work.await;
        };
        let started = Instant::now();
        let done = timeout(*left, work).await;
        *left = left.saturating_sub(started.elapsed());
        self.has_run_out |= done.is_err();
        done.ok().flatten()
    }

    pub fn has_run_out(&self) -> bool {
        self.has_run_out
    }
}
