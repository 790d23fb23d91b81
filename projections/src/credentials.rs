//! Which credentials an account has stored. Their secrets are in the vault, out of any view's reach.

use chrono::{DateTime, Utc};
use forgium_core::capability::AuthType;
use forgium_core::event::Event;
use forgium_core::id::AccountId;
use forgium_core::time::Timestamp;
use forgium_log::Connection;
use serde::Serialize;
use sqlx::PgExecutor;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Fact, Table};

pub(crate) const TABLE: Table = Table {
    name: "credentials",
    definition: "
        CREATE TABLE credentials (
            account_id     uuid,
            credential_ref text,
            auth_type      text NOT NULL,
            updated_at     timestamptz NOT NULL,
            PRIMARY KEY (account_id, credential_ref)
        )",
};

pub(crate) async fn fold(transaction: &mut Connection, fact: &Fact<'_>) -> sqlx::Result<()> {
    let account_id = Uuid::from(fact.envelope.account_id);
    let query = match &fact.event {
        Event::CredentialStored(stored) => {
            let sql = "INSERT INTO credentials VALUES ($1, $2, $3, $4)
                       ON CONFLICT (account_id, credential_ref)
                       DO UPDATE SET auth_type = $3, updated_at = $4";
            let query = sqlx::query(sql)
                .bind(account_id)
                .bind(&stored.credential_ref);
            query
                .bind(stored.auth_type.to_string())
                .bind(fact.envelope.at.utc())
        }
        Event::CredentialDeleted(deleted) => {
            let sql = "DELETE FROM credentials WHERE account_id = $1 AND credential_ref = $2";
            sqlx::query(sql)
                .bind(account_id)
                .bind(&deleted.credential_ref)
        }
        _ => return Ok(()),
    };
    query.execute(transaction).await?;
    Ok(())
}

#[derive(Debug, Serialize, sqlx::FromRow, ToSchema)]
pub struct CredentialView {
    pub credential_ref: String,
    #[schema(value_type = AuthType)]
    pub auth_type: String,
    #[sqlx(try_from = "DateTime<Utc>")]
    pub updated_at: Timestamp,
}

pub async fn list(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
) -> sqlx::Result<Vec<CredentialView>> {
    let query =
        sqlx::query_as("SELECT * FROM credentials WHERE account_id = $1 ORDER BY credential_ref");
    query.bind(Uuid::from(account_id)).fetch_all(db).await
}
