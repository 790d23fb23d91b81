//! `forgium test`

use std::fs;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use forgium_core::capability::{Definition, Lifecycle};
use forgium_core::manifest::{Action, Live, MAX_MANIFEST_BYTES, Plan, Step, trial_arguments};
use forgium_core::{document, schema};
use futures_util::{StreamExt, TryStreamExt, stream};
use json_patch::Patch;
use reqwest::Method;
use reqwest::header::IF_MATCH;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::user::{User, pair};
use super::validate::read_manifest;
use crate::client::{Client, ClientSettings, Problem};
use crate::output::{Output, count, inform, progress};
use crate::source_file::SourceFile;

/// Few enough not to look like an attack to a host that is in production.
const TESTS_AT_ONCE: usize = 4;

/// Call each endpoint of a manifest that has been applied, and check its reply.
///
/// The arguments are those of each capability's examples. Exits with 1 if a test fails.
#[derive(clap::Args)]
pub struct Test {
    /// The manifest, or - for standard input.
    file: SourceFile,

    #[command(flatten)]
    user: User,

    /// The value of every required input of this name that an example does not give. It may be repeated.
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    argument: Vec<(String, String)>,

    /// Write the schema changes that the live replies call for into the file.
    #[arg(long)]
    fix: bool,

    #[command(flatten)]
    api: ClientSettings,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Verdict {
    /// The reply had data that fits the output schema.
    Proved,
    /// The endpoint answered, but with nothing to check.
    Empty,
    Failed,
    #[default]
    Untested,
}

#[derive(Default, Serialize)]
struct Finding {
    name: String,
    result: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason_code: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    schema_changes: Vec<Value>,
}

#[derive(Deserialize)]
struct Passed {
    proved: bool,
}

impl Test {
    pub async fn run(self, output: Output) -> Result<ExitCode> {
        let Some(manifest) = read_manifest(&self.file, None, output)? else {
            return Ok(ExitCode::FAILURE);
        };
        let client = self.api.client()?;
        let plan = Plan::new(&manifest, &client.published().await?);
        let bar = progress("testing", Some(plan.steps.len() as u64));
        let tests = stream::iter(&plan.steps).map(|step| self.test(&client, step));
        let tests = tests.buffered(TESTS_AT_ONCE).inspect(|_| bar.inc(1));
        let findings: Vec<Finding> = tests.try_collect().await?;
        bar.finish_and_clear();

        let total = |verdict| findings.iter().filter(|it| it.result == verdict).count();
        let [proved, empty, failed, untested] = [
            Verdict::Proved,
            Verdict::Empty,
            Verdict::Failed,
            Verdict::Untested,
        ]
        .map(total);
        let lines: String = findings.iter().map(describe).collect();
        let summary =
            json!({"proved": proved, "empty": empty, "failed": failed, "untested": untested});
        output.report(
            json!({"capabilities": findings, "summary": summary}),
            format!("{lines}\n{proved} proved, {empty} only empty, {failed} failed, {untested} untested."),
        )?;
        if self.fix {
            self.write_changes(&findings)?;
        }
        Ok(if failed == 0 {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }

    async fn test(&self, client: &Client, step: &Step) -> Result<Finding> {
        let finding = match &step.live {
            // A test of what is published would pass for a URL that the file no longer has.
            Some(live) if step.action == Action::Unchanged => {
                self.test_published(client, live).await?
            }
            _ => Finding::of(
                Verdict::Failed,
                "It is not published as the file has it. Run `forgium apply`.",
            ),
        };
        let name = step.definition.name.clone();
        Ok(Finding { name, ..finding })
    }

    /// Goes on to the next example only while the replies are empty.
    async fn test_published(&self, client: &Client, live: &Live) -> Result<Finding> {
        if live.lifecycle_status == Lifecycle::Disabled {
            return Ok(Finding::of(Verdict::Untested, "It is disabled."));
        }
        let mut finding = Finding::of(Verdict::Untested, &self.advice(&live.capability));
        for arguments in trial_arguments(&live.capability, &self.argument) {
            let request = client
                .request(Method::POST, &format!("/v1/capabilities/{}/test", live.id))
                .header(IF_MATCH, live.revision.to_string())
                .json(&self.body(arguments));
            finding = match client.json::<Passed>(request).await {
                Ok(Passed { proved: true }) => Finding::bare(Verdict::Proved),
                Ok(Passed { proved: false }) => Finding::bare(Verdict::Empty),
                Err(error) => Finding::of_refusal(error.downcast()?)?,
            };
            if finding.result != Verdict::Empty {
                break;
            }
        }
        Ok(finding)
    }

    /// What a capability needs if it is to be tested.
    fn advice(&self, definition: &Definition) -> String {
        let is_missing = |name: &&str| self.argument.iter().all(|(given, _)| given != name);
        let missing = Vec::from_iter(schema::required(&definition.input_schema).filter(is_missing));
        match missing.join(", ").as_str() {
            "" => "The values of --argument do not fit its inputs. Give it an example.".to_owned(),
            names => format!("Give it an example, or an --argument for {names}."),
        }
    }

    fn body(&self, arguments: Value) -> Value {
        let mut body = self.user.identity(None);
        body["arguments"] = arguments;
        body
    }

    /// Changes the file's own JSON, so that its variables and its order stay.
    fn write_changes(&self, findings: &[Finding]) -> Result<()> {
        let SourceFile::Path(path) = &self.file else {
            bail!("--fix needs a file, and not standard input");
        };
        let changed = Vec::from_iter(findings.iter().filter(|it| !it.schema_changes.is_empty()));
        if changed.is_empty() {
            return Ok(());
        }
        let mut manifest = document::parse(&self.file.read(MAX_MANIFEST_BYTES)?)?;
        for capability in manifest["capabilities"]
            .as_array_mut()
            .into_iter()
            .flatten()
        {
            if let Some(finding) = changed.iter().find(|it| capability["name"] == it.name) {
                let changes = Patch::deserialize(json!(finding.schema_changes))?;
                json_patch::patch(capability, &changes)?;
            }
        }
        fs::write(path, format!("{manifest:#}\n"))
            .with_context(|| format!("cannot write {}", self.file))?;
        let total = count(changed.len(), "output schema", "output schemas");
        inform(format!(
            "Changed {total} in {}. Review that, and run `forgium apply`.",
            self.file
        ));
        Ok(())
    }
}

impl Finding {
    fn bare(result: Verdict) -> Self {
        Self {
            result,
            ..Self::default()
        }
    }

    fn of(result: Verdict, detail: &str) -> Self {
        Self {
            detail: Some(detail.to_owned()),
            ..Self::bare(result)
        }
    }

    /// Any other refusal, such as that of the API key, is about the whole run.
    fn of_refusal(problem: Problem) -> Result<Self> {
        let flag = problem.errors.first().and_then(|it| flag_for(&it.pointer));
        match (problem.code.as_str(), flag) {
            ("arguments_invalid", Some(flag)) => Ok(Self::of(
                Verdict::Failed,
                &format!("It is bound to the user. Give {flag}."),
            )),
            ("arguments_invalid" | "contract_test_failed", _) => Ok(Self {
                reason_code: problem.reason_code,
                schema_changes: problem.schema_changes,
                ..Self::of(Verdict::Failed, &problem.detail)
            }),
            _ => Err(problem.into()),
        }
    }
}

/// How this command supplies a part of the test's body.
fn flag_for(pointer: &str) -> Option<String> {
    match pointer {
        "/user_id" => Some("--user".to_owned()),
        "/user_token" => Some("FORGIUM_USER_TOKEN".to_owned()),
        _ => Some(format!(
            "--attribute {}=VALUE",
            pointer.strip_prefix("/attributes/")?
        )),
    }
}

fn describe(finding: &Finding) -> String {
    let mut text = format!("{:<9}{}\n", finding.result, finding.name);
    text.extend(
        finding
            .detail
            .iter()
            .map(|detail| format!("    {detail}\n")),
    );
    if !finding.schema_changes.is_empty() {
        text += "    The live reply would fit after these changes, which --fix makes:\n";
    }
    for change in &finding.schema_changes {
        let word = |member: &str| change[member].as_str().unwrap_or_default();
        let value = change.get("value").map(|it| format!(": {it}"));
        text += &format!(
            "      {} {}{}\n",
            word("op"),
            word("path"),
            value.unwrap_or_default()
        );
    }
    text
}
