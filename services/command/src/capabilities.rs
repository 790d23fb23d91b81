//! Commands on a capability that exists. Each names the revision that its caller last saw.

use axum::extract::State;
use axum::http::StatusCode;
use forgium_api::{Admin, Code, Document, Result, Tagged};
use forgium_core::account::Target;
use forgium_core::capability::Revision;
use forgium_core::document::Node;
use forgium_core::manifest::Replacement;
use forgium_projections::capabilities::CapabilityView;
use forgium_store::AccountChange;
use utoipa::ToSchema;

use crate::Commands;
use crate::checking::{ManifestBody, Purpose};
use crate::headers::Matching;

/// Replace a capability's whole definition, as its next revision.
#[utoipa::path(
    patch, path = "/v1/capabilities/{id}", operation_id = "revise_capability",
    params(Matching), request_body = Replacement,
    responses((status = 200, body = CapabilityView)),
    extensions(("x-codes" = json!([
        Code::CapabilityExists, Code::ManifestInvalid, Code::CredentialMissing,
    ]))),
)]
pub async fn revise(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Matching(target): Matching,
    body: ManifestBody,
) -> Result<Tagged> {
    let purpose = Purpose::Revise(target.id);
    let checked = commands
        .check(grant, purpose, body, Replacement::read)
        .await?;
    let mut change = commands.change(grant).await?;
    let account = change.account();
    let decision = account.revise(target, checked.content.clone(), None);
    change.record(decision.map_err(|it| checked.refused(account, it))?);
    commands.commit_and_show(change, target).await
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct Rollback {
    to_revision: Revision,
}

impl Rollback {
    fn read(root: Node<'_>) -> Option<Self> {
        let fields = root.closed_object(&["to_revision"])?;
        let number = fields
            .required("to_revision")?
            .integer(1..=i32::MAX.unsigned_abs().into())?;
        let to_revision = Revision(number.try_into().ok()?);
        Some(Self { to_revision })
    }
}

/// Restore an earlier definition, as the next revision.
#[utoipa::path(
    post, path = "/v1/capabilities/{id}/rollback", operation_id = "roll_back_capability",
    params(Matching), request_body = Rollback,
    responses((status = 200, body = CapabilityView)),
    extensions(("x-codes" = json!([Code::CapabilityExists, Code::CredentialMissing]))),
)]
pub async fn rollback(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Matching(target): Matching,
    body: Document,
) -> Result<Tagged> {
    let Rollback { to_revision } = body.read(Rollback::read)?;
    let mut change = commands.change(grant).await?;
    change.account().find(target)?;
    let replacement = change.definition_at(target.id, to_revision).await??;
    let account = change.account();
    change.record(account.revise(target, replacement, Some(to_revision))?);
    commands.commit_and_show(change, target).await
}

/// Stop offering a capability. One that is already disabled keeps its revision.
#[utoipa::path(
    post, path = "/v1/capabilities/{id}/disable", operation_id = "disable_capability",
    params(Matching), responses((status = 200, body = CapabilityView)),
)]
pub async fn disable(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Matching(target): Matching,
) -> Result<Tagged> {
    let mut change = commands.change(grant).await?;
    change.record(change.account().disable(target)?);
    commands.commit_and_show(change, target).await
}

/// Offer a capability again. One that is already active keeps its revision.
#[utoipa::path(
    post, path = "/v1/capabilities/{id}/enable", operation_id = "enable_capability",
    params(Matching), responses((status = 200, body = CapabilityView)),
    extensions(("x-codes" = json!([Code::CredentialMissing]))),
)]
pub async fn enable(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Matching(target): Matching,
) -> Result<Tagged> {
    let mut change = commands.change(grant).await?;
    change.record(change.account().enable(target)?);
    commands.commit_and_show(change, target).await
}

/// Delete a capability. Its name is freed, and its history stays.
#[utoipa::path(
    delete, path = "/v1/capabilities/{id}", operation_id = "delete_capability",
    params(Matching), responses((status = 204)),
)]
pub async fn delete(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Matching(target): Matching,
) -> Result<StatusCode> {
    let mut change = commands.change(grant).await?;
    change.record(change.account().delete(target)?);
    change.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

impl Commands {
    async fn commit_and_show(&self, change: AccountChange, target: Target) -> Result<Tagged> {
        let view = change.account().capabilities[&target.id].as_ref().into();
        let account_id = change.account_id();
        change.commit().await?;
        self.runtime.embeddings.catalog_changed(account_id);
        Ok(Tagged(view))
    }
}
