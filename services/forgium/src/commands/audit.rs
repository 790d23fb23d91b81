//! `forgium audit`

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use forgium_core::audit::{Broken, Seal, Verified, Verifier};
use forgium_core::context::Jwks;
use forgium_core::document;
use forgium_projections::capabilities::CapabilityView;
use reqwest::Method;
use serde_json::json;

use crate::client::ClientSettings;
use crate::output::{Output, progress, table};

#[derive(clap::Subcommand)]
pub enum Audit {
    /// Write the account's permanent events, with their signatures, as JSON Lines.
    Export {
        /// Where to write it. An existing file is replaced only by a complete export.
        #[arg(long, value_name = "FILE")]
        out: PathBuf,

        #[command(flatten)]
        api: ClientSettings,
    },
    /// Check an export without a server, and print the catalogue that it leads to. Exits with 1,
    /// naming the line, if anything was changed, removed, added or moved.
    Verify {
        /// The export.
        file: PathBuf,

        /// A copy of /.well-known/forgium/audit/v1/jwks.json.
        #[arg(long, value_name = "FILE")]
        jwks: PathBuf,

        /// An earlier export that this one must continue. Only this shows a database that was
        /// rolled back whole.
        #[arg(long, value_name = "EARLIER")]
        extends: Option<PathBuf>,
    },
}

impl Audit {
    pub async fn run(self, output: Output) -> Result<ExitCode> {
        match self {
            Self::Export { out, api } => {
                export(&api, &out, output).await.map(|()| ExitCode::SUCCESS)
            }
            Self::Verify {
                file,
                jwks,
                extends,
            } => verify(&file, &read_jwks(&jwks)?, extends.as_deref(), output),
        }
    }
}

async fn export(api: &ClientSettings, path: &Path, output: Output) -> Result<()> {
    let client = api.client()?;
    let mut response = client
        .send(client.request(Method::GET, "/v1/audit/export"))
        .await?;
    // An earlier export under this name is evidence, so it is replaced only by a complete one.
    let folder = path.parent().unwrap_or(Path::new("."));
    let cannot_write = || format!("cannot write {}", path.display());
    let mut file = tempfile::NamedTempFile::new_in(folder).with_context(cannot_write)?;
    let bar = progress("lines exported:", None);
    while let Some(chunk) = response.chunk().await? {
        file.write_all(&chunk).with_context(cannot_write)?;
        bar.inc(chunk.iter().filter(|byte| **byte == b'\n').count() as u64);
    }
    file.persist(path).with_context(cannot_write)?;
    let events = bar.position().saturating_sub(1);
    drop(bar);
    output.report(
        json!({"file": path, "events": events}),
        format!("Wrote {events} events to {}.", path.display()),
    )
}

fn verify(path: &Path, jwks: &Jwks, extends: Option<&Path>, output: Output) -> Result<ExitCode> {
    let mut verified: Option<Verified> = None;
    for path in extends.into_iter().chain([path]) {
        let earlier = verified.as_ref().map(|earlier| &earlier.checkpoint);
        match verify_file(path, jwks, earlier)? {
            Ok(this) => verified = Some(this),
            Err(broken) => {
                let data = json!({
                    "valid": false,
                    "file": path,
                    "line": broken.line,
                    "problem": broken.problem,
                });
                output.report(data, format!("Not valid. {}: {broken}.", path.display()))?;
                return Ok(ExitCode::FAILURE);
            }
        }
    }
    report_valid(verified.expect("at least one file was read"), output)?;
    Ok(ExitCode::SUCCESS)
}

fn report_valid(
    Verified {
        checkpoint,
        account,
    }: Verified,
    output: Output,
) -> Result<()> {
    let views: Vec<_> = account
        .capabilities
        .values()
        .map(|it| CapabilityView::from(it.as_ref()))
        .collect();
    let row = |it: &CapabilityView| {
        [
            it.id.to_string(),
            it.revision.to_string(),
            it.lifecycle_status.to_string(),
            it.name.clone(),
        ]
    };
    let catalogue = table(
        ["CAPABILITY", "REVISION", "STATUS", "NAME"],
        views.iter().map(row),
    );
    let (account_id, events) = (checkpoint.account_id, checkpoint.sequence.0);
    let data =
        json!({"valid": true, "account_id": account_id, "events": events, "capabilities": views});
    output.report(
        data,
        format!("Valid: {events} events of {account_id}, which lead to:\n\n{catalogue}"),
    )
}

fn verify_file(
    path: &Path,
    jwks: &Jwks,
    earlier: Option<&Seal>,
) -> Result<Result<Verified, Broken>> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let bar = progress("verifying", Some(file.metadata()?.len()));
    let mut verifier = Verifier::new(jwks, earlier);
    for (number, line) in (1..).zip(BufReader::new(bar.wrap_read(file)).lines()) {
        let line =
            line.with_context(|| format!("cannot read line {number} of {}", path.display()))?;
        if let Err(broken) = verifier.read_line(&line) {
            return Ok(Err(broken));
        }
    }
    Ok(verifier.finish())
}

fn read_jwks(path: &Path) -> Result<Jwks> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let document = document::parse(&bytes).with_context(|| path.display().to_string())?;
    serde_json::from_value(document).with_context(|| format!("{} is not a JWKS", path.display()))
}
