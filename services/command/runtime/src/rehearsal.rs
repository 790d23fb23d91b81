//! Selection for a message that nobody is waiting on. It calls no endpoint and records nothing.

use std::sync::Arc;

use forgium_conversation::{Conversation, Turn, locale_of_text};
use forgium_core::identity::Identity;
use forgium_core::run::GapCause;
use forgium_log::Result;
use forgium_routing::CatalogIndex;
use forgium_routing::rehearsal::Routing;
use forgium_store::{PastTurn, Snapshot, Store};
use tokio::sync::Semaphore;

use crate::meter::Meter;
use crate::selection::{Question, Selector};

/// How many run at once on a node. The rest wait in line, which leaves the model's capacity to users.
const MAX_REHEARSALS: usize = 8;

pub struct Rehearsals {
    store: Store,
    selector: Arc<Selector>,
    running: Semaphore,
}

impl Rehearsals {
    pub(crate) fn new(store: Store, selector: Arc<Selector>) -> Self {
        let running = Semaphore::new(MAX_REHEARSALS);
        Self {
            store,
            selector,
            running,
        }
    }

    /// What would become of `message` if it opened a conversation. `index` is that of the account's
    /// catalogue, or of a draft.
    pub async fn rehearse(
        &self,
        account: &Snapshot,
        index: &CatalogIndex,
        message: &str,
    ) -> Routing {
        self.select(account, index, message, &Conversation::default())
            .await
    }

    /// The same for a stored message, in its conversation. `None` if it has gone.
    pub async fn replay(
        &self,
        account: &Snapshot,
        index: &Arc<CatalogIndex>,
        turn: &PastTurn,
    ) -> Result<Option<Routing>> {
        let Some((message, before)) = self.store.past_turns().in_context(turn).await? else {
            return Ok(None);
        };
        // Identities are not stored. A user who lacked a part of theirs is taken to lack it still.
        let index = match turn.cause {
            Some(GapCause::IdentityMissing) => &index.for_user(&Identity {
                user_id: turn.subject.to_string(),
                ..Identity::default()
            }),
            _ => index,
        };
        Ok(Some(self.select(account, index, &message, &before).await))
    }

    async fn select(
        &self,
        account: &Snapshot,
        index: &CatalogIndex,
        message: &str,
        conversation: &Conversation,
    ) -> Routing {
        let _permit = self.running.acquire().await;
        let turn = Turn {
            catalog: index.catalog(),
            conversation,
            message,
            locale: locale_of_text(message, &account.account.settings),
            now: forgium_log::now(),
        };
        let question = Question {
            account,
            index,
            turn: &turn,
        };
        let selected = self.selector.select(question, &mut Meter::default()).await;
        Routing::of(&selected.offer.capabilities, selected.plan)
    }

    /// The model that is asked first.
    pub fn model_name(&self) -> &str {
        self.selector.models.primary_name()
    }
}
