//! New capabilities: create, import, and validate without storing.

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use forgium_api::{Admin, Code, Problem, Query, Result};
use forgium_core::account::{Account, Target};
use forgium_core::capability::{Exclusions, Revision};
use forgium_core::document::Fault;
use forgium_core::id::CapabilityId;
use forgium_core::manifest::{Manifest, NewCapability, Replacement};
use forgium_log::Grant;
use forgium_projections::capabilities::{CapabilityList, CapabilityView};
use forgium_store::{EarlierReply, IdempotentRequest, fresh_id};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::Commands;
use crate::checking::{Checked, ManifestBody, Purpose};
use crate::headers::IdempotencyKey;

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
    let checked = commands
        .check(grant, Purpose::Publish, body, Manifest::read_single)
        .await?;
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
    let checked = commands
        .check(grant, Purpose::Publish, body, Manifest::read)
        .await?;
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

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Intent {
    /// Also refuse whatever an import into this account would.
    #[serde(default)]
    as_new: bool,
    /// Also refuse whatever revising this capability to the manifest's only one would.
    as_revision_of: Option<CapabilityId>,
}

/// Check a manifest without storing it.
#[utoipa::path(
    post, path = "/v1/capabilities/validate", operation_id = "validate_manifest",
    params(Intent), request_body = ref("#/components/schemas/Manifest"),
    responses((status = 200, body = Validated)),
    extensions(("x-codes" = json!([
        Code::NotFound, Code::CapabilityExists, Code::ManifestInvalid, Code::CredentialMissing,
    ]))),
)]
pub async fn validate(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    Query(intent): Query<Intent>,
    body: ManifestBody,
) -> Result<Json<Validated>> {
    let purpose = match intent.as_revision_of {
        Some(id) => Purpose::Revise(id),
        None if intent.as_new => Purpose::Publish,
        None => Purpose::Inspect,
    };
    let checked = commands.check(grant, purpose, body, Manifest::read).await?;
    let definitions = &checked.content.capabilities;
    let snapshot = commands.store.accounts().current(grant.account_id).await?;
    checked.rehearse(&snapshot.account)?;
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

impl Checked<Manifest> {
    fn fresh_ids(&self) -> Vec<CapabilityId> {
        Vec::from_iter(self.content.capabilities.iter().map(|_| fresh_id()))
    }

    /// Asks the decider that the real command would, and drops its events.
    fn rehearse(&self, account: &Account) -> Result<()> {
        let decision = match (self.purpose, self.content.capabilities.as_slice()) {
            (Purpose::Inspect, _) => return Ok(()),
            (Purpose::Publish, _) => account.publish(&self.content, &self.fresh_ids()),
            (Purpose::Revise(id), [only]) => {
                let current = account.capabilities.get(&id);
                let if_match = current.map_or(Revision::FIRST, |it| it.revision);
                let replacement = Replacement {
                    domain: None,
                    definition: only.clone(),
                };
                account.revise(Target { id, if_match }, replacement, None)
            }
            (Purpose::Revise(_), _) => {
                let fault = Fault::new("/capabilities", "must have 1 item to be a revision");
                return Err(Problem::with_faults(Code::ManifestInvalid, vec![fault]));
            }
        };
        decision.map(drop).map_err(|it| self.refused(account, it))
    }
}

impl Commands {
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
        let ids = manifest.fresh_ids();
        let decision = change.account().publish(&manifest.content, &ids);
        change.record(decision.map_err(|it| manifest.refused(change.account(), it))?);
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
