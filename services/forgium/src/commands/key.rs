//! `forgium key`

use anyhow::{Context, Result, ensure};
use forgium_core::account::Scope;
use forgium_core::id::{AccountId, KeyId};
use forgium_store::IssuedKey;
use secrecy::ExposeSecret;
use serde_json::json;

use crate::output::{Output, table};
use crate::settings::StorageSettings;

#[derive(clap::Args)]
pub struct Key {
    #[command(subcommand)]
    action: Action,

    #[command(flatten)]
    storage: StorageSettings,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Create an API key, and print it once.
    Create {
        /// As `forgium account list` shows it.
        account_id: AccountId,

        /// "admin" does everything, "chat" only sends messages and operation results, and "audit"
        /// only reads.
        #[arg(long, value_name = "admin|chat|audit")]
        scope: Scope,
    },
    /// List the keys in force, of one account or of all.
    List { account_id: Option<AccountId> },
    /// Revoke a key, on every node at once.
    Revoke { key_id: KeyId },
}

impl Key {
    pub async fn run(self, output: Output) -> Result<()> {
        let store = self.storage.store().await?;
        match self.action {
            Action::Create { account_id, scope } => {
                let issued = store.provisioning().create_key(account_id, scope).await?;
                report_issued(
                    output,
                    &issued.context("there is no such account; see `forgium account list`")?,
                )
            }
            Action::List { account_id } => {
                let keys = store.provisioning().keys(account_id).await?;
                let rows = keys.iter().map(|key| {
                    [
                        key.key_id.to_string(),
                        key.account_id.to_string(),
                        key.scope.clone(),
                    ]
                });
                output.report(
                    json!({"keys": keys}),
                    table(["KEY", "ACCOUNT", "SCOPE"], rows),
                )
            }
            Action::Revoke { key_id } => {
                ensure!(
                    store.provisioning().revoke_key(key_id).await?,
                    "there is no such key in force; see `forgium key list`"
                );
                output.report(
                    json!({"key_id": key_id, "revoked": true}),
                    format!("Revoked {key_id}."),
                )
            }
        }
    }
}

/// Prints JSON with or without `--json`, since the next step is nearly always a script.
pub fn report_issued(output: Output, issued: &IssuedKey) -> Result<()> {
    let api_key = issued.api_key.expose_secret();
    let data =
        json!({"account_id": issued.account_id, "key_id": issued.key_id, "api_key": api_key});
    output.report(&data, &data)?;
    if !output.json {
        eprintln!("Only a hash of the key is stored, so it cannot be shown again.");
    }
    Ok(())
}
