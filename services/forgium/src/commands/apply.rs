//! `forgium apply`

use std::process::ExitCode;

use anyhow::{Context, Result};
use forgium_core::capability::Lifecycle;
use forgium_core::manifest::{Action, Live, Plan, Step};
use reqwest::Method;
use reqwest::header::IF_MATCH;
use serde::Deserialize;
use serde_json::{Value, json};

use super::validate::read_manifest;
use crate::client::{Catalogue, Client, ClientSettings};
use crate::output::{Output, inform, print, progress};
use crate::source_file::SourceFile;

/// Make the account match a manifest: show a diff, then create and revise what differs.
///
/// Capabilities are matched by name. Those that are not in the file are left alone, unless you
/// pass --prune. Each ${NAME} in a URL is taken from the environment. Exits with 1 if the file has a fault, or the service refuses.
#[derive(clap::Args)]
pub struct Apply {
    /// The manifest, or - for standard input.
    file: SourceFile,

    /// Show the diff and change nothing.
    #[arg(long)]
    dry_run: bool,

    /// Also disable the capabilities of the file's domain that it no longer lists.
    #[arg(long)]
    prune: bool,

    /// Print the FORGIUM_…_CAPABILITY_ID and _REVISION lines that a host pins. The diff goes to
    /// standard error.
    #[arg(long)]
    env: bool,

    #[command(flatten)]
    api: ClientSettings,
}

#[derive(Deserialize)]
struct Checked {
    /// What would still stop an import, such as a credential that is not stored yet.
    #[serde(default)]
    warnings: Vec<String>,
}

