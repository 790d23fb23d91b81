//! What is recorded about a turn that went unresolved.

use std::sync::Arc;
use std::time::Duration;

use forgium_domain::capability::Capability;
use forgium_domain::event::Gap;
use forgium_domain::turn::{GapCategory, Selection, Turn};

use crate::Runtime;
use crate::selection::prepare_index;

/// The user is waiting, so after this the cause is judged by words alone. What was embedded by then
/// is kept for the next gap.
const PATIENCE_WITH_EMBEDDING: Duration = Duration::from_secs(1);

impl Runtime {
    pub(crate) async fn gap(
        &self,
        turn: &Turn<'_>,
        category: GapCategory,
        offered: &[Arc<Capability>],
        selection: Option<&Selection>,
    ) -> Box<Gap> {
        let whole = turn.catalog.whole();
        prepare_index(whole);
        let embedder = self.0.embedder.if_loaded();
        let embedding = async { embedder?.similarity(whole, turn.message).await };
        let similarity = tokio::time::timeout(PATIENCE_WITH_EMBEDDING, embedding).await;
        let similarity = similarity.ok().flatten();
        Box::new(turn.gap(category, offered, selection, similarity.as_ref()))
    }
}
