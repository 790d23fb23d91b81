//! Selection for a message that nobody is waiting on. It calls no endpoint and records nothing.

use forgium_domain::rehearsal::Routing;
use forgium_domain::text::Language;
use forgium_domain::turn::{Catalog, Conversation, Turn};

use crate::meter::Meter;
use crate::selection::Selected;
use crate::{BUILTIN, Runtime};

/// On one node, whoever asks. The rest wait in line, which leaves the model's capacity to users.
pub(crate) const MAX_REHEARSALS: usize = 8;

impl Runtime {
    /// What would become of `message` if it opened a conversation.
    pub async fn rehearse(&self, catalog: &Catalog, language: Language, message: &str) -> Routing {
        let _seat = self.0.rehearsals.acquire().await;
        let turn = Turn {
            catalog,
            conversation: &Conversation::default(),
            message,
            language,
            now: forgium_log::now(),
        };
        let Selected { offered, plan } = self.select(&turn, &mut Meter::default()).await;
        Routing::of(&turn, &offered, plan)
    }

    /// The model that is asked first.
    pub fn model_name(&self) -> &str {
        self.0.model.as_ref().map_or(BUILTIN, |model| model.name())
    }
}
