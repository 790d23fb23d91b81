//! A change to an account: its events, their audit seals and whatever must be stored beside them,
//! in one transaction.
//!
//! The account's head row is locked first, so a decision is always made on the latest state and
//! never has to be made twice. Postgres takes that row back from a node that goes quiet. The log's own
//! lock, which every account needs, is taken only by the message that commits.

use std::sync::Arc;

use forgium_core::account::{API_KEY_PREFIX, Account, NewKey, Refusal, key_digest};
use forgium_core::audit::Chain;
use forgium_core::capability::Revision;
use forgium_core::event::{Actor, Envelope, Event, KeyCreated, SubjectErased};
use forgium_core::id::{AccountId, CapabilityId, KeyId};
use forgium_core::manifest::Replacement;
use forgium_core::time::Timestamp;
use forgium_limiter::Permit;
use forgium_log::{Error, Result, Transaction};
use secrecy::{ExposeSecret, SecretString};
use uuid::Uuid;

use crate::append::{Appended, NewEvent, append_and_commit};
use crate::grants::new_token;
use crate::vault::{CREDENTIAL_PREFIX, Vault};
use crate::{IssuedKey, SigningKeys, Snapshot, fresh_id};

/// An open transaction that holds the account's lock. Dropping it uncommitted changes nothing.
pub struct AccountChange {
    vault: Arc<Vault>,
    signing_keys: SigningKeys,
    transaction: Transaction,
    before: Arc<Snapshot>,
    account: Account,
    actor: Actor,
    at: Timestamp,
    chain: Chain,
    events: Vec<NewEvent>,
    erased: Vec<Uuid>,
    _write_lock: Permit<AccountId>,
}

/// An `Idempotency-Key`, with a digest of the request that it came with.
pub struct IdempotentRequest {
    pub key: String,
    pub request_hash: [u8; 32],
}

pub enum EarlierReply {
    None,
    Same(String),
    /// The key was used for another request.
    Different,
}

impl AccountChange {
    pub(crate) fn new(
        transaction: Transaction,
        write_lock: Permit<AccountId>,
        before: Arc<Snapshot>,
        actor: Actor,
        now: Timestamp,
        vault: Arc<Vault>,
        signing_keys: SigningKeys,
    ) -> Self {
        Self {
            vault,
            signing_keys,
            transaction,
            account: before.account.clone(),
            actor,
            // The database's clock can step back, and `as_of` needs an account's times to be in order.
            at: now.max(before.changed_at),
            chain: before.chain.clone(),
            events: Vec::new(),
            erased: Vec::new(),
            before,
            _write_lock: write_lock,
        }
    }

    /// The account with everything recorded so far.
    pub fn account(&self) -> &Account {
        &self.account
    }

    pub fn account_id(&self) -> AccountId {
        self.before.id
    }

    pub fn at(&self) -> Timestamp {
        self.at
    }

    pub fn record(&mut self, events: impl IntoIterator<Item = Event>) {
        let key = self.signing_keys.audit();
        let id = self.before.id;
        for event in events {
            let envelope = Envelope::new(fresh_id(), id, self.actor, self.at, &event);
            // A permanent event that cannot be read back would stop every projector for good.
            assert!(envelope.decode().is_ok(), "an event must decode");
            self.chain.extend(&envelope.cloud_event());
            let (version, seal) = (self.chain.version(), self.chain.seal_entry(&key).to_json());
            self.events.push(NewEvent::new(
                envelope,
                Some((id.into(), version)),
                Some(seal),
            ));
            let applied = self.account.apply(version, self.at, event);
            applied.expect("a definition that was just checked must decode");
        }
    }

    pub async fn commit(mut self) -> Result<()> {
        if self.events.is_empty() {
            return Ok(self.transaction.commit().await?);
        }
        self.list_origins().await?;
        let checkpoint = self.chain.seal_checkpoint(&self.signing_keys.audit());
        sqlx::query("UPDATE account_heads SET version = $2, checkpoint = $3 WHERE account_id = $1")
            .bind(Uuid::from(self.before.id))
            .bind(self.chain.version().0)
            .bind(checkpoint.to_json())
            .execute(&mut *self.transaction)
            .await?;
        match append_and_commit(self.transaction, self.events, self.erased).await? {
            Appended::Yes => Ok(()),
            Appended::Conflict => Err(Error::Unusable(
                "an account has events beyond its signed checkpoint",
            )),
        }
    }

