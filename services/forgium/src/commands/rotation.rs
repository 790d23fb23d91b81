//! `forgium signing-key` and `forgium master-key`

use std::time::Duration;

use anyhow::Result;
use forgium_core::context::KEY_NOTICE;
use forgium_log::KeyPurpose;
use serde_json::json;

use crate::output::Output;
use crate::settings::{StorageSettings, master_key};

#[derive(clap::Args)]
pub struct SigningKey {
    #[command(subcommand)]
    action: SigningAction,

    #[command(flatten)]
    storage: StorageSettings,
}

#[derive(clap::Subcommand)]
enum SigningAction {
    /// Publish a new key now, and sign with it once hosts' cached JWKS have expired.
    Rotate {
        /// Rotate the audit chain's key instead. Its old keys stay published for ever.
        #[arg(long)]
        audit: bool,

        /// How long until the new key signs. Shorten it only if the old key has leaked.
        #[arg(long, default_value_t = KEY_NOTICE.into(), value_name = "DURATION")]
        after: humantime::Duration,
    },
}

impl SigningKey {
    pub async fn run(self, output: Output) -> Result<()> {
        let SigningAction::Rotate { audit, after } = self.action;
        let purpose = if audit {
            KeyPurpose::Audit
        } else {
            KeyPurpose::Context
        };
        // Postgres keeps nothing finer than microseconds.
        let notice = Duration::from_secs(after.as_secs());
        let store = self.storage.store().await?;
        let key = store.signing_keys().rotate(purpose, notice).await?;
        let (kid, from) = (&key.kid, key.signs_from);
        output.report(
            &key,
            format!("Key {kid} is published, and signs from {from}."),
        )
    }
}

#[derive(clap::Args)]
pub struct MasterKey {
    #[command(subcommand)]
    action: MasterAction,

    #[command(flatten)]
    storage: StorageSettings,
}

#[derive(clap::Subcommand)]
enum MasterAction {
    /// Replace FORGIUM_MASTER_KEY by FORGIUM_NEW_MASTER_KEY. Running nodes carry on; give them the
    /// new key before they next start.
    Rotate,
}

impl MasterKey {
    pub async fn run(self, output: Output) -> Result<()> {
        let MasterAction::Rotate = self.action;
        let new_key = master_key("FORGIUM_NEW_MASTER_KEY")?;
        let store = self.storage.store().await?;
        store.rotate_master_key(&new_key).await?;
        output.report(
            json!({"rotated": true}),
            "Rotated. Set FORGIUM_MASTER_KEY to the new key everywhere.",
        )
    }
}
