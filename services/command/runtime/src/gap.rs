//! Looking for the capability nearest to a message that went unresolved.

use std::sync::Arc;
use std::time::Duration;

use forgium_routing::ranking::Similarity;
use forgium_store::Snapshot;

use crate::Runtime;
use crate::selection::prepare_index;

/// The user is waiting, so after this the cause is judged by words alone. The embedding goes on, for
/// the next gap.
const PATIENCE_WITH_EMBEDDING: Duration = Duration::from_secs(1);

impl Runtime {
    /// How close the message is to every capability, those that were withheld included. `embedding`
    /// is the message's, if selection has it already.
    pub(crate) async fn similarity_for_gap(
        &self,
        account: &Arc<Snapshot>,
        message: &str,
        mut embedding: Option<Vec<f32>>,
    ) -> Option<Similarity> {
        prepare_index(account.index.with_withheld());
        self.0.embedder.if_loaded()?;
        let (runtime, account) = (Arc::clone(&self.0), Arc::clone(account));
        let message = message.to_owned();
        let similarity = tokio::spawn(async move {
            let encoder = runtime.embedder.if_loaded()?;
            let (meanings, whole) = (&runtime.meanings, account.index.with_withheld().catalog());
            meanings
                .similarity(&account, whole, encoder, &message, &mut embedding)
                .await
        });
        let in_time = tokio::time::timeout(PATIENCE_WITH_EMBEDDING, similarity);
        in_time.await.ok()?.ok()?
    }
}
