//! `forgium retention`

use anyhow::Result;
use forgium_command::{Swept, sweep};

use crate::output::{Output, progress};
use crate::settings::StorageSettings;

#[derive(clap::Args)]
pub struct Retention {
    #[command(subcommand)]
    action: Action,

    #[command(flatten)]
    storage: StorageSettings,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Sweep now, with the same retention settings as the service. It also sweeps by itself.
    Sweep,
}

impl Retention {
    pub async fn run(self, output: Output) -> Result<()> {
        let Action::Sweep = self.action;
        let store = self.storage.store().await?;
        let bar = progress("rows deleted:", None);
        let on_progress = |swept: Swept| bar.set_position(swept.events + swept.messages);
        let swept = sweep(&store, on_progress).await?;
        drop(bar);
        let (events, accounts, messages) = (swept.events, swept.accounts, swept.messages);
        output.report(
            swept,
            format!("Deleted {events} events of {accounts} accounts, and {messages} messages."),
        )
    }
}
