//! Looking for the capability nearest to a message that went unresolved.

use std::time::Duration;

use forgium_domain::ranking::Similarity;
use forgium_domain::turn::Turn;
use forgium_store::Snapshot;

use crate::Runtime;
use crate::selection::prepare_index;

/// The user is waiting, so after this the cause is judged by words alone. What was embedded by then
/// is kept for the next gap.
const PATIENCE_WITH_EMBEDDING: Duration = Duration::from_secs(1);

impl Runtime {
    /// How close the message is to every capability, those that were withheld included. `embedding`
    /// is the message's, if selection has it already.
    pub(crate) async fn similarity_for_gap(
        &self,
        account: &Snapshot,
        turn: &Turn<'_>,
        embedding: Option<Vec<f32>>,
    ) -> Option<Similarity> {
        let whole = turn.catalog.whole();
        prepare_index(whole);
        let encoder = self.0.embedder.if_loaded()?;
        let similarity = async {
            let embedding = match embedding {
                Some(embedding) => embedding,
                None => encoder.embed_one(turn.message).await?,
            };
            let meanings = &self.0.meanings;
            meanings
                .similarity(account, whole, encoder, &embedding)
                .await
        };
        let in_time = tokio::time::timeout(PATIENCE_WITH_EMBEDDING, similarity);
        in_time.await.ok()?
    }
}
