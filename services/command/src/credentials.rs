//! The tokens that endpoints demand. They go in and never come out.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use forgium_api::{Admin, Code, Document, Id, Problem, Result};
use forgium_domain::capability::AuthType;
use forgium_domain::document::Node;
use forgium_domain::manifest::{LABEL_RULE, is_label};
use forgium_domain::redaction::holds_token;
use forgium_projections::credentials::CredentialView;
use secrecy::SecretString;

use crate::{Commands, bodies};

const MAX_SECRET_CHARACTERS: usize = 8_192;

/// Store or rotate an endpoint's secret. No route gives it back.
#[utoipa::path(
    put, path = "/v1/capability-credentials/{ref}", operation_id = "store_credential",
    params(("ref" = bodies::Label, Path)), request_body = bodies::NewCredential,
    responses((status = 200, body = CredentialView)),
    extensions(("x-codes" = json!([Code::CredentialInUse]))),
)]
pub async fn store(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Id(credential_ref): Id<String>,
    body: Document,
) -> Result<Json<CredentialView>> {
    // The ref goes into a permanent event, so a token pasted in its place could never be removed.
    if !is_label(&credential_ref) || holds_token(&credential_ref) {
        let detail = format!("A credential ref is a name and not the secret. It {LABEL_RULE}.");
        return Err(Problem::new(Code::InvalidRequest, detail));
    }
    let (auth_type, secret) = body.read(|root| {
        let fields = root.closed_object(&["auth_type", "secret"])?;
        let auth_type = fields
            .required("auth_type")
            .and_then(|node| node.choice::<AuthType>());
        auth_type.zip(
            fields
                .required("secret")
                .and_then(|node| read_secret(&node)),
        )
    })?;

    let mut change = commands.change(grant).await?;
    change.record(
        change
            .account()
            .store_credential(&credential_ref, auth_type)?,
    );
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
    params(("ref" = bodies::Label, Path)), responses((status = 204)),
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

/// A secret read from a file often ends in a newline, which no header could carry anyway.
fn read_secret(node: &Node<'_>) -> Option<SecretString> {
    let secret = node.text(MAX_SECRET_CHARACTERS)?.trim();
    let fits_a_header = secret
        .bytes()
        .all(|byte| byte == b' ' || byte.is_ascii_graphic());
    node.or_fault(
        fits_a_header.then(|| secret.into()),
        "must be printable ASCII on one line",
    )
}
