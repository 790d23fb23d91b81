//! Selection for a message that nobody is waiting on. It calls no endpoint and records nothing.

use std::sync::Arc;

use forgium_conversation::{Conversation, Turn, locale_of_text};
use forgium_routing::CatalogIndex;
use forgium_routing::rehearsal::Routing;
use forgium_store::Snapshot;
use tokio::sync::Semaphore;

use crate::meter::Meter;
use crate::selection::{Question, Selector};

/// How many run at once on a node. The rest wait in line, which leaves the model's capacity to users.
const MAX_REHEARSALS: usize = 8;

pub struct Rehearsals {
    selector: Arc<Selector>,
    running: Semaphore,
}

impl Rehearsals {
    pub(crate) fn new(selector: Arc<Selector>) -> Self {
        let running = Semaphore::new(MAX_REHEARSALS);
        Self { selector, running }
    }

    /// What would become of `message` if it opened a conversation. `index` is that of the account's
    /// catalogue, or of a draft.
    pub async fn rehearse(
        &self,
        account: &Snapshot,
        index: &CatalogIndex,
        message: &str,
    ) -> Routing {
        let _permit = self.running.acquire().await;
        let turn = Turn {
            catalog: index.catalog(),
            conversation: &Conversation::default(),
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
