//! `forgium eval`

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use forgium_core::document;
use forgium_routing::rehearsal::{Case, Evaluation, MAX_SUITE_BYTES, Ratio, Routing, Summary};
use serde_json::{Value, json};

use crate::client::ClientSettings;
use crate::output::{Output, count, excerpt, short_table, table};
use crate::source_file::SourceFile;

/// A longer list of failed cases or bad lines is cut. `--json` has every case.
const MAX_LISTED: usize = 20;

/// Score a suite of messages against the account's capabilities and the configured model.
///
/// Only selection runs: no endpoint is called and nothing is recorded. Needs an admin key. Exits
/// with 1 if a threshold is missed, or the suite has a bad line.
#[derive(clap::Args)]
#[command(after_help = r#"A suite has one case on each line:
  {"message": "email of Ana?", "expect": {"outcome": "call", "capability": "lookup_person", "arguments": {"name": ["Ana"]}}}
  {"message": "I need an email", "expect": {"outcome": "clarify", "capability": "lookup_person"}}
  {"message": "book a flight", "expect": {"outcome": "gap"}}"#)]
pub struct Eval {
    /// The suite as JSON Lines, or - for standard input.
    suite: SourceFile,

    /// Leave out the cases whose "catalog" is another one.
    #[arg(long, value_name = "ID")]
    catalog: Option<String>,

    /// Fail if fewer cases than this go as expected.
    #[arg(long, default_value = "100", value_name = "PERCENT", value_parser = percent)]
    min_passed: f64,

    /// Fail if more cases than this lead to a wrong call.
    #[arg(long, default_value = "100", value_name = "PERCENT", value_parser = percent)]
    max_wrong_calls: f64,

    #[command(flatten)]
    api: ClientSettings,
}

struct Line {
    number: usize,
    case: Case,
}

impl Eval {
    pub async fn run(self, output: Output) -> Result<ExitCode> {
        let lines = self.read_suite()?;
        let body = json!({"cases": Vec::from_iter(lines.iter().map(|line| &line.case))});
        let client = self.api.client()?;
        let report = client.follow("/v1/evaluations", &body, "scoring").await?;
        let evaluation: Evaluation = serde_json::from_value(report)?;

        let missed = self.missed_thresholds(&evaluation.summary);
        let verdict = match missed.is_empty() {
            true => "Passed.".to_owned(),
            false => format!("Failed: {}.", missed.join(", and ")),
        };
        let (model, failures) = (&evaluation.model, failures(&lines, &evaluation));
        let measures = measures(&evaluation.summary);
        let text = format!("{failures}Model: {model}\n\n{measures}\n\n{verdict}");
        output.report(to_json(&lines, &evaluation, missed.is_empty()), text)?;
        Ok(ExitCode::from(u8::from(!missed.is_empty())))
    }

    fn read_suite(&self) -> Result<Vec<Line>> {
        let suite = &self.suite;
        let text = String::from_utf8(suite.read(MAX_SUITE_BYTES)?)
            .with_context(|| format!("{suite} is not UTF-8 text"))?;
        let (mut lines, mut faults) = (Vec::new(), Vec::new());
        let numbered = (1..).zip(text.trim_start_matches('\u{feff}').lines());
        for (number, line) in numbered.filter(|(_, line)| !line.trim().is_empty()) {
            match read_case(line) {
                Ok(case) => lines.push(Line { number, case }),
                Err(fault) => faults.push(format!("\n{suite}:{number}: {fault}")),
            }
        }
        if !faults.is_empty() {
            let total = count(faults.len(), "bad line", "bad lines");
            faults.truncate(MAX_LISTED);
            bail!("the suite has {total}{}", faults.concat());
        }
        ensure!(!lines.is_empty(), "{suite} has no cases");
        if let Some(wanted) = &self.catalog {
            let is_named = |line: &Line| line.case.catalog.as_ref() == Some(wanted);
            ensure!(
                lines.iter().any(is_named),
                "{suite} has no case of the catalog \"{wanted}\""
            );
            lines.retain(|line| line.case.catalog.is_none() || is_named(line));
        }
        Ok(lines)
    }

    fn missed_thresholds(&self, summary: &Summary) -> Vec<String> {
        let (least, most) = (self.min_passed, self.max_wrong_calls);
        let mut missed = Vec::new();
        if summary.passed.percent() < Some(least) {
            missed.push(format!("under {least}% of cases passed (--min-passed)"));
        }
        if summary.wrong_calls.percent() > Some(most) {
            missed.push(format!(
                "over {most}% made a wrong call (--max-wrong-calls)"
            ));
        }
        missed
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number
        .filter(|number| (0.0..=100.0).contains(number))
        .ok_or("must be a number from 0 to 100")
}

fn read_case(line: &str) -> Result<Case, String> {
    let document = document::parse(line.as_bytes());
    let document = document.map_err(|error| error.to_string().replace("at line 1 ", "at "))?;
    document::read(&document, Case::read).map_err(|invalid| {
        let faults = invalid.faults.iter().map(ToString::to_string);
        faults.collect::<Vec<_>>().join("; ")
    })
}

fn to_json(lines: &[Line], evaluation: &Evaluation, passed: bool) -> Value {
    let cases = lines.iter().zip(&evaluation.cases).map(|(line, scored)| {
        json!({
            "line": line.number,
            "message": line.case.message,
            "passed": scored.passed,
            "expect": line.case.expect,
            "actual": scored.actual,
        })
    });
    json!({
        "passed": passed,
        "model": evaluation.model,
        "summary": evaluation.summary,
        "cases": Value::from_iter(cases),
    })
}

fn measures(summary: &Summary) -> String {
    let row = |(name, ratio): (&str, Ratio)| {
        let share = ratio.percent().map_or("-".into(), |it| format!("{it:.1}%"));
        let cases = format!("{} of {}", ratio.count, ratio.of);
        [name.to_owned(), share, cases]
    };
    let ratios = [
        ("Passed", summary.passed),
        ("Wrong calls", summary.wrong_calls),
        ("Exact calls", summary.exact_calls),
        ("Right capability reached", summary.capability_reached),
        ("Gaps reported", summary.gaps_reported),
        ("Candidate recall", summary.candidate_recall),
        ("Model failures", summary.model_failures),
    ];
    table(["MEASURE", "SHARE", "CASES"], ratios.map(row))
}

fn failures(lines: &[Line], evaluation: &Evaluation) -> String {
    let scored = lines.iter().zip(&evaluation.cases);
    let failed = scored.filter(|(_, scored)| !scored.passed);
    let rows = failed.map(|(line, scored)| {
        let Case {
            message, expect, ..
        } = &line.case;
        let capability = expect.capability.as_deref().unwrap_or_default();
        let expected = format!("{} {capability}", expect.outcome);
        let actual = describe(&scored.actual);
        [line.number.to_string(), excerpt(message), expected, actual]
    });
    short_table(["LINE", "MESSAGE", "EXPECTED", "ACTUAL"], rows, MAX_LISTED)
}

fn describe(actual: &Routing) -> String {
    let arguments = actual.arguments.as_ref().map(|it| excerpt(&it.to_string()));
    let reason = actual.reason_code.as_ref().map(|code| format!("({code})"));
    let outcome = Some(actual.outcome.to_string());
    let parts = [outcome, actual.capability.clone(), arguments, reason];
    Vec::from_iter(parts.into_iter().flatten()).join(" ")
}
