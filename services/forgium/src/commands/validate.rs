//! `forgium validate`

use std::env;
use std::process::ExitCode;

use anyhow::Result;
use forgium_core::capability::{Destinations, Exclusions};
use forgium_core::manifest::{MAX_MANIFEST_BYTES, Manifest, PlacedFault, read_file};
use serde_json::json;

use crate::output::{Output, count};
use crate::settings::AllowList;
use crate::source_file::SourceFile;

/// Check a manifest offline, and list every fault with its line and column.
///
/// A valid manifest is answered with the exclusion terms that its "Do not use for" sentences hold.
/// Each ${NAME} in a URL is taken from the environment. Exits with 1 if there is a fault.
#[derive(clap::Args)]
pub struct Validate {
    /// The manifest, or - for standard input.
    file: SourceFile,

    #[command(flatten)]
    allow_list: AllowList,
}

impl Validate {
    pub fn run(self, output: Output) -> Result<ExitCode> {
        match read_manifest(&self.file, Some(&self.allow_list.allow_endpoints), output)? {
            Some(manifest) => report_valid(&manifest, output),
            None => Ok(ExitCode::FAILURE),
        }
    }
}

/// The manifest, with each `${NAME}` of its URLs taken from the environment, or `None` once its
/// faults have been reported. Without `destinations`, the service judges where a URL may point.
pub fn read_manifest(
    file: &SourceFile,
    destinations: Option<&Destinations>,
    output: Output,
) -> Result<Option<Manifest>> {
    let bytes = file.read(MAX_MANIFEST_BYTES)?;
    match read_file(&bytes, destinations, &|name| env::var(name).ok()) {
        Ok(manifest) => Ok(Some(manifest)),
        Err(faults) => report_faults(file, &faults, output).map(|()| None),
    }
}

/// Each line starts as a compiler's does, so that editors can jump to it.
fn report_faults(file: &SourceFile, faults: &[PlacedFault], output: Output) -> Result<()> {
    let line = |it: &PlacedFault| format!("{file}:{}:{}: {}\n", it.line, it.column, it.fault);
    let lines: String = faults.iter().map(line).collect();
    let total = count(faults.len(), "fault", "faults");
    let data = json!({"valid": false, "errors": faults});
    output.report(data, format!("{lines}Not valid: {total}."))?;
    Ok(())
}

fn report_valid(manifest: &Manifest, output: Output) -> Result<ExitCode> {
    let total = count(manifest.capabilities.len(), "capability", "capabilities");
    let mut text = format!("Valid: {total} in the domain \"{}\".", manifest.domain);
    let mut capabilities = Vec::new();
    for definition in &manifest.capabilities {
        let exclusions = Exclusions::of(definition);
        let terms: Vec<_> = exclusions.terms().collect();
        text += &format!("\n  {}", definition.name);
        if !terms.is_empty() {
            text += &format!(", never used for: \"{}\"", terms.join("\", \""));
        }
        capabilities.push(json!({"name": definition.name, "exclusion_terms": terms}));
    }
    let data = json!({
        "valid": true,
        "errors": [],
        "domain": manifest.domain,
        "capabilities": capabilities,
    });
    output.report(data, text)?;
    Ok(ExitCode::SUCCESS)
}
