//! Every revision of every capability, with the time during which it was the current one.

use chrono::{DateTime, Utc};
use forgium_core::capability::{Capability, Definition, Lifecycle, Revision};
use forgium_core::event::Event;
use forgium_core::id::{AccountId, CapabilityId};
use forgium_core::manifest::capability_schema;
use forgium_core::time::Timestamp;
use forgium_log::Connection;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use sqlx::postgres::PgRow;
use sqlx::{FromRow, PgExecutor, Row};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Fact, Page, Table, undecodable};

const DELETED: &str = "deleted";

pub(crate) const TABLE: Table = Table {
    name: "capability_revisions",
    definition: "
        CREATE TABLE capability_revisions (
            account_id    uuid,
            capability_id uuid,
            revision      integer,
            lifecycle     text NOT NULL,
            domain        text NOT NULL,
            name          text NOT NULL,
            definition    text NOT NULL,
            event_type    text NOT NULL,
            actor         text NOT NULL,
            created_at    timestamptz NOT NULL,
            valid_from    timestamptz NOT NULL,
            valid_until   timestamptz NOT NULL DEFAULT 'infinity',
            PRIMARY KEY (account_id, capability_id, revision)
        );
        CREATE INDEX capability_revisions_in_force ON capability_revisions (account_id, valid_until)",
};

pub(crate) async fn fold(transaction: &mut Connection, fact: &Fact<'_>) -> sqlx::Result<()> {
    // What an event does not say is carried over from the revision before.
    let (id, revision, lifecycle, defined) = match &fact.event {
        Event::CapabilityPublished(e) => (
            e.capability_id,
            e.revision,
            Some("active"),
            Some((&e.domain, &e.capability)),
        ),
        Event::CapabilityRevised(e) => (
            e.capability_id,
            e.revision,
            None,
            Some((&e.domain, &e.capability)),
        ),
        Event::CapabilityDisabled(e) => (e.capability_id, e.revision, Some("disabled"), None),
        Event::CapabilityEnabled(e) => (e.capability_id, e.revision, Some("active"), None),
        Event::CapabilityDeleted(e) => (e.capability_id, e.revision, Some(DELETED), None),
        _ => return Ok(()),
    };
    let (domain, stored) = defined.unzip();
    let definition = stored
        .map(Definition::from_stored)
        .transpose()
        .map_err(undecodable)?;
    let sql = "
        WITH previous AS (
            UPDATE capability_revisions SET valid_until = $10
            WHERE account_id = $1 AND capability_id = $2 AND revision = $3 - 1
            RETURNING *
        )
        INSERT INTO capability_revisions
        SELECT $1, $2, $3, coalesce($4, lifecycle), coalesce($5, domain), coalesce($6, name),
               coalesce($7, definition), $8, $9, coalesce(created_at, $10), $10
        FROM (SELECT) AS always LEFT JOIN previous ON true";
    sqlx::query(sql)
        .bind(Uuid::from(fact.envelope.account_id))
        .bind(Uuid::from(id))
        .bind(revision.0)
        .bind(lifecycle)
        .bind(domain)
        .bind(definition.as_ref().map(|definition| &definition.name))
        .bind(definition.as_ref().map(Definition::source))
        .bind(&fact.envelope.type_name)
        .bind(&fact.envelope.actor)
        .bind(fact.envelope.at.utc())
        .execute(transaction)
        .await?;
    Ok(())
}

