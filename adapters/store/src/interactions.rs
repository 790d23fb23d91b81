//! Ending an interaction. Its stream's expected version lets exactly one ending win.

use forgium_core::event::{Actor, Envelope, Event, Version};
use forgium_core::id::{AccountId, InteractionId};
use forgium_core::interaction::State;
use forgium_core::time::Timestamp;
use forgium_log::{Database, Result};

use crate::append::{Appended, NewEvent, append};
use crate::fresh_id;

/// Records how interactions end.
pub struct Interactions {
    db: Database,
}

impl Interactions {
    pub(crate) fn new(db: Database) -> Self {
        Self { db }
    }

    /// Appends what `decide` gives. After a lost race it is asked again, and sees the winner's event.
    pub async fn end<E>(
        &self,
        account_id: AccountId,
        actor: Actor,
        id: InteractionId,
        decide: impl Fn(&State, Timestamp) -> Result<Event, E>,
    ) -> Result<Result<(), E>> {
        let pool = self.db.pool();
        loop {
            let oldest = self.db.cutoffs().events;
            let (mut state, mut version) = (State::default(), Version::default());
            for recorded in forgium_log::stream_page(pool, account_id, id, version).await? {
                version = recorded.version;
                if recorded.envelope.at >= oldest {
                    state = state.evolve(&recorded.decode()?);
                }
            }
            let now = forgium_log::now();
            let envelope = match decide(&state, now) {
                Ok(event) => Envelope::new(fresh_id(), account_id, actor, now, &event),
                Err(refusal) => return Ok(Err(refusal)),
            };
            let event = NewEvent::new(envelope, Some((id.into(), version.next())), None);
            if append(pool, vec![event]).await? == Appended::Yes {
                return Ok(Ok(()));
            }
        }
    }
}
