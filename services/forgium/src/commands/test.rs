//! `forgium test`

use std::process::ExitCode;

use anyhow::{Context, Result};
use forgium_core::capability::Lifecycle;
use forgium_core::manifest::{Action, Live, Plan, Step, trial_arguments};
use forgium_core::schema;
use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::Method;
use reqwest::header::IF_MATCH;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::validate::read_manifest;
use crate::client::{Client, ClientSettings, Problem};
use crate::output::{Output, progress};
use crate::settings::secret;
use crate::source_file::SourceFile;

/// Few enough not to look like an attack to a host that is in production.
const TESTS_AT_ONCE: usize = 4;

/// Call each endpoint of a manifest that has been applied, and check its reply.
///
/// The arguments are those of each capability's examples. For a capability that sends the user's own
/// token, set FORGIUM_USER_TOKEN. Exits with 1 if a test fails.
#[derive(clap::Args)]
pub struct Test {
    /// The manifest, or - for standard input.
    file: SourceFile,

    /// The user to call as.
    #[arg(long, value_name = "ID")]
    user: Option<String>,

    /// One of that user's attributes. It may be repeated.
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    attribute: Vec<(String, String)>,

    /// The value of every required input of this name that an example does not give. It may be repeated.
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    argument: Vec<(String, String)>,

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
        let needed = Vec::from_iter(schema::required(&live.capability.input_schema)).join(", ");
        let advice =
            format!("Give its required inputs in an example, or with --argument: {needed}.");
        let mut finding = Finding::of(Verdict::Untested, &advice);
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

    fn body(&self, arguments: Value) -> Value {
        let token = secret("FORGIUM_USER_TOKEN");
        json!({
            "arguments": arguments,
            "user_id": self.user,
            "attributes": Value::from_iter(self.attribute.iter().cloned()),
            "user_token": token.as_ref().map(ExposeSecret::expose_secret),
        })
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
        text += "    The live reply would fit after these changes:\n";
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

fn pair(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("write NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}
