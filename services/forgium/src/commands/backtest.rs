//! `forgium backtest`

use std::process::ExitCode;

use anyhow::Result;
use forgium_core::id::TopicId;
use forgium_routing::rehearsal::{
    Backtest as Report, BacktestSummary, ChangedTurn, DEFAULT_REPLAYS, MAX_REPLAYS,
};
use serde::Deserialize;
use serde_json::json;

use super::validate::read_manifest;
use crate::client::ClientSettings;
use crate::output::{Output, count, excerpt, short_table};
use crate::source_file::SourceFile;

/// A longer list is whole only with `--json`.
const MAX_LISTED: usize = 50;

/// Show what a draft manifest would re-route, by replaying users' messages in their conversations.
///
/// Each message goes through selection twice: with the live catalogue, and with the draft applied
/// over it. No endpoint is called and nothing is published. Needs an admin key. Exits with 1 if a
/// turn would break, if the model failed, or if the file has a fault.
#[derive(clap::Args)]
pub struct Backtest {
    /// The draft manifest, or - for standard input.
    file: SourceFile,

    /// How many of the newest messages to replay. Each costs two model calls.
    #[arg(
        long,
        default_value_t = DEFAULT_REPLAYS,
        value_parser = clap::value_parser!(u64).range(1..=MAX_REPLAYS)
    )]
    limit: u64,

    /// Replay only the messages of this topic of gaps.
    #[arg(long, value_name = "ID")]
    topic: Option<TopicId>,

    /// How many broken or inconclusive turns to put up with, since models vary from run to run.
    #[arg(long, default_value_t = 0, value_name = "TURNS")]
    max_broken: usize,

    /// Also fail if more turns than this would move to another capability.
    #[arg(long, value_name = "TURNS")]
    max_moved: Option<usize>,

    #[command(flatten)]
    api: ClientSettings,
}

impl Backtest {
    pub async fn run(self, output: Output) -> Result<ExitCode> {
        let Some(manifest) = read_manifest(&self.file, None, output)? else {
            return Ok(ExitCode::FAILURE);
        };
        let manifest = json!({"domain": manifest.domain, "capabilities": manifest.capabilities});
        let mut body = json!({"manifest": manifest, "limit": self.limit});
        if let Some(topic) = self.topic {
            body["topic_id"] = json!(topic);
        }
        let client = self.api.client()?;
        let mut data = client.follow("/v1/backtests", &body, "replaying").await?;
        let Report { summary, turns, .. } = Report::deserialize(&data)?;

        let passed = summary.broken + summary.inconclusive <= self.max_broken
            && self.max_moved.is_none_or(|most| summary.moved <= most);
        data["passed"] = passed.into();
        let verdict = match (summary.replayed, passed) {
            (0, _) => "No message is retained, so this shows nothing.",
            (_, true) => "Passed.",
            (_, false) => "Failed.",
        };
        let text = format!("{}{}\n{verdict}", listing(&turns), totals(&summary));
        output.report(data, text)?;
        Ok(ExitCode::from(u8::from(!passed)))
    }
}

fn listing(turns: &[ChangedTurn]) -> String {
    let row = |turn: &ChangedTurn| {
        let run = || turn.agent_run_id.map(|id| id.to_string());
        let message = turn.excerpt.as_ref().map(|it| excerpt(&it.message));
        [
            turn.change.to_string(),
            turn.live.to_string(),
            turn.draft.to_string(),
            message.or_else(run).unwrap_or_default(),
        ]
    };
    let headings = ["CHANGE", "LIVE", "DRAFT", "TURN"];
    short_table(headings, turns.iter().map(row), MAX_LISTED)
}

fn totals(summary: &BacktestSummary) -> String {
    format!(
        "Replayed {}: {} closed, {} moved, {} broken, {} inconclusive, {} unchanged ({} left).",
        count(summary.replayed, "message", "messages"),
        count(summary.closed, "gap", "gaps"),
        summary.moved,
        summary.broken,
        summary.inconclusive,
        summary.unchanged,
        count(summary.gaps_left, "gap", "gaps"),
    )
}
