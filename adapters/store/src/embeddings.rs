//! Capabilities' embeddings, shared between nodes and kept across restarts.

use std::collections::HashMap;

use forgium_core::id::AccountId;
use forgium_log::{Database, Result};
use forgium_routing::ranking::{Embedding, PassagesDigest};
use uuid::Uuid;

/// The table `meanings`, which keeps the name that its migration gave it.
pub struct EmbeddingTable {
    db: Database,
}

impl EmbeddingTable {
    pub(crate) fn new(db: Database) -> Self {
        Self { db }
    }

    /// The stored embeddings among `wanted`.
    pub async fn find(
        &self,
        account_id: AccountId,
        wanted: &[PassagesDigest],
    ) -> Result<HashMap<PassagesDigest, Embedding>> {
        let sql = "SELECT digest, vector FROM meanings WHERE account_id = $1 AND digest = ANY ($2)";
        let query = sqlx::query_as(sql).bind(Uuid::from(account_id));
        let rows = query.bind(wanted).fetch_all(self.db.pool()).await?;
        let entry = |(digest, vector)| (digest, Embedding(vector));
        Ok(rows.into_iter().map(entry).collect())
    }

    /// Deletes all of the account's embeddings but those `in_use`.
    pub async fn prune(&self, account_id: AccountId, in_use: &[PassagesDigest]) -> Result<()> {
        let sql = "DELETE FROM meanings WHERE account_id = $1 AND digest <> ALL ($2)";
        let query = sqlx::query(sql).bind(Uuid::from(account_id));
        query.bind(in_use).execute(self.db.pool()).await?;
        Ok(())
    }

    pub async fn keep(
        &self,
        account_id: AccountId,
        digest: PassagesDigest,
        embedding: &Embedding,
    ) -> Result<()> {
        sqlx::query("INSERT INTO meanings VALUES ($1, $2, $3) ON CONFLICT DO NOTHING")
            .bind(Uuid::from(account_id))
            .bind(digest)
            .bind(&embedding.0)
            .execute(self.db.pool())
            .await?;
        Ok(())
    }
}
