//! New capabilities: create, import, and validate without storing.

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use forgium_api::{Admin, BodyMemory, Code, Problem, RawDocument, Result};
use forgium_core::capability::{Destinations, Exclusions, Revision};
use forgium_core::document::Invalid;
use forgium_core::manifest::{MAX_MANIFEST_BYTES, Manifest, NewCapability};
use forgium_log::Grant;
use forgium_projections::capabilities::{CapabilityList, CapabilityView};
use forgium_store::{EarlierReply, IdempotentRequest, fresh_id};
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::Commands;
use crate::headers::IdempotencyKey;

pub type ManifestBody = RawDocument<MAX_MANIFEST_BYTES>;

/// Publish one capability.
#[utoipa::path(
    post, path = "/v1/capabilities", operation_id = "create_capability",
    params(IdempotencyKey), request_body = NewCapability,
    responses((status = 201, body = CapabilityView)),
    extensions(("x-codes" = json!([
        Code::CapabilityExists, Code::ManifestInvalid, Code::CredentialMissing,
    ]))),
)]
pub async fn create(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    IdempotencyKey(key): IdempotencyKey,
    body: ManifestBody,
) -> Result<Response> {
    let checked = commands.check(body, Manifest::read_single).await?;
    let as_one = |views: Vec<_>| serde_json::to_string(&views[0]);
    let reply = commands.publish(grant, key, checked, as_one).await?;
    let tag = [(header::ETAG, format!("\"{}\"", Revision::FIRST))];
    Ok((tag, created(reply)).into_response())
}

/// Publish every capability of a manifest, or none.
#[utoipa::path(
    post, path = "/v1/capabilities/import", operation_id = "import_manifest",
    params(IdempotencyKey), request_body = ref("#/components/schemas/Manifest"),
    responses((status = 201, body = CapabilityList)),
    extensions(("x-codes" = json!([
        Code::CapabilityExists, Code::ManifestInvalid, Code::CredentialMissing,
    ]))),
)]
pub async fn import(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    IdempotencyKey(key): IdempotencyKey,
    body: ManifestBody,
) -> Result<Response> {
    let checked = commands.check(body, Manifest::read).await?;
    let as_list = |capabilities| serde_json::to_string(&CapabilityList { capabilities });
    let reply = commands.publish(grant, key, checked, as_list).await?;
    Ok(created(reply))
}

#[derive(Serialize, ToSchema)]
pub struct Validated {
    valid: bool,
    capabilities: Vec<ValidatedCapability>,
    /// What would still stop an import into this account.
    warnings: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct ValidatedCapability {
    name: String,
    exclusion_terms: Vec<String>,
}

/// Check a manifest without storing it.
#[utoipa::path(
    post, path = "/v1/capabilities/validate", operation_id = "validate_manifest",
    request_body = ref("#/components/schemas/Manifest"),
    responses((status = 200, body = Validated)),
    extensions(("x-codes" = json!([Code::ManifestInvalid]))),
)]
pub async fn validate(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    body: ManifestBody,
) -> Result<Json<Validated>> {
    let checked = commands.check(body, Manifest::read).await?;
    let definitions = &checked.content.capabilities;
    let snapshot = commands.store.accounts().current(grant.account_id).await?;
    let missing = definitions
        .iter()
        .filter_map(|each| snapshot.account.check_credential(each).err());
    let mut warnings: Vec<String> = missing.map(|refusal| refusal.to_string()).collect();
    warnings.sort();
    warnings.dedup();
    let capabilities = definitions.iter().map(|definition| ValidatedCapability {
        name: definition.name.clone(),
        exclusion_terms: Exclusions::of(definition)
            .terms()
            .map(str::to_owned)
            .collect(),
    });
    Ok(Json(Validated {
        valid: true,
        capabilities: capabilities.collect(),
        warnings,
    }))
}

pub struct Checked<T> {
    pub content: T,
    /// Bodies that differ only in spacing or key order have the same digest.
    digest: [u8; 32],
    _memory: BodyMemory,
}

impl Commands {
    pub async fn check<T: Send + 'static>(
        &self,
        body: ManifestBody,
        read: fn(&Value, &Destinations) -> Result<T, Invalid>,
    ) -> Result<Checked<T>> {
        let runtime = self.runtime.clone();
        let check = move |mut document: Value| {
            let content = read(&document, runtime.endpoints.destinations())
                .map_err(|invalid| Problem::invalid(Code::ManifestInvalid, invalid))?;
            document.sort_all_objects();
            Ok((content, Sha256::digest(document.to_string()).into()))
        };
        let ((content, digest), memory) = body.read_in_turn(check).await?;
        Ok(Checked {
            content,
            digest,
            _memory: memory,
        })
    }

    async fn publish(
        &self,
        grant: Grant,
        key: Option<String>,
        manifest: Checked<Manifest>,
        render: fn(Vec<CapabilityView>) -> serde_json::Result<String>,
    ) -> Result<String> {
        let request = key.map(|key| IdempotentRequest {
            key,
            request_hash: manifest.digest,
        });
        let mut change = self.change(grant).await?;
        if let Some(request) = &request {
            match change.earlier_reply(request).await? {
                EarlierReply::None => {}
                EarlierReply::Same(reply) => return Ok(reply),
                EarlierReply::Different => {
                    let detail = "This Idempotency-Key was used with another body.";
                    return Err(Problem::new(Code::IdempotencyConflict, detail));
                }
            }
        }
        let ids: Vec<_> = manifest
            .content
            .capabilities
            .iter()
            .map(|_| fresh_id())
            .collect();
        change.record(change.account().publish(&manifest.content, &ids)?);
        let views = ids
            .iter()
            .map(|id| CapabilityView::from(&*change.account().capabilities[id]));
        let reply = render(views.collect()).expect("views are plain data");
        if let Some(request) = &request {
            change.remember_reply(request, &reply).await?;
        }
        change.commit().await?;
        self.runtime.embeddings.catalog_changed(grant.account_id);
        Ok(reply)
    }
}

fn created(json: String) -> Response {
    let media_type = [(header::CONTENT_TYPE, "application/json")];
    (StatusCode::CREATED, media_type, json).into_response()
}
