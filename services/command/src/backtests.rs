//! Replaying stored messages, each in its conversation, against the live catalogue and a draft.
//!
//! A backtest takes minutes, so a message is read just before it is replayed and again when the
//! report is written: erasure, retention, the privacy mode and the key's revocation all hold at the
//! moment of the reply.

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use forgium_api::{Admin, BodyMemory, Code, Problem, RawDocument, Result};
use forgium_core::account::DiagnosticMode;
use forgium_core::capability::Destinations;
use forgium_core::document;
use forgium_core::id::TopicId;
use forgium_core::manifest::{MAX_MANIFEST_BYTES, Manifest};
use forgium_core::redaction::Excerpt;
use forgium_log::Grant;
use forgium_routing::CatalogIndex;
use forgium_routing::rehearsal::{
    Backtest, BacktestSummary, ChangedTurn, DEFAULT_REPLAYS, DraftEffect, MAX_REPLAYS, Route,
    catalog_with,
};
use forgium_store::{PastTurn, Snapshot, fresh_id};
use serde_json::Value;
use utoipa::ToSchema;
use utoipa::openapi::Ref;

use crate::long_reply::{self, Tally};
use crate::{Commands, still_administers};

/// The limit allows for a manifest and the fields around it.
type DraftBody = RawDocument<{ MAX_MANIFEST_BYTES + 1024 }>;

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct Draft {
    #[schema(schema_with = manifest_schema)]
    manifest: Manifest,
    /// How many of the newest messages to replay.
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 5000, default = 500)]
    limit: u64,
    /// Replays only the messages of this topic of gaps.
    topic_id: Option<TopicId>,
}

impl Draft {
    fn read(document: &Value, destinations: &Destinations) -> Result<Self> {
        let (limit, topic_id) = document::read(document, |root| {
            let fields = root.closed_object(&["manifest", "limit", "topic_id"])?;
            fields.required("manifest");
            let topic_id = fields.optional("topic_id").and_then(|node| node.parsed());
            let limit = match fields.optional("limit") {
                Some(limit) => limit.integer(1..=MAX_REPLAYS)?,
                None => DEFAULT_REPLAYS,
            };
            Some((limit, topic_id))
        })?;
        let manifest =
            Manifest::read(&document["manifest"], destinations).map_err(|mut invalid| {
                for fault in &mut invalid.faults {
                    fault.pointer.insert_str(0, "/manifest");
                }
                Problem::invalid(Code::ManifestInvalid, invalid)
            })?;
        Ok(Self {
            manifest,
            limit,
            topic_id,
        })
    }
}

fn manifest_schema() -> Ref {
    Ref::from_schema_name("Manifest")
}

/// Show what a draft manifest would re-route.
///
/// No endpoint is called, and nothing is published. It is forbidden in `disabled` mode.
///
/// With `Accept: text/event-stream`, the reply is `progress` events (`{"done", "total"}`), and last
/// `done` (the report) or `error` (a `Problem`).
#[utoipa::path(
    post, path = "/v1/backtests", operation_id = "backtest",
    request_body = Draft,
    responses((status = 200, content((Backtest = "application/json"), (String = "text/event-stream")))),
    extensions(("x-codes" = json!([Code::ManifestInvalid, Code::NotFound]))),
)]
pub async fn backtest(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    headers: HeaderMap,
    body: DraftBody,
) -> Result<Response> {
    let live = commands.store.accounts().current(grant.account_id).await?;
    message_mode(&live, grant)?;
    let (runtime, snapshot) = (commands.runtime.clone(), Arc::clone(&live));
    let prepare = move |document| {
        let Draft {
            manifest,
            limit,
            topic_id,
        } = Draft::read(&document, runtime.endpoints.destinations())?;
        let now = forgium_log::now();
        let draft = CatalogIndex::new(catalog_with(&snapshot.account, &manifest, fresh_id, now)?);
        Ok((Arc::new(draft), limit, topic_id))
    };
    let ((draft, limit, topic_id), memory) = body.read_in_turn(prepare).await?;
    let turns = match topic_id {
        Some(id) => {
            let mut turns = commands.runtime.topics.turns_of(live.id, id).await?;
            turns.first().ok_or_else(|| Problem::not_found("topic"))?;
            turns.truncate(limit as usize);
            turns
        }
        None => commands.store.past_turns().list(live.id, limit).await?,
    };
    let replay = Replay {
        turns,
        commands,
        grant,
        live,
        draft,
        _memory: memory,
    };
    let total = replay.turns.len();
    Ok(long_reply::respond(&headers, total, |it| replay.run(it)))
}

fn message_mode(snapshot: &Snapshot, grant: Grant) -> Result<DiagnosticMode> {
    still_administers(&snapshot.account, grant)?;
    match snapshot.account.settings.diagnostic_message_mode {
        DiagnosticMode::Disabled => Err(Problem::new(
            Code::Forbidden,
            "A backtest reads users' messages, and this account's diagnostic_message_mode is disabled.",
        )),
        mode => Ok(mode),
    }
}

struct Replay {
    commands: Commands,
    grant: Grant,
    live: Arc<Snapshot>,
    draft: Arc<CatalogIndex>,
    turns: Vec<PastTurn>,
    _memory: BodyMemory,
}

impl Replay {
    async fn run(self, tally: Tally) -> Result<Backtest> {
        let replay = |at: usize| self.compare(&self.turns[at]);
        let compared = tally.each(self.turns.len(), replay).await;

        let store = &self.commands.store;
        let mut report = Backtest {
            message_mode: self.current_mode().await?,
            model: self.commands.runtime.rehearsals.model_name().to_owned(),
            summary: BacktestSummary::default(),
            turns: Vec::new(),
        };
        for (turn, routes) in self.turns.iter().zip(compared) {
            let Some((live, draft)) = routes? else {
                continue;
            };
            let change = DraftEffect::between(&live, &draft);
            report.summary.add(change, draft.outcome);
            if change == DraftEffect::Unchanged {
                continue;
            }
            let message = match report.message_mode {
                DiagnosticMode::Text => store.past_turns().message(turn).await?,
                _ => None,
            };
            report.turns.push(ChangedTurn {
                change,
                live,
                draft,
                agent_run_id: turn.run_id,
                created_at: turn.at,
                excerpt: message.as_deref().map(Excerpt::of),
            });
        }
        report.turns.sort_by_key(|turn| turn.change);
        Ok(report)
    }

    async fn current_mode(&self) -> Result<DiagnosticMode> {
        let now = self.commands.store.accounts().current(self.live.id).await?;
        message_mode(&now, self.grant)
    }

    /// The live route and the draft's, unless the message has gone.
    async fn compare(&self, turn: &PastTurn) -> Result<Option<(Route, Route)>> {
        self.current_mode().await?;
        let rehearsals = &self.commands.runtime.rehearsals;
        let live = rehearsals
            .replay(&self.live, &self.live.index, turn)
            .await?;
        let draft = rehearsals.replay(&self.live, &self.draft, turn).await?;
        Ok(live.map(Route::from).zip(draft.map(Route::from)))
    }
}
