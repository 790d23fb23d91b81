//! The host's report of how an operation ended.

use axum::Json;
use axum::extract::State;
use forgium_api::{Backend, Code, Document, Id, Result};
use forgium_core::document::Node;
use forgium_core::id::InteractionId;
use forgium_core::identity::read_id;
use forgium_core::interaction::{NotReportable, Report, TerminalStatus};
use serde::Serialize;
use utoipa::ToSchema;

use crate::Commands;

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct OperationResult {
    // This is read as text, because a malformed id gets the same 404 as an unknown one.
    #[schema(value_type = InteractionId)]
    interaction_id: String,
    #[schema(min_length = 1, max_length = 256)]
    user_id: String,
    status: TerminalStatus,
}

impl OperationResult {
    fn read(root: Node<'_>) -> Option<Self> {
        let fields = root.closed_object(&["interaction_id", "user_id", "status"])?;
        let text = |name| read_id(fields.required(name)?);
        let (interaction_id, user_id) = (text("interaction_id"), text("user_id"));
        let status = fields.required("status")?.choice()?;
        Some(Self {
            interaction_id: interaction_id?,
            user_id: user_id?,
            status,
        })
    }
}

#[derive(Serialize, ToSchema)]
pub struct Reported {
    interaction_id: InteractionId,
    status: TerminalStatus,
}

/// Report how the operation of an interaction ended.
///
/// Only the host knows that, so a session token cannot report it.
#[utoipa::path(
    post, path = "/v1/conversations/{id}/operation-results", operation_id = "report_operation",
    params(("id" = String, Path)), request_body = OperationResult,
    responses((status = 200, body = Reported)),
    extensions(("x-codes" = json!([Code::InteractionNotPending, Code::InteractionExpired]))),
)]
pub async fn report(
    State(commands): State<Commands>,
    Backend(grant): Backend,
    Id(conversation_id): Id<String>,
    body: Document,
) -> Result<Json<Reported>> {
    let OperationResult {
        interaction_id,
        user_id,
        status,
    } = body.read(OperationResult::read)?;
    let interaction_id = interaction_id.parse().map_err(|_| NotReportable::Unknown)?;

    let store = &commands.store;
    let thread = store
        .accounts()
        .at_version(grant.account_id, None)
        .await?
        .thread(&user_id, &conversation_id);
    let report = Report {
        subject: thread.subject,
        conversation: thread.conversation,
        status,
    };
    let decide = |state: &forgium_core::interaction::State, now| state.report(report, now);
    store
        .interactions()
        .end(grant.account_id, grant.actor(), interaction_id, decide)
        .await??;
    Ok(Json(Reported {
        interaction_id,
        status,
    }))
}
