//! Looking for the capability nearest to a message that went unresolved.

use std::sync::Arc;
use std::time::Duration;

use forgium_routing::ranking::Similarity;
use forgium_store::Snapshot;

use crate::embeddings::Embeddings;
use crate::selection::prepare_index;

/// The user is waiting, so after this the cause is judged by words alone. The embedding goes on, for
/// the next gap.
const PATIENCE_WITH_EMBEDDING: Duration = Duration::from_secs(1);

/// How close the message is to every capability, those that were withheld included.
/// `message_vector` is the message's embedding, if selection has it already.
pub(crate) async fn similarity(
    embeddings: &Arc<Embeddings>,
    account: &Arc<Snapshot>,
    message: &str,
    mut message_vector: Option<Vec<f32>>,
) -> Option<Similarity> {
    prepare_index(account.index.with_withheld());
    embeddings.embedder().if_loaded()?;
    let (embeddings, account) = (Arc::clone(embeddings), Arc::clone(account));
    let message = message.to_owned();
    let similarity = tokio::spawn(async move {
        let encoder = embeddings.embedder().if_loaded()?;
        let catalog = account.index.with_withheld().catalog();
        embeddings
            .similarity(&account, catalog, encoder, &message, &mut message_vector)
            .await
    });
    let in_time = tokio::time::timeout(PATIENCE_WITH_EMBEDDING, similarity);
    in_time.await.ok()?.ok()?
}
