//! `forgium migrate`

use anyhow::Result;
use serde_json::json;

use crate::output::Output;
use crate::settings::StorageSettings;

#[derive(clap::Args)]
pub struct Migrate {
    #[command(flatten)]
    storage: StorageSettings,
}

impl Migrate {
    pub async fn run(self, output: Output) -> Result<()> {
        self.storage.store().await?;
        output.report(
            json!({"migrated": true}),
            "The database is ready for this version.",
        )
    }
}
