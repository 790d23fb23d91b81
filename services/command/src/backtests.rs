//! Replaying the messages that opened conversations, against the live catalogue and a draft.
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
use forgium_core::manifest::{MAX_MANIFEST_BYTES, Manifest};
use forgium_core::redaction::Excerpt;
use forgium_log::Grant;
use forgium_routing::CatalogIndex;
use forgium_routing::rehearsal::{
    Backtest, BacktestSummary, ChangedTurn, DEFAULT_REPLAYS, DraftEffect, MAX_REPLAYS, Route,
    catalog_with,
};
use forgium_store::{Opening, Snapshot, fresh_id};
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
    /// How many of the newest opening messages to replay.
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 5000, default = 500)]
    limit: u64,
}

impl Draft {
    fn read(document: &Value, destinations: &Destinations) -> Result<Self> {
        let limit = document::read(document, |root| {
            let fields = root.closed_object(&["manifest", "limit"])?;
            fields.required("manifest");
            match fields.optional("limit") {
                Some(limit) => limit.integer(1..=MAX_REPLAYS),
                None => Some(DEFAULT_REPLAYS),
            }
        })?;
        let manifest =
            Manifest::read(&document["manifest"], destinations).map_err(|mut invalid| {
                for fault in &mut invalid.faults {
                    fault.pointer.insert_str(0, "/manifest");
                }
                Problem::invalid(Code::ManifestInvalid, invalid)
            })?;
        Ok(Self { manifest, limit })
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
    extensions(("x-codes" = json!([Code::ManifestInvalid]))),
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
        let Draft { manifest, limit } = Draft::read(&document, runtime.endpoints.destinations())?;
        let now = forgium_log::now();
        let draft = CatalogIndex::new(catalog_with(&snapshot.account, &manifest, fresh_id, now)?);
        Ok((draft, limit))
    };
    let ((draft, limit), memory) = body.read_in_turn(prepare).await?;
    let replay = Replay {
        openings: commands.store.openings().list(live.id, limit).await?,
        commands,
        grant,
        live,
        draft,
        _memory: memory,
    };
    let total = replay.openings.len();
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
    draft: CatalogIndex,
    openings: Vec<Opening>,
    _memory: BodyMemory,
}

impl Replay {
    async fn run(self, tally: Tally) -> Result<Backtest> {
        let replay = |at: usize| self.compare(&self.openings[at]);
        let compared = tally.each(self.openings.len(), replay).await;

        let store = &self.commands.store;
        let mut report = Backtest {
            message_mode: self.current_mode().await?,
            model: self.commands.runtime.rehearsals.model_name().to_owned(),
            summary: BacktestSummary::default(),
            turns: Vec::new(),
        };
        for (opening, routes) in self.openings.iter().zip(compared) {
            let Some((live, draft)) = routes? else {
                continue;
            };
            let change = DraftEffect::between(&live, &draft);
            report.summary.add(change, draft.outcome);
            if change == DraftEffect::Unchanged {
                continue;
            }
            let message = match report.message_mode {
                DiagnosticMode::Text => store.openings().message(opening).await?,
                _ => None,
            };
            report.turns.push(ChangedTurn {
                change,
                live,
                draft,
                agent_run_id: opening.run_id,
                created_at: opening.at,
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
    async fn compare(&self, opening: &Opening) -> Result<Option<(Route, Route)>> {
        self.current_mode().await?;
        let Some(message) = self.commands.store.openings().message(opening).await? else {
            return Ok(None);
        };
        let rehearse = |catalog| {
            self.commands
                .runtime
                .rehearsals
                .rehearse(&self.live, catalog, &message)
        };
        let live = rehearse(&self.live.index).await;
        let draft = rehearse(&self.draft).await;
        Ok(Some((live.into(), draft.into())))
    }
}
