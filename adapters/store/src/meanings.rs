//! Capabilities' embeddings, shared between nodes and kept across restarts.

use std::collections::HashMap;

use forgium_core::id::AccountId;
use forgium_log::Result;
use forgium_routing::ranking::{Embedding, PassagesDigest};
use uuid::Uuid;

use crate::Store;

impl Store {
    /// Those of `wanted` that are stored.
    pub async fn meanings(
        &self,
        account_id: AccountId,
        wanted: &[PassagesDigest],
    ) -> Result<HashMap<PassagesDigest, Embedding>> {
        let sql = "SELECT digest, vector FROM meanings WHERE account_id = $1 AND digest = ANY ($2)";
        let query = sqlx::query_as(sql).bind(Uuid::from(account_id));
        let rows = query.bind(wanted).fetch_all(self.0.db.pool()).await?;
        let entry = |(digest, vector)| (digest, Embedding(vector));
        Ok(rows.into_iter().map(entry).collect())
    }

    pub async fn keep_meaning(
        &self,
        account_id: AccountId,
        digest: PassagesDigest,
        meaning: &Embedding,
    ) -> Result<()> {
        sqlx::query("INSERT INTO meanings VALUES ($1, $2, $3) ON CONFLICT DO NOTHING")
            .bind(Uuid::from(account_id))
            .bind(digest)
            .bind(&meaning.0)
            .execute(self.0.db.pool())
            .await?;
        Ok(())
    }
}
