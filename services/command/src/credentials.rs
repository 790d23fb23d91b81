//! The secrets that endpoints demand. They can be stored and deleted, and never read back.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use forgium_api::{Admin, Code, Document, Id, Problem, Result};
use forgium_core::account::{NewCredential, check_credential_ref};
use forgium_core::manifest::Label;
use forgium_projections::credentials::CredentialView;

use crate::Commands;
use crate::headers::IfAbsent;

/// Store or rotate an endpoint's secret. No route gives it back.
#[utoipa::path(
    put, path = "/v1/capability-credentials/{ref}", operation_id = "store_credential",
    params(("ref" = Label, Path), IfAbsent), request_body = NewCredential,
    responses((status = 200, body = CredentialView)),
    extensions(("x-codes" = json!([Code::CredentialInUse, Code::CredentialExists]))),
)]
pub async fn store(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Id(credential_ref): Id<String>,
    IfAbsent(must_be_new): IfAbsent,
    body: Document,
) -> Result<Json<CredentialView>> {
    check_credential_ref(&credential_ref)
        .map_err(|rule| Problem::new(Code::InvalidRequest, rule))?;
    let NewCredential { auth_type, secret } = body.read(NewCredential::read)?;

    let mut change = commands.change(grant).await?;
    let account = change.account();
    if must_be_new && account.credentials.contains_key(&credential_ref) {
        let detail = "A secret is already stored under this reference, and it was kept.";
        return Err(Problem::new(Code::CredentialExists, detail));
    }
    change.record(account.store_credential(&credential_ref, auth_type)?);
    change.put_credential(&credential_ref, &secret).await?;
    let view = CredentialView {
        credential_ref,
        auth_type: auth_type.to_string(),
        updated_at: change.at(),
    };
    change.commit().await?;
    Ok(Json(view))
}

/// Delete a secret that no active capability uses.
#[utoipa::path(
    delete, path = "/v1/capability-credentials/{ref}", operation_id = "delete_credential",
    params(("ref" = Label, Path)), responses((status = 204)),
    extensions(("x-codes" = json!([Code::CredentialInUse]))),
)]
pub async fn delete(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Id(credential_ref): Id<String>,
) -> Result<StatusCode> {
    let mut change = commands.change(grant).await?;
    change.record(change.account().delete_credential(&credential_ref)?);
    change.remove_credential(&credential_ref).await?;
    change.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
