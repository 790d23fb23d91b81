//! `forgium account`

use anyhow::{Result, ensure};
use forgium_core::account::Settings;
use forgium_text::Language;
use serde_json::json;

use super::key::report_issued;
use crate::output::{Output, table};
use crate::settings::StorageSettings;

const MAX_NAME_CHARACTERS: usize = 200;

#[derive(clap::Args)]
pub struct Account {
    #[command(subcommand)]
    action: Action,

    #[command(flatten)]
    storage: StorageSettings,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Create an account, and print its first admin key.
    Create {
        /// A label for people. It need not be unique.
        #[arg(value_parser = name)]
        name: String,

        /// The replies' language, when neither a locale nor the message tells it.
        #[arg(long, default_value_t, value_name = "es|en")]
        language: Language,
    },
    /// List the accounts.
    List,
}

impl Account {
    pub async fn run(self, output: Output) -> Result<()> {
        let store = self.storage.store().await?;
        match self.action {
            Action::Create { name, language } => {
                let settings = Settings {
                    language,
                    ..Settings::default()
                };
                report_issued(
                    output,
                    &store.provisioning().create_account(&name, settings).await?,
                )
            }
            Action::List => {
                let accounts = store.provisioning().accounts().await?;
                let rows = accounts.iter().map(|it| {
                    [
                        it.account_id.to_string(),
                        it.created_at.to_string(),
                        it.name.clone(),
                    ]
                });
                output.report(
                    json!({"accounts": accounts}),
                    table(["ACCOUNT", "CREATED", "NAME"], rows),
                )
            }
        }
    }
}

fn name(text: &str) -> Result<String> {
    let fits = (1..=MAX_NAME_CHARACTERS).contains(&text.trim().chars().count());
    ensure!(
        fits && !text.contains(char::is_control),
        "must be one line of 1 to {MAX_NAME_CHARACTERS} characters"
    );
    Ok(text.trim().to_owned())
}
