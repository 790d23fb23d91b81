//! The `forgium` binary: the command line, and the composition of the services by role.

mod client;
mod commands;
mod health;
mod installation;
mod long_request;
mod node;
mod output;
mod server;
mod settings;
mod source_file;
mod telemetry;
mod terminal;
mod witness;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Lets an application's chat answer from live data, safely.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,

    /// Print the result as JSON.
    #[arg(long, global = true)]
    json: bool,
}

#[tokio::main]
async fn main() -> ExitCode {
    let cli = Cli::parse();
    #[expect(deprecated, reason = "ring is the provider of the whole workspace")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let output = output::Output { json: cli.json };
    cli.command.run(output).await.unwrap_or_else(|error| {
        output::inform(format!("error: {}", output::describe(&error)));
        ExitCode::FAILURE
    })
}
