//! The database, and how long it keeps what expires.

use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use forgium_core::retention::Retention;
use forgium_log::Database;
use forgium_projections::Group;
use forgium_store::{MasterKey, Store};

use super::{MASTER_KEY, duration, master_key};

#[derive(Args)]
#[command(next_help_heading = "Storage")]
pub struct StorageSettings {
    /// Postgres 15 or later, as postgres://user:password@host/database.
    #[arg(
        long,
        env = "FORGIUM_DATABASE_URL",
        hide_env_values = true,
        value_name = "URL",
        global = true
    )]
    pub database_url: Option<String>,

    /// How long runs, gaps and interactions are kept. It is stored for the whole installation
    /// [default: the stored value, at first 90d].
    #[arg(
        long,
        env = "FORGIUM_AUDIT_RETENTION",
        value_parser = duration,
        value_name = "DURATION",
        global = true
    )]
    audit_retention: Option<Duration>,

    /// How long message text is kept, at most as long as its run. It is stored for the whole
    /// installation [default: the stored value, at first 30d].
    #[arg(
        long,
        env = "FORGIUM_MESSAGE_RETENTION",
        value_parser = duration,
        value_name = "DURATION",
        global = true
    )]
    message_retention: Option<Duration>,
}

impl StorageSettings {
    pub fn database(&self) -> Result<Database> {
        let url = self.database_url.as_deref().filter(|url| !url.is_empty());
        let url = url.context("set FORGIUM_DATABASE_URL, or try Forgium with `forgium dev`")?;
        Database::new(url).context("FORGIUM_DATABASE_URL cannot be used")
    }

    /// Only what this process was told. The retention in force is the database's.
    pub fn chosen_retention(&self) -> Retention {
        Retention {
            events: self.audit_retention,
            messages: self.message_retention,
        }
    }

    /// Opens the store for an operator command, with `FORGIUM_MASTER_KEY`.
    pub async fn store(&self) -> Result<Store> {
        self.open(self.database()?, &master_key(MASTER_KEY)?).await
    }

    /// Brings the database's schema up to date on the way.
    pub async fn open(&self, db: Database, master_key: &MasterKey) -> Result<Store> {
        let store = Store::open(db, master_key, self.chosen_retention()).await?;
        for group in Group::ALL {
            forgium_followers::install_views(store.database(), group).await?;
        }
        Ok(store)
    }
}
