//! Each account's name and settings.

use std::collections::BTreeSet;

use forgium_core::account::{DiagnosticMode, Limits, MaxCalls, Settings, Wording};
use forgium_core::event::{Event, StoredSettings};
use forgium_core::id::AccountId;
use forgium_log::Connection;
use forgium_text::Language;
use serde::Serialize;
use sqlx::PgExecutor;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{Fact, Table, undecodable};

pub(crate) const TABLE: Table = Table {
    name: "account_settings",
    definition: "
        CREATE TABLE account_settings (
            account_id uuid PRIMARY KEY,
            name       text NOT NULL,
            settings   text NOT NULL
        )",
};

pub(crate) async fn fold(transaction: &mut Connection, fact: &Fact<'_>) -> sqlx::Result<()> {
    let name = match &fact.event {
        Event::AccountCreated(created) => created.name.as_str(),
        Event::SettingsChanged(_) => "",
        _ => return Ok(()),
    };
    // The settings are copied as they are stored, so those that a newer version added are kept.
    let sql = "INSERT INTO account_settings VALUES ($1, $2, $3::json -> 'settings')
               ON CONFLICT (account_id) DO UPDATE SET settings = excluded.settings";
    sqlx::query(sql)
        .bind(Uuid::from(fact.envelope.account_id))
        .bind(name)
        .bind(&fact.envelope.data)
        .execute(transaction)
        .await?;
    Ok(())
}

pub struct AccountView {
    pub name: String,
    pub settings: Settings,
}

pub async fn find(db: impl PgExecutor<'_>, account_id: AccountId) -> sqlx::Result<AccountView> {
    let query = sqlx::query_as("SELECT name, settings FROM account_settings WHERE account_id = $1");
    let (name, settings): (String, String) =
        query.bind(Uuid::from(account_id)).fetch_one(db).await?;
    let stored: StoredSettings = serde_json::from_str(&settings).map_err(undecodable)?;
    Ok(AccountView {
        name,
        settings: stored.into(),
    })
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SettingsView {
    pub language: Language,
    pub feature_flags: BTreeSet<String>,
    pub time_zone: &'static str,
    pub instructions: String,
    pub limits: Limits,
    pub wording: Wording,
    pub max_calls: MaxCalls,
    pub transcripts: bool,
    pub allowed_origins: BTreeSet<String>,
    pub mcp: bool,
    pub handoff: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct DiagnosticSettingsView {
    pub diagnostic_message_mode: DiagnosticMode,
}

impl From<Settings> for SettingsView {
    fn from(settings: Settings) -> Self {
        Self {
            language: settings.language,
            feature_flags: settings.feature_flags,
            time_zone: settings.time_zone.name(),
            instructions: settings.instructions,
            limits: settings.limits,
            wording: settings.wording,
            max_calls: settings.max_calls,
            transcripts: settings.transcripts,
            allowed_origins: settings.allowed_origins,
            mcp: settings.mcp,
            handoff: settings.handoff,
        }
    }
}

impl From<Settings> for DiagnosticSettingsView {
    fn from(settings: Settings) -> Self {
        Self {
            diagnostic_message_mode: settings.diagnostic_message_mode,
        }
    }
}
