//! Notices that a model is down, and that it is back.
//!
//! Invariant: only a probe of Forgium's own opens the breaker. One account's prompts can fail again
//! and again while the model is well, and that must cost the other accounts nothing.

use std::sync::Arc;
use std::time::Duration;

use forgium_outbound::breaker::{Breaker, Passage};
use tokio::runtime::Handle;

use crate::client::Client;
use crate::failure::ModelFailure;
use crate::{Completion, Prompt, Role};

const BETWEEN_PROBES: Duration = Duration::from_secs(2);
/// A caller waits for a probe for this fraction of the model's time-out.
const PATIENCE_DIVISOR: u32 = 10;

#[derive(Clone)]
pub(crate) struct OutageWatch {
    client: Arc<Client>,
    breaker: Arc<Breaker>,
}

impl OutageWatch {
    pub fn new(client: Arc<Client>) -> Self {
        let breaker = Arc::new(Breaker::new(BETWEEN_PROBES));
        Self { client, breaker }
    }

    pub async fn admits(&self) -> bool {
        match self.breaker.admit() {
            Passage::Free => true,
            Passage::Trial => self.answers_probe().await,
            Passage::Refused => false,
        }
    }

    pub async fn observe(
        &self,
        call: impl Future<Output = Result<Completion, ModelFailure>>,
    ) -> Result<Completion, ModelFailure> {
        let mut pending = PendingCall(Some(self));
        let outcome = call.await;
        pending.0 = None;
        if shows_life(&outcome) {
            self.breaker.succeeded();
        } else {
            self.note_failure().await;
        }
        outcome
    }

    async fn note_failure(&self) {
        if self.breaker.count_failure() && !self.answers_probe().await {
            self.breaker.open();
        }
    }

    /// The probe outlives the wait for it, so a model that is only slow still closes the breaker.
    async fn answers_probe(&self) -> bool {
        let (client, breaker) = (Arc::clone(&self.client), Arc::clone(&self.breaker));
        let probe = tokio::spawn(async move {
            let mut prompt = Prompt::new("Reply with the one word OK.");
            prompt.push(Role::User, "Are you there?");
            let is_up = shows_life(&client.call_once(&prompt).await);
            if is_up {
                breaker.succeeded();
            }
            is_up
        });
        let patience = self.client.settings.timeout / PATIENCE_DIVISOR;
        matches!(tokio::time::timeout(patience, probe).await, Ok(Ok(true)))
    }
}

/// Counts a call that is dropped as a failure. A turn's deadline may be shorter than the model's, and
/// then no call to a dead model would ever end.
struct PendingCall<'a>(Option<&'a OutageWatch>);

impl Drop for PendingCall<'_> {
    fn drop(&mut self) {
        if let Some(watch) = self.0.cloned()
            && let Ok(runtime) = Handle::try_current()
        {
            runtime.spawn(async move { watch.note_failure().await });
        }
    }
}

/// A refusal does, and it keeps nobody waiting.
fn shows_life(outcome: &Result<Completion, ModelFailure>) -> bool {
    !matches!(outcome, Err(failure) if failure.cause.suggests_outage())
}
