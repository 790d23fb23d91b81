//! A message that is sent again with its `Idempotency-Key`.

use std::time::Duration;

use forgium_store::{Claim, Store, TurnKey};

use crate::Rejection;

const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// The first reply, or `None` if this attempt is to run the turn. While another attempt is running
/// it, on any node, this waits up to `most`.
pub(crate) async fn earlier_reply(
    store: &Store,
    key: TurnKey,
    most: Duration,
) -> Result<Option<String>, Rejection> {
    let deadline = tokio::time::Instant::now() + most;
    loop {
        match store.turn_keys().claim(key).await? {
            Claim::Granted => return Ok(None),
            Claim::Answered(Some(reply)) => return Ok(Some(reply)),
            Claim::Answered(None) => return Err(Rejection::ReplyNotKept),
            Claim::OtherMessage => return Err(Rejection::KeyReused),
            Claim::Held if tokio::time::Instant::now() > deadline => {
                return Err(Rejection::StillRunning);
            }
            Claim::Held => tokio::time::sleep(POLL_INTERVAL).await,
        }
    }
}
