//! What a bearer token stands for: an API key, or a session that one has opened.

use chrono::{DateTime, Utc};
use forgium_core::account::{Action, SESSION_TOKEN_PREFIX, Scope, key_digest};
use forgium_core::event::Actor;
use forgium_core::id::{AccountId, KeyId};
use forgium_core::pseudonym::Pseudonym;
use forgium_core::time::Timestamp;
use uuid::Uuid;

use crate::{Database, Error, Result, key_use};

#[derive(Clone, Copy, Debug)]
pub struct Grant {
    pub account_id: AccountId,
    /// For a session, these two are those of the key that opened it.
    pub key_id: KeyId,
    pub scope: Scope,
    pub expires_at: Option<Timestamp>,
    pub is_session: bool,
}

/// A session as every role can read it. It names a user, so it has no `Debug`.
pub struct StoredSession {
    pub subject: Pseudonym,
    pub user_id: String,
    /// Only the command role can open it.
    pub sealed: Vec<u8>,
}

impl Grant {
    pub fn actor(self) -> Actor {
        Actor::Key(self.key_id)
    }

    pub fn allows(self, action: Action) -> bool {
        self.scope.allows(action) && (!self.is_session || action == Action::Converse)
    }
}

#[derive(sqlx::FromRow)]
struct Row {
    account_id: Uuid,
    key_id: Uuid,
    scope: String,
    expires_at: Option<DateTime<Utc>>,
    last_used_at: Option<DateTime<Utc>>,
    #[sqlx(default)]
    subject: Option<Uuid>,
    #[sqlx(default)]
    user_id: String,
    #[sqlx(default)]
    sealed: Vec<u8>,
}

/// `None` for a token that never existed, has expired or was revoked.
pub async fn find_grant(
    db: &Database,
    token: &str,
) -> Result<Option<(Grant, Option<StoredSession>)>> {
    const KEY: &str = "
        SELECT account_id, key_id, scope, expires_at, last_used_at FROM api_keys
        WHERE digest = $1 AND (expires_at IS NULL OR expires_at > now())";
    const SESSION: &str = "
        SELECT account_id, key_id, scope, sessions.expires_at, last_used_at, subject, user_id, sealed
        FROM sessions JOIN api_keys USING (key_id)
        WHERE sessions.digest = $1 AND sessions.expires_at > now()";

    let is_session = token.starts_with(SESSION_TOKEN_PREFIX);
    let query = sqlx::query_as(if is_session { SESSION } else { KEY });
    let Some(row): Option<Row> = query
        .bind(key_digest(token))
        .fetch_optional(db.pool())
        .await?
    else {
        return Ok(None);
    };
    let grant = Grant {
        account_id: row.account_id.into(),
        key_id: row.key_id.into(),
        scope: row
            .scope
            .parse()
            .map_err(|_| Error::Unusable("an API key has an unknown scope"))?,
        expires_at: row.expires_at.map(Timestamp::from),
        is_session,
    };
    key_use::note(db, grant.key_id, row.last_used_at.map(Timestamp::from)).await;
    let session = row.subject.map(|subject| StoredSession {
        subject: Pseudonym(subject),
        user_id: row.user_id,
        sealed: row.sealed,
    });
    Ok(Some((grant, session)))
}

/// Whether a page at `origin` may use `token`. If that is no live session, as in a preflight, any
/// account's listing will do, so that the page can read its 401.
pub async fn is_origin_allowed(db: &Database, origin: &str, token: &str) -> Result<bool> {
    let sql = "
        SELECT EXISTS (SELECT FROM allowed_origins WHERE origin = $1 AND account_id = coalesce(
            (SELECT account_id FROM sessions JOIN api_keys USING (key_id) WHERE sessions.digest = $2),
            account_id))";
    let query = sqlx::query_scalar(sql).bind(origin).bind(key_digest(token));
    Ok(query.fetch_one(db.pool()).await?)
}
