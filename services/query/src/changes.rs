//! The account's permanent events as a timeline: newest first, and short enough to page through.

use std::collections::HashMap;

use axum::Json;
use axum::extract::State;
use forgium_api::{Limit, Query, Reader, Result};
use forgium_core::account::Settings;
use forgium_core::capability::Revision;
use forgium_core::event::{StoredSettings, Version};
use forgium_core::id::{AccountId, CapabilityId, EventId};
use forgium_core::time::Timestamp;
use forgium_log::{Pool, Recorded};
use forgium_projections::capabilities;
use forgium_projections::settings::{DiagnosticSettingsView, SettingsView};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use utoipa::{IntoParams, ToSchema};

use crate::Queries;

const KEY_CREATED: &str = "forgium.key.created";
const WITH_SETTINGS: [&str; 2] = ["forgium.account.created", "forgium.settings.changed"];
/// An account's older keys go without their labels.
const MAX_LABELLED_KEYS: i64 = 2_000;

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
    id: EventId,
    r#type: String,
    at: Timestamp,
    actor: String,
    /// The label of the key that made the change.
    actor_label: Option<String>,
    /// The label of the key that it concerns.
    key_label: Option<String>,
    /// What the capability that it concerns was called then.
    capability_name: Option<String>,
    capability_url: Option<String>,
    /// The fields of the capability, or the settings, that it changed.
    changed: Vec<String>,
    /// Every setting as it was, if the change concerns them.
    settings_before: Option<AllSettings>,
    settings_after: Option<AllSettings>,
    /// The event's data, without a capability's definition.
    #[schema(value_type = Object)]
    data: Map<String, Value>,
}

#[derive(Serialize, ToSchema)]
struct AllSettings {
    #[serde(flatten)]
    general: SettingsView,
    #[serde(flatten)]
    diagnostic: DiagnosticSettingsView,
}

impl From<Settings> for AllSettings {
    fn from(settings: Settings) -> Self {
        Self {
            general: settings.clone().into(),
            diagnostic: settings.into(),
        }
    }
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
    let db = queries.catalog(grant).await?;
    let outlines = capabilities::outlines(db, account_id, &revisions).await?;
    for (event, outline) in events.iter_mut().zip(outlines) {
        event.capability_name = outline.name;
        event.capability_url = outline.url;
        event.changed = outline.changed;
    }
    label_keys(db, account_id, before, &mut events).await?;
    compare_settings(db, account_id, &mut events).await?;
    let has_more = events.last().is_some_and(|oldest| oldest.version > 1);
    Ok(Json(ChangeList { events, has_more }))
}

/// A revoked key's label is left only in the event that created it.
async fn label_keys(
    db: &Pool,
    account_id: AccountId,
    before: Version,
    events: &mut [AccountChange],
) -> forgium_log::Result<()> {
    let types = [KEY_CREATED];
    let created =
        forgium_log::permanent_of_types(db, account_id, &types, before, MAX_LABELLED_KEYS);
    let mut labels = HashMap::new();
    for recorded in created.await? {
        let key = AccountChange::of(recorded)?;
        labels.extend(key.text("key_id").zip(key.text("label")));
    }
    for event in events {
        event.actor_label = labels.get(&event.actor).cloned();
        event.key_label = event.text("key_id").and_then(|id| labels.get(&id).cloned());
    }
    Ok(())
}

async fn compare_settings(
    db: &Pool,
    account_id: AccountId,
    newest_first: &mut [AccountChange],
) -> forgium_log::Result<()> {
    let Some(oldest) = newest_first.iter().rfind(|it| it.settings().is_some()) else {
        return Ok(());
    };
    let before = Version(oldest.version);
    let mut earlier =
        forgium_log::permanent_of_types(db, account_id, &WITH_SETTINGS, before, 1).await?;
    let earlier = earlier.pop().map(AccountChange::of).transpose()?;
    let mut current = earlier.and_then(|it| it.settings());
    for event in newest_first.iter_mut().rev() {
        if let Some(settings) = event.settings() {
            event.settings_before = current.replace(settings.clone()).map(AllSettings::from);
            event.settings_after = Some(settings.into());
            event.changed =
                differences(&json!(event.settings_before), &json!(event.settings_after));
        }
    }
    Ok(())
}

fn differences(before: &Value, after: &Value) -> Vec<String> {
    let members = before.as_object().into_iter().flatten();
    let changed = members.filter(|&(name, value)| after[name] != *value);
    changed.map(|(name, _)| name.clone()).collect()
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
            id: envelope.id,
            r#type: envelope.type_name,
            at: envelope.at,
            actor: envelope.actor,
            actor_label: None,
            key_label: None,
            capability_name: None,
            capability_url: None,
            changed: Vec::new(),
            settings_before: None,
            settings_after: None,
            data,
        })
    }

    fn text(&self, name: &str) -> Option<String> {
        self.data.get(name)?.as_str().map(str::to_owned)
    }

    fn settings(&self) -> Option<Settings> {
        let stored = StoredSettings::deserialize(self.data.get("settings")?);
        stored.ok().map(Settings::from)
    }

    fn revision(&self) -> Option<(CapabilityId, Revision)> {
        let id = CapabilityId::deserialize(self.data.get("capability_id")?).ok()?;
        Some((id, Revision::deserialize(self.data.get("revision")?).ok()?))
    }
}
