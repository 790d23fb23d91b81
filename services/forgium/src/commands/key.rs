//! `forgium key`

use anyhow::{Context, Result, anyhow, ensure};
use forgium_core::account::{NewKey, Scope};
use forgium_core::document;
use forgium_core::id::{AccountId, KeyId};
use forgium_core::time::Timestamp;
use forgium_projections::keys::{self, KeyView};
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

        /// "admin" does everything, "chat" only acts for users, and "audit" only reads.
        #[arg(long, value_name = "admin|chat|audit")]
        scope: Scope,

        /// What the key is for.
        #[arg(long)]
        label: Option<String>,

        /// When it stops working, as in 2028-01-01T00:00:00Z [default: never].
        #[arg(long, value_name = "TIME")]
        expires_at: Option<Timestamp>,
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
            Action::Create {
                account_id,
                scope,
                label,
                expires_at,
            } => {
                let wanted = json!({"scope": scope, "label": label, "expires_at": expires_at});
                let key = document::read(&wanted, |root| NewKey::read(root, forgium_log::now()));
                let key = key.map_err(|invalid| anyhow!("{}", invalid.faults[0]))?;
                let issued = store.provisioning().create_key(account_id, key).await?;
                report_issued(
                    output,
                    &issued.context("there is no such account; see `forgium account list`")?,
                )
            }
            Action::List { account_id } => {
                let keys = keys::list(store.database().pool(), account_id).await?;
                output.report(json!({"keys": keys}), key_table(&keys))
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

fn key_table(keys: &[KeyView]) -> String {
    let time = |at: Option<Timestamp>| at.map_or("never".to_owned(), |it| it.to_string());
    let row = |key: &KeyView| {
        [
            key.key_id.to_string(),
            key.account_id.to_string(),
            key.scope.to_string(),
            time(key.last_used_at),
            time(key.expires_at),
            key.label.clone().unwrap_or_default(),
        ]
    };
    let headings = ["KEY", "ACCOUNT", "SCOPE", "LAST USED", "EXPIRES", "LABEL"];
    table(headings, keys.iter().map(row))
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
