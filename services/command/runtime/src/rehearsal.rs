//! Selection for a message that nobody is waiting on. It calls no endpoint and records nothing.

use forgium_conversation::{Conversation, Turn};
use forgium_routing::CatalogIndex;
use forgium_routing::rehearsal::Routing;
use forgium_store::Snapshot;

use crate::meter::Meter;

use crate::{BUILTIN, Runtime};

/// On one node, whoever asks. The rest wait in line, which leaves the model's capacity to users.
pub(crate) const MAX_REHEARSALS: usize = 8;

impl Runtime {
    /// What would become of `message` if it opened a conversation. `catalog` is the account's, or a
    /// draft of it.
    pub async fn rehearse(
        &self,
        account: &Snapshot,
        index: &CatalogIndex,
        message: &str,
    ) -> Routing {
        let _seat = self.0.rehearsals.acquire().await;
        let turn = Turn {
            catalog: index.catalog(),
            conversation: &Conversation::default(),
            message,
            language: account.account.settings.language,
            now: forgium_log::now(),
        };
        let selected = self
            .select(account, index, &turn, &mut Meter::default())
            .await;
        Routing::of(&turn, &selected.offered, selected.plan)
    }

    /// The model that is asked first.
    pub fn model_name(&self) -> &str {
        self.0.model.as_ref().map_or(BUILTIN, |model| model.name())
    }
}
