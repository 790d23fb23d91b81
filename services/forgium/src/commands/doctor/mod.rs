//! `forgium doctor`: tries what `serve` would use, with the same settings. It changes nothing.

mod check;
mod database;
mod models;
mod nats;
mod ocr;

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::serve::Serve;
use crate::node::Role;
use crate::output::{Output, count, spinner};
use crate::settings::{NodeSettings, given, http_url};
use check::{Check, Status};

/// What the models and OCR are asked to find.
const ORDER_NUMBER: &str = "4471";

#[derive(clap::Args)]
pub struct Doctor {
    #[command(flatten)]
    serve: Serve,
}

impl Doctor {
    pub async fn run(self, output: Output) -> Result<ExitCode> {
        let Serve { roles, settings } = &self.serve;
        let waiting = spinner("Checking");
        let (mut checks, nats, of_commands) = tokio::join!(
            database::check(&settings.storage, roles),
            nats::check(settings, roles),
            check_command_role(settings, roles),
        );
        drop(waiting);
        checks.extend(nats.into_iter().chain(of_commands));

        let failed = checks.iter().filter(|it| it.status == Status::Failed);
        let failures = failed.count();
        let verdict = match failures {
            0 => "Forgium can run with these settings.".to_owned(),
            _ => format!("{} failed.", count(failures, "check", "checks")),
        };
        let lines: Vec<_> = checks.iter().map(ToString::to_string).collect();
        output.report(
            json!({"ok": failures == 0, "checks": checks}),
            format!("{}\n\n{verdict}", lines.join("\n")),
        )?;
        Ok(ExitCode::from(u8::from(failures > 0)))
    }
}

async fn check_command_role(settings: &NodeSettings, roles: &[Role]) -> Vec<Check> {
    if !roles.contains(&Role::Command) {
        return Vec::new();
    }
    let mut checks = Vec::new();
    if let Some(url) = given(settings.public_url.as_ref())
        && let Err(error) = http_url("FORGIUM_PUBLIC_URL", url)
    {
        checks.push(Check::misconfigured("public URL", &error));
    }
    match settings.models.clients() {
        Ok(clients) => checks.extend(models::check(&clients).await),
        Err(error) => checks.push(Check::misconfigured("model", &error)),
    }
    checks.push(match settings.models.has_vision() {
        true => Check::skipped(ocr::NAME, "the vision model reads images"),
        false => ocr::check().await,
    });
    checks
}