    async fn list_origins(&mut self) -> Result<()> {
        let origins = &self.account.settings.allowed_origins;
        if *origins == self.before.account.settings.allowed_origins {
            return Ok(());
        }
        let sql = "
            WITH dropped AS (DELETE FROM allowed_origins WHERE account_id = $1 AND origin <> ALL ($2))
            INSERT INTO allowed_origins SELECT unnest($2), $1 ON CONFLICT DO NOTHING";
        let query = sqlx::query(sql).bind(Uuid::from(self.before.id));
        query
            .bind(Vec::from_iter(origins))
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    pub async fn issue_key(&mut self, new: NewKey) -> Result<IssuedKey> {
        let (account_id, key_id, api_key) = (self.before.id, fresh_id(), new_token(API_KEY_PREFIX));
        let NewKey {
            scope,
            label,
            expires_at,
        } = new;
        sqlx::query("INSERT INTO api_keys VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(key_digest(&api_key))
            .bind(Uuid::from(key_id))
            .bind(Uuid::from(account_id))
            .bind(scope.to_string())
            .bind(&label)
            .bind(expires_at.map(Timestamp::utc))
            .execute(&mut *self.transaction)
            .await?;
        self.record([KeyCreated {
            key_id,
            scope,
            label,
            expires_at,
        }
        .into()]);
        Ok(IssuedKey {
            account_id,
            key_id,
            api_key: api_key.into(),
        })
    }

    /// The sessions that the key opened end with it.
    pub async fn revoke_key(&mut self, key_id: KeyId) -> Result<Result<(), Refusal>> {
        match self.account.revoke_key(key_id) {
            Ok(events) => self.record(events),
            Err(refusal) => return Ok(Err(refusal)),
        }
        let delete = sqlx::query("DELETE FROM api_keys WHERE key_id = $1");
        delete
            .bind(Uuid::from(key_id))
            .execute(&mut *self.transaction)
            .await?;
        Ok(Ok(()))
    }

    pub async fn definition_at(
        &mut self,
        id: CapabilityId,
        revision: Revision,
    ) -> Result<Result<Replacement, Refusal>> {
        self.before
            .definition_at(&mut self.transaction, id, revision)
            .await
    }

    pub async fn put_credential(
        &mut self,
        credential_ref: &str,
        secret: &SecretString,
    ) -> Result<()> {
        let owner = self.before.id.into();
        let name = format!("{CREDENTIAL_PREFIX}{credential_ref}");
        let secret = secret.expose_secret().as_bytes();
        self.vault
            .put(&mut *self.transaction, owner, &name, secret)
            .await
    }

    pub async fn remove_credential(&mut self, credential_ref: &str) -> Result<()> {
        let name = format!("{CREDENTIAL_PREFIX}{credential_ref}");
        Vault::remove(&mut *self.transaction, self.before.id.into(), &name).await
    }

    /// Deletes the user's messages, and bars the turns now in flight from storing theirs.
    pub async fn erase(&mut self, user_id: &str) -> Result<()> {
        let subject = self.before.pseudonyms.subject(user_id);
        self.record([SubjectErased { subject }.into()]);
        self.erased.push(subject.0);
        // The bulk goes now, so that the commit need only delete what is stored in between.
        sqlx::query("DELETE FROM messages WHERE subject = $1 AND account_id = $2")
            .bind(subject.0)
            .bind(Uuid::from(self.before.id))
            .execute(&mut *self.transaction)
            .await?;
        let bar = "INSERT INTO erasures VALUES ($1, $2, $3)
                   ON CONFLICT (subject) DO UPDATE SET account_version = $2, at = $3";
        sqlx::query(bar)
            .bind(subject.0)
            .bind(self.chain.version().0)
            .bind(self.at.utc())
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }

    pub async fn earlier_reply(&mut self, request: &IdempotentRequest) -> Result<EarlierReply> {
        let sql = "SELECT request_hash = $3, reply FROM idempotency_keys WHERE account_id = $1 AND key = $2";
        let query = sqlx::query_as(sql)
            .bind(Uuid::from(self.before.id))
            .bind(&request.key)
            .bind(request.request_hash);
        let found = query.fetch_optional(&mut *self.transaction).await?;
        Ok(match found {
            None => EarlierReply::None,
            Some((true, reply)) => EarlierReply::Same(reply),
            Some((false, _)) => EarlierReply::Different,
        })
    }

    pub async fn remember_reply(&mut self, request: &IdempotentRequest, reply: &str) -> Result<()> {
        sqlx::query("INSERT INTO idempotency_keys VALUES ($1, $2, $3, $4, $5)")
            .bind(Uuid::from(self.before.id))
            .bind(&request.key)
            .bind(self.at.utc())
            .bind(request.request_hash)
            .bind(reply)
            .execute(&mut *self.transaction)
            .await?;
        Ok(())
    }
}
