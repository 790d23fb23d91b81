//! Short-lived tokens with which one user's browser talks to Forgium directly.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use forgium_api::{Backend, Document, Participant, Result};
use forgium_conversation::{NewSession, opening_questions};
use forgium_core::pseudonym::Pseudonym;
use forgium_core::time::Timestamp;
use forgium_text::Language;
use secrecy::ExposeSecret;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Commands, channel};

pub const UNCACHED: (header::HeaderName, &str) = (header::CACHE_CONTROL, "no-store");

#[derive(Serialize, ToSchema)]
struct OpenedSession<'a> {
    token: &'a str,
    expires_at: Timestamp,
}

/// Open a session for a user whom your backend has authenticated.
///
/// The token acts as that one user. It ends when it expires, when this key is revoked, and when the
/// user is erased.
#[utoipa::path(
    post, path = "/v1/sessions", operation_id = "open_session",
    request_body = NewSession, responses((status = 201, body = OpenedSession)),
)]
pub async fn open(
    State(commands): State<Commands>,
    Backend(grant): Backend,
    body: Document,
) -> Result<impl IntoResponse> {
    let session = body.read(NewSession::read)?;
    let account = commands
        .store
        .accounts()
        .at_version(grant.account_id, None)
        .await?;
    let (token, expires_at) = commands
        .store
        .grants()
        .open_session(grant, &account, &session)
        .await?;
    let token = token.expose_secret();
    Ok((
        StatusCode::CREATED,
        [UNCACHED],
        Json(OpenedSession { token, expires_at }),
    )
        .into_response())
}

#[derive(Serialize, ToSchema)]
struct SessionView {
    /// The user's pseudonym, which is the same in all of their sessions.
    subject: Pseudonym,
    expires_at: Option<Timestamp>,
    /// That of the session's locale, or else the account's.
    language: Language,
    /// Questions to offer before the first message, from the examples of what this user can call.
    suggestions: Vec<String>,
}

/// Show the session whose token asks.
#[utoipa::path(
    get, path = "/v1/session", operation_id = "show_session",
    responses((status = 200, body = SessionView)),
)]
pub async fn show(
    State(commands): State<Commands>,
    Participant { grant, .. }: Participant,
    headers: HeaderMap,
) -> Result<impl IntoResponse> {
    let bearer = channel::recognise(&commands.store, &headers).await?;
    let user = channel::user_of(&bearer)?;
    let account = commands.store.accounts().current(grant.account_id).await?;
    let language = user
        .locale()
        .map_or(account.account.settings.language, |it| it.language);
    let view = SessionView {
        subject: account.pseudonyms.subject(&user.user_id),
        expires_at: grant.expires_at,
        language,
        suggestions: opening_questions(
            account.index.for_user(&user.identity()).catalog(),
            language,
        ),
    };
    Ok(([UNCACHED], Json(view)))
}