/// A capability at one revision, as the API shows it.
#[derive(Debug, Serialize, ToSchema)]
pub struct CapabilityView {
    pub id: CapabilityId,
    pub revision: Revision,
    pub lifecycle_status: Lifecycle,
    pub domain: String,
    pub name: String,
    #[schema(schema_with = capability_schema)]
    pub capability: Box<RawValue>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl From<&Capability> for CapabilityView {
    fn from(capability: &Capability) -> Self {
        let source = RawValue::from_string(capability.definition.source().to_owned());
        Self {
            id: capability.id,
            revision: capability.revision,
            lifecycle_status: capability.lifecycle,
            domain: capability.domain.clone(),
            name: capability.name().to_owned(),
            capability: source.expect("a definition's source is JSON"),
            created_at: capability.created_at,
            updated_at: capability.updated_at,
        }
    }
}

impl FromRow<'_, PgRow> for CapabilityView {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(Self {
            id: row.try_get::<Uuid, _>("capability_id")?.into(),
            revision: Revision(row.try_get("revision")?),
            lifecycle_status: row
                .try_get::<&str, _>("lifecycle")?
                .parse()
                .map_err(undecodable)?,
            domain: row.try_get("domain")?,
            name: row.try_get("name")?,
            capability: RawValue::from_string(row.try_get("definition")?).map_err(undecodable)?,
            created_at: row.try_get::<DateTime<Utc>, _>("created_at")?.into(),
            updated_at: row.try_get::<DateTime<Utc>, _>("valid_from")?.into(),
        })
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct CapabilityList {
    pub capabilities: Vec<CapabilityView>,
}

/// The catalogue now, or as it was at a moment, in order of creation.
pub async fn list(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
    as_of: Option<Timestamp>,
) -> sqlx::Result<CapabilityList> {
    let sql = "
        SELECT * FROM capability_revisions
        WHERE account_id = $1 AND lifecycle <> 'deleted' AND valid_from <= $2 AND valid_until > $2
        ORDER BY capability_id";
    let moment = as_of.map_or(DateTime::<Utc>::MAX_UTC, Timestamp::utc);
    let query = sqlx::query_as(sql)
        .bind(Uuid::from(account_id))
        .bind(moment);
    Ok(CapabilityList {
        capabilities: query.fetch_all(db).await?,
    })
}

/// One revision, or else the current one. A deleted capability keeps its past revisions.
pub async fn find(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
    id: CapabilityId,
    revision: Option<Revision>,
) -> sqlx::Result<Option<CapabilityView>> {
    let sql = "
        SELECT * FROM capability_revisions
        WHERE account_id = $1 AND capability_id = $2 AND lifecycle <> 'deleted'
          AND revision = coalesce($3, (
              SELECT max(revision) FROM capability_revisions WHERE account_id = $1 AND capability_id = $2))";
    let query = sqlx::query_as(sql)
        .bind(Uuid::from(account_id))
        .bind(Uuid::from(id));
    query
        .bind(revision.map(|revision| revision.0))
        .fetch_optional(db)
        .await
}

/// What a timeline says about one revision.
#[derive(Default, FromRow)]
pub struct Outline {
    pub name: Option<String>,
    pub url: Option<String>,
    /// The fields that differ from the revision before, with `domain` among them.
    pub changed: Vec<String>,
}

/// The outline of each revision, even one that deleted its capability, in the order given.
pub async fn outlines(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
    revisions: &[Option<(CapabilityId, Revision)>],
) -> sqlx::Result<Vec<Outline>> {
    let sql = "
        SELECT this.name, this.definition::json ->> 'url' AS url, ARRAY(
                   SELECT 'domain' WHERE this.domain <> last.domain
                   UNION ALL
                   SELECT key
                   FROM json_each(this.definition::json) AS after
                        FULL JOIN json_each(last.definition::json) AS before USING (key)
                   WHERE this.definition <> last.definition
                     AND after.value::text IS DISTINCT FROM before.value::text
               ) AS changed
        FROM unnest($2::uuid[], $3::integer[]) WITH ORDINALITY AS wanted (id, revision, place)
        LEFT JOIN capability_revisions AS this
            ON (this.account_id, this.capability_id, this.revision) = ($1, wanted.id, wanted.revision)
        LEFT JOIN capability_revisions AS last
            ON (last.account_id, last.capability_id, last.revision) = ($1, wanted.id, wanted.revision - 1)
        ORDER BY place";
    let (ids, numbers): (Vec<_>, Vec<_>) = revisions
        .iter()
        .map(|each| {
            each.map(|(id, revision)| (Uuid::from(id), revision.0))
                .unzip()
        })
        .unzip();
    let query = sqlx::query_as(sql).bind(Uuid::from(account_id));
    query.bind(ids).bind(numbers).fetch_all(db).await
}

