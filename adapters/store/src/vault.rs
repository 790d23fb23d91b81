//! Secrets at rest: AES-256-GCM, each bound to its owner and name, so that a ciphertext copied to
//! another row does not open.
//!
//! The master key encrypts only the data key. Rotating it therefore rewrites one row, and running
//! nodes, which hold the data key, are not disturbed.

use std::str::FromStr;

use aes_gcm::aead::{Aead, Payload};
use aes_gcm::{Aes256Gcm, KeyInit};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use forgium_log::{Connection, Database, Error, Result};
use secrecy::SecretString;
use secrecy::zeroize::Zeroizing;
use sqlx::PgExecutor;
use uuid::Uuid;

/// The name under which an account's pseudonym key is stored.
pub(crate) const PSEUDONYM_KEY: &str = "pseudonyms";
/// A credential is stored under this prefix and its ref.
pub(crate) const CREDENTIAL_PREFIX: &str = "credential:";

const NONCE_BYTES: usize = 12;
const DATA_KEY_LABEL: &[u8] = b"forgium data key";
const WRONG_MASTER_KEY: &str = "FORGIUM_MASTER_KEY is not the key that this database is encrypted \
    with (`forgium dev` keeps it in the file master-key of its data directory)";

pub type Plaintext = Zeroizing<Vec<u8>>;

pub struct MasterKey(Cipher);

impl MasterKey {
    /// A new key, in the form that [`FromStr`] reads.
    pub fn generate() -> SecretString {
        BASE64.encode(rand::random::<[u8; 32]>()).into()
    }

    /// Fails unless it opens the vault of a migrated database. It writes nothing.
    pub async fn check(&self, db: &Database) -> Result<()> {
        let mut connection = db.pool().acquire().await?;
        Vault::open_existing(&mut connection, self).await.map(drop)
    }
}

impl FromStr for MasterKey {
    type Err = &'static str;

    fn from_str(encoded: &str) -> Result<Self, &'static str> {
        let bytes = Zeroizing::new(BASE64.decode(encoded.trim()).unwrap_or_default());
        Cipher::new(&bytes)
            .map(Self)
            .ok_or("must be 32 bytes in base64, as from `openssl rand -base64 32`")
    }
}

struct Cipher(Aes256Gcm);

impl Cipher {
    fn new(key: &[u8]) -> Option<Self> {
        Aes256Gcm::new_from_slice(key).ok().map(Self)
    }

    /// The nonce, then the ciphertext with its tag.
    fn seal(&self, label: &[u8], msg: &[u8]) -> Vec<u8> {
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let sealed = self.0.encrypt(&nonce.into(), Payload { msg, aad: label });
        [
            &nonce[..],
            &sealed.expect("secrets are far below the cipher's limit"),
        ]
        .concat()
    }

    fn open(&self, label: &[u8], sealed: &[u8]) -> Option<Plaintext> {
        let (nonce, msg) = sealed.split_first_chunk::<NONCE_BYTES>()?;
        self.0
            .decrypt(nonce.into(), Payload { msg, aad: label })
            .ok()
            .map(Zeroizing::new)
    }
}

pub(crate) struct Vault {
    data_key: Plaintext,
    cipher: Cipher,
}

impl Vault {
    pub async fn open(connection: &mut Connection, master_key: &MasterKey) -> Result<Self> {
        let first_key = master_key
            .0
            .seal(DATA_KEY_LABEL, &rand::random::<[u8; 32]>());
        let insert = sqlx::query(
            "INSERT INTO vault.data_key (ciphertext) VALUES ($1) ON CONFLICT DO NOTHING",
        );
        insert.bind(first_key).execute(&mut *connection).await?;
        Self::open_existing(connection, master_key).await
    }

    async fn open_existing(connection: &mut Connection, master_key: &MasterKey) -> Result<Self> {
        let select = sqlx::query_scalar("SELECT ciphertext FROM vault.data_key");
        let sealed: Vec<u8> = select.fetch_one(connection).await?;
        let opened = master_key
            .0
            .open(DATA_KEY_LABEL, &sealed)
            .and_then(|data_key| {
                let cipher = Cipher::new(&data_key)?;
                Some(Self { data_key, cipher })
            });
        opened.ok_or(Error::Unusable(WRONG_MASTER_KEY))
    }

    pub async fn rotate_master_key(
        &self,
        db: impl PgExecutor<'_>,
        new_key: &MasterKey,
    ) -> Result<()> {
        let sealed = new_key.0.seal(DATA_KEY_LABEL, &self.data_key);
        let query = sqlx::query("UPDATE vault.data_key SET ciphertext = $1");
        query.bind(sealed).execute(db).await?;
        Ok(())
    }

    /// For a secret that is kept in another table.
    pub fn seal(&self, label: &[u8], secret: &[u8]) -> Vec<u8> {
        self.cipher.seal(label, secret)
    }

    pub fn unseal(&self, label: &[u8], sealed: &[u8]) -> Option<Plaintext> {
        self.cipher.open(label, sealed)
    }

    pub async fn put(
        &self,
        db: impl PgExecutor<'_>,
        owner: Uuid,
        name: &str,
        secret: &[u8],
    ) -> Result<()> {
        let sql = "INSERT INTO vault.secrets VALUES ($1, $2, $3)
                   ON CONFLICT (owner, name) DO UPDATE SET ciphertext = excluded.ciphertext";
        let sealed = self.cipher.seal(&label(owner, name), secret);
        sqlx::query(sql)
            .bind(owner)
            .bind(name)
            .bind(sealed)
            .execute(db)
            .await?;
        Ok(())
    }

    pub async fn remove(db: impl PgExecutor<'_>, owner: Uuid, name: &str) -> Result<()> {
        let query = sqlx::query("DELETE FROM vault.secrets WHERE owner = $1 AND name = $2");
        query.bind(owner).bind(name).execute(db).await?;
        Ok(())
    }

    /// The owner's secrets. One that does not decrypt, as after tampering, is left out.
    pub async fn all(
        &self,
        db: impl PgExecutor<'_>,
        owner: Uuid,
    ) -> Result<Vec<(String, Plaintext)>> {
        let query = sqlx::query_as("SELECT name, ciphertext FROM vault.secrets WHERE owner = $1");
        let rows: Vec<(String, Vec<u8>)> = query.bind(owner).fetch_all(db).await?;
        let open = |(name, sealed): (String, Vec<u8>)| {
            let secret = self.cipher.open(&label(owner, &name), &sealed);
            if secret.is_none() {
                tracing::error!(%owner, name, "a secret in the vault does not decrypt");
            }
            Some((name, secret?))
        };
        Ok(rows.into_iter().filter_map(open).collect())
    }
}

fn label(owner: Uuid, name: &str) -> Vec<u8> {
    [owner.as_bytes(), name.as_bytes()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_opens_only_for_its_own_account_and_name() {
        let cipher = Cipher::new(&[7; 32]).unwrap();
        let (ours, theirs) = (Uuid::from_u128(1), Uuid::from_u128(2));
        let sealed = cipher.seal(&label(ours, "a"), b"token");
        assert_eq!(
            cipher.open(&label(ours, "a"), &sealed).unwrap().as_slice(),
            b"token"
        );
        assert!(cipher.open(&label(ours, "b"), &sealed).is_none());
        assert!(cipher.open(&label(theirs, "a"), &sealed).is_none());
        assert_ne!(cipher.seal(&label(ours, "a"), b"token"), sealed);
    }
}
