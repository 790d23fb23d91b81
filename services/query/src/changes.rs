//! The account's permanent events as a timeline: newest first, and short enough to page through.

use axum::Json;
use axum::extract::State;
use forgium_api::{Limit, Query, Reader, Result};
use forgium_core::capability::Revision;
use forgium_core::event::Version;
use forgium_core::id::CapabilityId;
use forgium_core::time::Timestamp;
use forgium_log::Recorded;
use forgium_projections::capabilities;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::{IntoParams, ToSchema};

use crate::Queries;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ChangePage {
    /// The last `version` of the page before.
    before: Option<i64>,
    #[serde(default)]
    #[param(value_type = i64, minimum = 1, maximum = 200, default = 50)]
    limit: Limit<50, 200>,
}

#[derive(Serialize, ToSchema)]
pub struct ChangeList {
    events: Vec<AccountChange>,
    has_more: bool,
}

#[derive(Serialize, ToSchema)]
struct AccountChange {
    /// Its place among the account's permanent events, from 1.
    version: i64,
    r#type: String,
    at: Timestamp,
    actor: String,
    /// What the capability that it concerns was called then.
    capability_name: Option<String>,
    /// The event's data, without a capability's definition.
    #[schema(value_type = Object)]
    data: Map<String, Value>,
}

/// List the permanent events, newest first.
#[utoipa::path(
    get, path = "/v1/audit/changes", operation_id = "list_changes",
    params(ChangePage), responses((status = 200, body = ChangeList)),
)]
pub async fn list(
    State(queries): State<Queries>,
    Reader(grant): Reader,
    Query(wanted): Query<ChangePage>,
) -> Result<Json<ChangeList>> {
    let (account_id, before) = (grant.account_id, Version(wanted.before.unwrap_or(i64::MAX)));
    let page = forgium_log::permanent_before(queries.db.pool(), account_id, before, wanted.limit.0)
        .await?;
    let events = page.into_iter().map(AccountChange::of);
    let mut events = events.collect::<forgium_log::Result<Vec<_>>>()?;

    // The view is awaited after the log is read, so that it holds every revision on the page.
    let revisions = Vec::from_iter(events.iter().map(AccountChange::revision));
    let names = capabilities::names(queries.catalog(grant).await?, account_id, &revisions).await?;
    for (event, name) in events.iter_mut().zip(names) {
        event.capability_name = name;
    }
    let has_more = events.last().is_some_and(|oldest| oldest.version > 1);
    Ok(Json(ChangeList { events, has_more }))
}

impl AccountChange {
    fn of(recorded: Recorded) -> forgium_log::Result<Self> {
        let (position, envelope) = (recorded.position, recorded.envelope);
        let undecodable = |cause: serde_json::Error| forgium_log::Error::Undecodable {
            position,
            cause: cause.into(),
        };
        let mut data: Map<_, _> = serde_json::from_str(&envelope.data).map_err(undecodable)?;
        data.shift_remove("capability");
        Ok(Self {
            version: recorded.version.0,
            r#type: envelope.type_name,
            at: envelope.at,
            actor: envelope.actor,
            capability_name: None,
            data,
        })
    }

    fn revision(&self) -> Option<(CapabilityId, Revision)> {
        let id = CapabilityId::deserialize(self.data.get("capability_id")?).ok()?;
        Some((id, Revision::deserialize(self.data.get("revision")?).ok()?))
    }
}