#[derive(Debug, Serialize, ToSchema)]
pub struct HistoryEntry {
    pub r#type: String,
    pub revision: Revision,
    pub at: Timestamp,
    pub actor: String,
    /// A JSON Patch over the view's `lifecycle_status`, `domain` and `capability`.
    #[schema(value_type = Vec<Object>)]
    pub changes: Box<RawValue>,
}

/// About how large [`list`] would be.
pub async fn list_bytes(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
    as_of: Option<Timestamp>,
) -> sqlx::Result<usize> {
    let sql = "
        SELECT coalesce(sum(octet_length(definition)), 0) FROM capability_revisions
        WHERE account_id = $1 AND lifecycle <> 'deleted' AND valid_from <= $2 AND valid_until > $2";
    let moment = as_of.map_or(DateTime::<Utc>::MAX_UTC, Timestamp::utc);
    let query = sqlx::query_scalar(sql)
        .bind(Uuid::from(account_id))
        .bind(moment);
    let bytes: i64 = query.fetch_one(db).await?;
    Ok(bytes.try_into().unwrap_or(usize::MAX))
}

/// About how much [`history`] would read.
pub async fn history_bytes(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
    id: CapabilityId,
    after: Revision,
    limit: i64,
) -> sqlx::Result<usize> {
    let sql = "
        SELECT coalesce(sum(octet_length(definition)), 0) FROM capability_revisions
        WHERE account_id = $1 AND capability_id = $2 AND revision BETWEEN $3 AND $3 + $4";
    let query = sqlx::query_scalar(sql)
        .bind(Uuid::from(account_id))
        .bind(Uuid::from(id));
    let bytes: i64 = query.bind(after.0).bind(limit).fetch_one(db).await?;
    Ok(bytes.try_into().unwrap_or(usize::MAX))
}

#[derive(FromRow)]
struct HistoryRow {
    revision: i32,
    lifecycle: String,
    domain: String,
    definition: String,
    event_type: String,
    actor: String,
    valid_from: DateTime<Utc>,
}

/// The changes after revision `after`, oldest first. `None` if the capability never existed.
pub async fn history(
    db: impl PgExecutor<'_>,
    account_id: AccountId,
    id: CapabilityId,
    after: Revision,
    limit: i64,
) -> sqlx::Result<Option<Page<HistoryEntry>>> {
    // It starts at `after` itself, to have something to compare the first change with.
    let sql = "
        SELECT * FROM capability_revisions
        WHERE account_id = $1 AND capability_id = $2 AND revision >= least($3, (
            SELECT max(revision) FROM capability_revisions WHERE account_id = $1 AND capability_id = $2))
        ORDER BY revision LIMIT $4 + 2";
    let query = sqlx::query_as(sql)
        .bind(Uuid::from(account_id))
        .bind(Uuid::from(id));
    let rows: Vec<HistoryRow> = query.bind(after.0).bind(limit).fetch_all(db).await?;
    if rows.is_empty() {
        return Ok(None);
    }
    let mut before = json!({});
    let mut entries = Vec::new();
    for row in rows {
        let state = row.state()?;
        if row.revision > after.0 {
            // It is kept as text, because a page of parsed patches can be hundreds of megabytes.
            let changes = to_raw_value(&json_patch::diff(&before, &state));
            entries.push(HistoryEntry {
                r#type: row.event_type,
                revision: Revision(row.revision),
                at: row.valid_from.into(),
                actor: row.actor,
                changes: changes.map_err(undecodable)?,
            });
        }
        before = state;
    }
    Ok(Some(Page::of(entries, limit)))
}

impl HistoryRow {
    fn state(&self) -> sqlx::Result<Value> {
        if self.lifecycle == DELETED {
            return Ok(json!({}));
        }
        let capability: Value = serde_json::from_str(&self.definition).map_err(undecodable)?;
        Ok(
            json!({"lifecycle_status": self.lifecycle, "domain": self.domain, "capability": capability}),
        )
    }
}
