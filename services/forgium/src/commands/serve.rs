//! `forgium serve`

use anyhow::Result;

use crate::node::{Node, Role, stop_signal};
use crate::settings::{MASTER_KEY, NodeSettings, master_key};
use crate::telemetry::{LogFormat, Telemetry};

#[derive(clap::Args)]
#[command(after_help = "The command role also needs FORGIUM_MASTER_KEY: 32 bytes in base64.")]
pub struct Serve {
    /// The roles that this process runs.
    #[arg(
        long,
        env = "FORGIUM_ROLES",
        value_delimiter = ',',
        default_values = ["command", "query", "projector", "relay"]
    )]
    pub roles: Vec<Role>,

    #[command(flatten)]
    pub settings: NodeSettings,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let _telemetry = Telemetry::start(LogFormat::Json)?;
        let key = || master_key(MASTER_KEY);
        let node = Node::start(&self.settings, &self.roles, key).await?;
        let stop = stop_signal()?;
        tracing::info!(url = node.base_url, roles = ?self.roles, "listening");
        node.serve(stop).await;
        Ok(())
    }
}
