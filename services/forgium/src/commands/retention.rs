//! `forgium retention`

use std::time::Duration;

use anyhow::Result;
use forgium_command::{Swept, sweep_now};
use forgium_log::RetentionChange;
use serde_json::json;

use crate::output::{Output, progress, table};
use crate::settings::StorageSettings;

const SECONDS_A_DAY: u64 = 24 * 60 * 60;

#[derive(clap::Args)]
pub struct Retention {
    #[command(subcommand)]
    action: Action,

    #[command(flatten)]
    storage: StorageSettings,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the installation's retention, and every change to it.
    Show,
    /// Sweep now, by the installation's retention. The service also sweeps by itself.
    Sweep,
}

impl Retention {
    pub async fn run(self, output: Output) -> Result<()> {
        match self.action {
            Action::Show => show(&self.storage, output).await,
            Action::Sweep => sweep(&self.storage, output).await,
        }
    }
}

async fn show(storage: &StorageSettings, output: Output) -> Result<()> {
    let db = storage.database()?;
    let retention = db.refresh().await?.retention;
    let changes = forgium_log::retention_changes(&db).await?;

    let (audit, message) = (retention.events.map(spell), retention.messages.map(spell));
    let as_json = |change: &RetentionChange| {
        json!({
            "at": change.at,
            "setting": change.setting,
            "value": spell(change.period),
            "is_default": change.is_default,
            "login": change.login,
        })
    };
    let data = json!({
        "audit": audit,
        "message": message,
        "changes": changes.iter().map(as_json).collect::<Vec<_>>(),
    });

    let rows = changes.into_iter().map(|change| {
        let source = if change.is_default { "default" } else { "set" };
        let (at, value) = (change.at.to_string(), spell(change.period));
        [at, change.setting, value, source.into(), change.login]
    });
    let history = table(["AT", "SETTING", "VALUE", "SOURCE", "LOGIN"], rows);
    let [audit, message] = [audit, message].map(|it| it.unwrap_or_else(|| "unknown".into()));
    let text = format!("Audit retention: {audit}\nMessage retention: {message}\n\n{history}");
    output.report(data, text)
}

/// Whole days are written as they are usually set. `humantime` would turn 90 of them into months.
fn spell(period: Duration) -> String {
    let days = period.as_secs() / SECONDS_A_DAY;
    if period == Duration::from_secs(days * SECONDS_A_DAY) {
        return format!("{days}d");
    }
    humantime::format_duration(period).to_string()
}

async fn sweep(storage: &StorageSettings, output: Output) -> Result<()> {
    let store = storage.store().await?;
    let bar = progress("rows deleted:", None);
    let on_progress = |swept: Swept| bar.set_position(swept.events + swept.messages);
    let swept = sweep_now(&store, on_progress).await?;
    drop(bar);
    let (events, accounts, messages) = (swept.events, swept.accounts, swept.messages);
    output.report(
        swept,
        format!("Deleted {events} events of {accounts} accounts, and {messages} messages."),
    )
}
