//! Commands on a capability that exists. Each names the revision that its caller last saw.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use forgium_api::{Admin, Code, Document, Problem, Result, Tagged};
use forgium_core::account::Target;
use forgium_core::capability::Revision;
use forgium_core::document::{Fault, Node};
use forgium_core::identity::{Identity, attributes_schema, read_id};
use forgium_core::manifest::Replacement;
use forgium_projections::capabilities::CapabilityView;
use forgium_runtime::{Passed, TestError, continue_trace};
use forgium_store::AccountChange;
use secrecy::SecretString;
use serde_json::Value;
use tracing::Instrument;
use utoipa::ToSchema;

use crate::Commands;
use crate::headers::Matching;
use crate::publishing::ManifestBody;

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
    let checked = commands.check(body, Replacement::read).await?;
    let mut change = commands.change(grant).await?;
    change.record(change.account().revise(target, checked.content, None)?);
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

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "it only describes what `read` takes")]
struct ContractTest {
    /// They must satisfy the capability's `input_schema`.
    #[schema(value_type = Object)]
    arguments: Value,
    /// Whom to call as. A capability that is bound to `user_id` needs it.
    #[schema(min_length = 1, max_length = 256)]
    user_id: Option<String>,
    #[schema(schema_with = attributes_schema, required = false)]
    attributes: BTreeMap<String, String>,
    #[schema(value_type = Option<String>, max_length = 8192, pattern = r"^\s*[!-~][ -~]*\s*$", format = Password)]
    user_token: Option<SecretString>,
}

impl ContractTest {
    fn read(root: Node<'_>) -> Option<(Value, Identity)> {
        let fields = root.closed_object(&["arguments", "user_id", "attributes", "user_token"])?;
        let user_id = fields.optional("user_id").and_then(read_id);
        let identity = Identity::read(&fields, user_id.unwrap_or_default());
        let arguments = fields.required("arguments")?.object()?.node.value.clone();
        Some((arguments, identity))
    }
}

/// Call the endpoint once, and check its reply against the output schema.
#[utoipa::path(
    post, path = "/v1/capabilities/{id}/test", operation_id = "test_capability",
    params(Matching), request_body = ContractTest,
    responses((status = 200, body = Passed)),
    extensions(("x-codes" = json!([
        Code::CapabilityDisabled, Code::ArgumentsInvalid, Code::ContractTestFailed,
    ]))),
)]
pub async fn test(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Matching(target): Matching,
    headers: HeaderMap,
    body: Document,
) -> Result<Json<Passed>> {
    let (arguments, identity) = body.read(ContractTest::read)?;
    let span = tracing::info_span!(
        "contract_test",
        otel.kind = "server",
        forgium.account.id = %grant.account_id,
    );
    continue_trace(&span, &headers);
    let tested = commands
        .runtime
        .contract_tests
        .run(grant, target, &arguments, identity)
        .instrument(span)
        .await;
    tested.map(Json).map_err(|error| match error {
        TestError::Refused(refusal) => refusal.into(),
        TestError::Failed(failure) => failure.into(),
        TestError::Store(error) => error.into(),
        TestError::Unidentified(source) => {
            let pointer = format!("/{source}").replacen('.', "/", 1);
            let fault = Fault::new(pointer, "is required, since the capability is bound to it");
            Problem::with_faults(Code::ArgumentsInvalid, vec![fault])
        }
        TestError::Arguments(faults) => {
            let in_body =
                |fault: Fault| Fault::new(format!("/arguments{}", fault.pointer), fault.message);
            Problem::with_faults(
                Code::ArgumentsInvalid,
                faults.into_iter().map(in_body).collect(),
            )
        }
    })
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
