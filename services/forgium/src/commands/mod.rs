//! One module for each subcommand. Exit status 1 is a failure or a finding, and 2 is bad usage.

mod account;
mod apply;
mod audit;
mod backtest;
mod chat;
mod chat_reply;
mod dev;
mod doctor;
mod eval;
mod import_mcp;
mod import_openapi;
mod importing;
mod key;
mod migrate;
mod projections;
mod recall;
mod retention;
mod rotation;
mod serve;
mod test;
mod user;
mod validate;

use std::process::ExitCode;

use anyhow::Result;
use forgium_core::manifest::JSON_SCHEMA;

use crate::output::{Output, print};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run everything on this machine, with a demo and no set-up.
    Dev(Box<dev::Dev>),
    /// Run the service, with all roles or some.
    Serve(Box<serve::Serve>),
    /// Try the database, the clock, NATS, the models and OCR, and say what to change.
    Doctor(Box<doctor::Doctor>),
    ImportOpenapi(Box<import_openapi::ImportOpenapi>),
    ImportMcp(Box<import_mcp::ImportMcp>),
    Validate(validate::Validate),
    Apply(apply::Apply),
    Test(test::Test),
    Chat(chat::Chat),
    Eval(eval::Eval),
    Backtest(backtest::Backtest),
    Recall(recall::Recall),
    /// Print the manifest's JSON Schema, for editors.
    ManifestSchema,
    /// Create and list accounts.
    Account(account::Account),
    /// Create, list and revoke API keys.
    Key(key::Key),
    /// Export an account's signed history, and verify one offline.
    #[command(subcommand)]
    Audit(audit::Audit),
    /// Prepare the database for this version. The command role also does so when it starts.
    Migrate(migrate::Migrate),
    /// Inspect and rebuild the read models.
    Projections(projections::Projections),
    /// Show the retention, and delete what has outlived it.
    Retention(retention::Retention),
    /// Rotate the key that signs Forgium-Context or the audit chain.
    SigningKey(rotation::SigningKey),
    /// Rotate the key that encrypts the vault.
    MasterKey(rotation::MasterKey),
}

impl Command {
    pub async fn run(self, output: Output) -> Result<ExitCode> {
        match self {
            Self::Dev(command) => command.run(output).await?,
            Self::Serve(command) => command.run().await?,
            Self::Doctor(command) => return command.run(output).await,
            Self::ImportOpenapi(command) => return command.run(output),
            Self::ImportMcp(command) => return command.run(output).await,
            Self::Validate(command) => return command.run(output),
            Self::Apply(command) => return command.run(output).await,
            Self::Test(command) => return command.run(output).await,
            Self::Chat(command) => command.run(output).await?,
            Self::Eval(command) => return command.run(output).await,
            Self::Backtest(command) => return command.run(output).await,
            Self::Recall(command) => command.run(output).await?,
            Self::ManifestSchema => print(JSON_SCHEMA.trim_end())?,
            Self::Account(command) => command.run(output).await?,
            Self::Key(command) => command.run(output).await?,
            Self::Audit(command) => return command.run(output).await,
            Self::Migrate(command) => command.run(output).await?,
            Self::Projections(command) => command.run(output).await?,
            Self::Retention(command) => command.run(output).await?,
            Self::SigningKey(command) => command.run(output).await?,
            Self::MasterKey(command) => command.run(output).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
