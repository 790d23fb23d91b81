//! One module for each subcommand. Exit status 1 is a failure or a finding, and 2 is bad usage.

mod account;
mod audit;
mod key;
mod projections;
mod retention;
mod rotation;
mod serve;

use std::process::ExitCode;

use anyhow::Result;

use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the service, with all roles or some.
    Serve(Box<serve::Serve>),
    /// Create and list accounts.
    Account(account::Account),
    /// Create, list and revoke API keys.
    Key(key::Key),
    /// Export an account's signed history, and verify one offline.
    #[command(subcommand)]
    Audit(audit::Audit),
    /// Inspect and rebuild the read models.
    Projections(projections::Projections),
    /// Delete what has outlived its retention.
    Retention(retention::Retention),
    /// Rotate the key that signs Forgium-Context or the audit chain.
    SigningKey(rotation::SigningKey),
    /// Rotate the key that encrypts the vault.
    MasterKey(rotation::MasterKey),
}

impl Command {
    pub async fn run(self, output: Output) -> Result<ExitCode> {
        match self {
            Self::Serve(command) => command.run().await?,
            Self::Account(command) => command.run(output).await?,
            Self::Key(command) => command.run(output).await?,
            Self::Audit(command) => return command.run(output).await,
            Self::Projections(command) => command.run(output).await?,
            Self::Retention(command) => command.run(output).await?,
            Self::SigningKey(command) => command.run(output).await?,
            Self::MasterKey(command) => command.run(output).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
