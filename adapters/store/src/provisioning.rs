//! What an operator does with accounts and API keys.

use chrono::{DateTime, Utc};
use forgium_core::account::{NewKey, Scope, Settings};
use forgium_core::event::{AccountCreated, Actor};
use forgium_core::id::{AccountId, KeyId};
use forgium_core::time::Timestamp;
use forgium_log::{Database, Result};
use secrecy::SecretString;
use serde::Serialize;
use uuid::Uuid;

use crate::{AccountChange, Accounts, fresh_id};

/// A new API key. Only its digest is stored, so it cannot be shown again.
pub struct IssuedKey {
    pub account_id: AccountId,
    pub key_id: KeyId,
    pub api_key: SecretString,
}

#[derive(Serialize, sqlx::FromRow)]
pub struct AccountSummary {
    #[sqlx(try_from = "Uuid")]
    pub account_id: AccountId,
    pub name: String,
    #[sqlx(try_from = "DateTime<Utc>")]
    pub created_at: Timestamp,
}

/// Creates and lists accounts, and gives them keys.
pub struct Provisioning {
    db: Database,
    accounts: Accounts,
}

impl Provisioning {
    pub(crate) fn new(db: Database, accounts: Accounts) -> Self {
        Self { db, accounts }
    }

    /// Creates the account with one `admin` key.
    pub async fn create_account(&self, name: &str, settings: Settings) -> Result<IssuedKey> {
        let id: AccountId = fresh_id();
        let mut change = self.accounts.create(id, Actor::Operator).await?;
        let (name, settings) = (name.to_owned(), settings.into());
        change.record([AccountCreated { name, settings }.into()]);
        issue_key(change, Scope::Admin.into()).await
    }

    /// `None` if there is no such account.
    pub async fn create_key(
        &self,
        account_id: AccountId,
        key: NewKey,
    ) -> Result<Option<IssuedKey>> {
        let query = sqlx::query("SELECT FROM account_heads WHERE account_id = $1");
        if query
            .bind(Uuid::from(account_id))
            .fetch_optional(self.db.pool())
            .await?
            .is_none()
        {
            return Ok(None);
        }
        let change = self.accounts.change(account_id, Actor::Operator).await?;
        issue_key(change, key).await.map(Some)
    }

    /// Revokes the key, and says whether there was one.
    pub async fn revoke_key(&self, key_id: KeyId) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT account_id FROM api_keys WHERE key_id = $1");
        let owner: Option<Uuid> = query
            .bind(Uuid::from(key_id))
            .fetch_optional(self.db.pool())
            .await?;
        let Some(account_id) = owner else {
            return Ok(false);
        };
        let mut change = self
            .accounts
            .change(account_id.into(), Actor::Operator)
            .await?;
        if change.revoke_key(key_id).await?.is_err() {
            return Ok(false);
        }
        change.commit().await?;
        Ok(true)
    }

    pub async fn accounts(&self) -> Result<Vec<AccountSummary>> {
        let sql = "SELECT head.account_id, data::json ->> 'name' AS name, at AS created_at
                   FROM account_heads AS head JOIN events ON stream = head.account_id AND events.version = 1
                   ORDER BY head.account_id";
        Ok(sqlx::query_as(sql).fetch_all(self.db.pool()).await?)
    }
}

async fn issue_key(mut change: AccountChange, key: NewKey) -> Result<IssuedKey> {
    let issued = change.issue_key(key).await?;
    change.commit().await?;
    Ok(issued)
}