impl Apply {
    pub async fn run(self, output: Output) -> Result<ExitCode> {
        let Some(manifest) = read_manifest(&self.file, None, output)? else {
            return Ok(ExitCode::FAILURE);
        };
        let client = self.api.client()?;
        // The service checks the whole file before anything changes, since only it knows some rules.
        let check = client.request(Method::POST, "/v1/capabilities/validate");
        let whole = json!({"domain": manifest.domain, "capabilities": manifest.capabilities});
        let check = check.json(&whole);
        for warning in client.json::<Checked>(check).await?.warnings {
            inform(format!("warning: {warning}"));
        }
        let mut plan = Plan::new(&manifest, &client.published().await?);
        if self.prune {
            plan.prune(&manifest.domain);
        }

        self.tell(diff(&plan), output)?;
        if !self.dry_run {
            create(&client, &manifest.domain, &mut plan.steps).await?;
            revise(&client, &manifest.domain, &mut plan.steps).await?;
            disable(&client, &plan.pruned).await?;
        }
        self.tell(self.summary(&plan), output)?;
        if output.json {
            print(self.to_json(&plan))?;
        } else if self.env {
            plan.steps.iter().flat_map(pins).try_for_each(print)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Text for people goes to standard error when standard output carries something for programs.
    fn tell(&self, text: String, output: Output) -> Result<()> {
        match output.json || self.env {
            true => inform(text),
            false => print(text)?,
        }
        Ok(())
    }

    fn summary(&self, plan: &Plan) -> String {
        let total = |action| plan.steps.iter().filter(|it| it.action == action).count();
        let (created, revised) = (total(Action::Create), total(Action::Revise));
        let done = match self.dry_run {
            true => format!("Dry run: {created} to create, {revised} to revise"),
            false => format!("Applied: {created} created, {revised} revised"),
        };
        let pruned = match (self.prune, self.dry_run) {
            (false, _) => String::new(),
            (true, true) => format!(", {} to disable", plan.pruned.len()),
            (true, false) => format!(", {} disabled", plan.pruned.len()),
        };
        let (unchanged, others) = (total(Action::Unchanged), plan.left_alone.len());
        format!("{done}{pruned}, {unchanged} unchanged, {others} left alone.")
    }

    fn to_json(&self, plan: &Plan) -> Value {
        let describe = |step: &Step| {
            let live = step.live.as_ref();
            json!({
                "name": step.definition.name,
                "action": step.action,
                "id": live.map(|live| live.id),
                "revision": live.map(|live| live.revision),
                "changes": step.changes,
            })
        };
        let names = |all: &[Live]| Value::from_iter(all.iter().map(|it| &*it.capability.name));
        json!({
            "dry_run": self.dry_run,
            "capabilities": Value::from_iter(plan.steps.iter().map(describe)),
            "disabled": names(&plan.pruned),
            "left_alone": names(&plan.left_alone),
            "env": Vec::from_iter(plan.steps.iter().flat_map(pins)),
        })
    }
}

/// One import, so that the new capabilities appear together or not at all.
async fn create(client: &Client, domain: &str, steps: &mut [Step]) -> Result<()> {
    let is_new = |step: &&mut Step| step.action == Action::Create;
    let steps: Vec<_> = steps.iter_mut().filter(is_new).collect();
    if steps.is_empty() {
        return Ok(());
    }
    let definitions: Vec<_> = steps.iter().map(|step| &step.definition).collect();
    let body = json!({"domain": domain, "capabilities": definitions});
    let request = client.request(Method::POST, "/v1/capabilities/import");
    let created: Catalogue = client
        .json(request.json(&body))
        .await
        .context("cannot create the new capabilities")?;
    for (step, live) in steps.into_iter().zip(created.capabilities) {
        step.live = Some(live);
    }
    Ok(())
}

async fn revise(client: &Client, domain: &str, steps: &mut [Step]) -> Result<()> {
    let differing = steps
        .iter_mut()
        .filter(|step| step.action == Action::Revise);
    let revisions: Vec<_> = differing
        .filter_map(|step| Some((&step.definition, step.live.as_mut()?)))
        .collect();
    let bar = progress("revising", Some(revisions.len() as u64));
    for (definition, live) in bar.wrap_iter(revisions.into_iter()) {
        let request = client
            .request(Method::PATCH, &format!("/v1/capabilities/{}", live.id))
            .header(IF_MATCH, live.revision.to_string())
            .json(&json!({"domain": domain, "capability": definition}));
        let revised = client.json(request).await;
        *live = revised.with_context(|| stopped_at(&definition.name))?;
    }
    Ok(())
}

/// It comes last, so that a renamed capability is never missing under both names.
async fn disable(client: &Client, pruned: &[Live]) -> Result<()> {
    let bar = progress("disabling", Some(pruned.len() as u64));
    for live in bar.wrap_iter(pruned.iter()) {
        let request = client
            .request(
                Method::POST,
                &format!("/v1/capabilities/{}/disable", live.id),
            )
            .header(IF_MATCH, live.revision.to_string());
        let disabled = client.json::<Live>(request).await;
        disabled.with_context(|| stopped_at(&live.capability.name))?;
    }
    Ok(())
}

fn stopped_at(name: &str) -> String {
    format!("stopped at {name}; what was applied stays, and another run shows what is left")
}

fn diff(plan: &Plan) -> String {
    let state = |live: &Live| match live.lifecycle_status {
        Lifecycle::Active => format!("revision {}", live.revision),
        Lifecycle::Disabled => format!("revision {}, stays disabled", live.revision),
    };
    let mut lines = Vec::new();
    for step in &plan.steps {
        let (name, url) = (&step.definition.name, &step.definition.url);
        lines.push(match (step.action, &step.live) {
            (_, None) => format!("+ create {name} ({url})"),
            (Action::Revise, Some(live)) => format!("~ revise {name} ({})", state(live)),
            (_, Some(live)) => format!("= unchanged {name} ({})", state(live)),
        });
        for change in &step.changes {
            lines.extend(change.to_string().lines().map(|line| format!("    {line}")));
        }
    }
    let pruned = |live: &Live| format!("- disable {} (not in the file)", live.capability.name);
    lines.extend(plan.pruned.iter().map(pruned));
    let other = |live: &Live| format!("  left alone {} (not in the file)", live.capability.name);
    lines.extend(plan.left_alone.iter().map(other));
    lines.join("\n")
}

/// The lines that a host pins. A capability that a dry run has not created has none.
fn pins(step: &Step) -> impl Iterator<Item = String> {
    step.live.iter().flat_map(|live| {
        let prefix = format!("FORGIUM_{}_CAPABILITY", live.capability.name.to_uppercase());
        [
            format!("{prefix}_ID={}", live.id),
            format!("{prefix}_REVISION={}", live.revision),
        ]
    })
}
