//! The installation's Ed25519 keys: one signs `Forgium-Context`, and one the audit chain.

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use forgium_core::context::{KEY_RING_MAX_AGE, PrivateKey};
use forgium_core::time::Timestamp;
use forgium_log::{Connection, Database, Error, KeyPurpose, Result};
use serde::Serialize;
use tokio::sync::watch;
use uuid::Uuid;

use crate::vault::Vault;

const OWNER: Uuid = Uuid::nil();

#[derive(Clone)]
struct Keys {
    context: Arc<PrivateKey>,
    audit: Arc<PrivateKey>,
}

/// Follows rotations in the background, so that no turn waits for a key.
#[derive(Clone)]
pub struct SigningKeys {
    db: Database,
    vault: Arc<Vault>,
    current: watch::Receiver<Keys>,
}

#[derive(Debug, Serialize)]
pub struct NewSigningKey {
    pub kid: String,
    pub signs_from: Timestamp,
}

impl SigningKeys {
    pub(crate) async fn open(db: Database, vault: Arc<Vault>) -> Result<Self> {
        create_first_keys(&db, &vault).await?;
        let (sender, current) = watch::channel(load(&db, &vault, None).await?);
        tokio::spawn(follow_rotations(db.clone(), Arc::clone(&vault), sender));
        Ok(Self { db, vault, current })
    }

    /// The key that signs `Forgium-Context` now.
    pub fn context(&self) -> Arc<PrivateKey> {
        Arc::clone(&self.current.borrow().context)
    }

    pub(crate) fn audit(&self) -> Arc<PrivateKey> {
        Arc::clone(&self.current.borrow().audit)
    }

    /// Publishes a new key at once. It takes over from the current one after `notice`.
    pub async fn rotate(&self, purpose: KeyPurpose, notice: Duration) -> Result<NewSigningKey> {
        let mut transaction = self.db.pool().begin().await?;
        let key = create(&mut transaction, &self.vault, purpose, notice).await?;
        transaction.commit().await?;
        Ok(key)
    }
}

async fn follow_rotations(db: Database, vault: Arc<Vault>, sender: watch::Sender<Keys>) {
    while !sender.is_closed() {
        tokio::time::sleep(KEY_RING_MAX_AGE / 2).await;
        let known = sender.borrow().clone();
        match load(&db, &vault, Some(&known)).await {
            Ok(keys) => _ = sender.send_replace(keys),
            Err(error) => tracing::debug!(%error, "the signing keys were not refreshed"),
        }
    }
}

async fn create_first_keys(db: &Database, vault: &Vault) -> Result<()> {
    let mut transaction = db.pool().begin().await?;
    // Nodes that start together must agree on one key.
    sqlx::query("SELECT FROM vault.data_key FOR UPDATE")
        .execute(&mut *transaction)
        .await?;
    let query = sqlx::query_scalar("SELECT EXISTS (SELECT FROM public_keys)");
    let exist: bool = query.fetch_one(&mut *transaction).await?;
    if !exist {
        for purpose in [KeyPurpose::Context, KeyPurpose::Audit] {
            create(&mut transaction, vault, purpose, Duration::ZERO).await?;
        }
    }
    Ok(transaction.commit().await?)
}

async fn create(
    transaction: &mut Connection,
    vault: &Vault,
    purpose: KeyPurpose,
    notice: Duration,
) -> Result<NewSigningKey> {
    let seed = rand::random();
    let key = PrivateKey::from_seed(&seed);
    vault
        .put(&mut *transaction, OWNER, key.kid(), &seed)
        .await?;
    let sql = "INSERT INTO public_keys VALUES ($1, $2, $3, now() + $4) RETURNING signs_from";
    let query = sqlx::query_scalar(sql)
        .bind(key.kid())
        .bind(purpose.as_str())
        .bind(key.public_bytes());
    let signs_from: DateTime<Utc> = query.bind(notice).fetch_one(transaction).await?;
    Ok(NewSigningKey {
        kid: key.kid().to_owned(),
        signs_from: signs_from.into(),
    })
}

async fn load(db: &Database, vault: &Vault, known: Option<&Keys>) -> Result<Keys> {
    let sql = "SELECT DISTINCT ON (purpose) kid FROM public_keys WHERE signs_from <= now()
               ORDER BY purpose, signs_from DESC";
    let kids: Vec<String> = sqlx::query_scalar(sql).fetch_all(db.pool()).await?;
    let missing = || Error::Unusable("a signing key is missing from the vault");
    let [audit, context] = kids.as_slice() else {
        return Err(missing());
    };
    if let Some(known) =
        known.filter(|known| known.audit.kid() == audit && known.context.kid() == context)
    {
        return Ok(known.clone());
    }
    let seeds = vault.all(db.pool(), OWNER).await?;
    let key = |kid: &String| {
        let (_, seed) = seeds.iter().find(|(name, _)| name == kid)?;
        Some(Arc::new(PrivateKey::from_seed(
            seed.as_slice().try_into().ok()?,
        )))
    };
    Ok(Keys {
        context: key(context).ok_or_else(missing)?,
        audit: key(audit).ok_or_else(missing)?,
    })
}
