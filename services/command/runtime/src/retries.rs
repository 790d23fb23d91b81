//! A message that is sent again with its `Idempotency-Key`.

use std::time::Duration;

use forgium_core::pseudonym::Pseudonym;
use forgium_limiter::Limiter;
use forgium_store::{Claim, Store, TurnKey};
use tokio::time::{Instant, sleep};

use crate::Rejection;

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// A retry counts against no rate, so without this one user's copies could take all of an account's seats.
const MAX_WAITING_OF_A_USER: usize = 32;

pub(crate) struct Retries {
    store: Store,
    waiting: Limiter<Pseudonym>,
    patience: Duration,
}

impl Retries {
    pub fn new(store: Store, patience: Duration) -> Self {
        Self {
            store,
            waiting: Limiter::per_key(MAX_WAITING_OF_A_USER),
            patience,
        }
    }

    /// The first reply, or `None` if this attempt is to run the turn. While another attempt is
    /// running it, on any node, this waits.
    pub async fn earlier_reply(&self, key: TurnKey) -> Result<Option<String>, Rejection> {
        let deadline = Instant::now() + self.patience;
        let mut place = None;
        loop {
            match self.store.turn_keys().claim(key).await? {
                Claim::Granted => return Ok(None),
                Claim::Answered(Some(reply)) => return Ok(Some(reply)),
                Claim::Answered(None) => return Err(Rejection::ReplyNotKept),
                Claim::OtherMessage => return Err(Rejection::KeyReused),
                Claim::Held => {}
            }
            place = place.or_else(|| self.waiting.try_acquire(&key.subject, 1).ok());
            if place.is_none() || Instant::now() > deadline {
                return Err(Rejection::StillRunning);
            }
            sleep(POLL_INTERVAL).await;
        }
    }
}
