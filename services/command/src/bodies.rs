//! Request bodies, as `/openapi.json` shows them.
//!
//! Handlers read a body with `forgium_core::document`, which reports every fault where serde
//! would stop at the first. So these types are never built, and a fuzzing test holds the handlers
//! to them.

#![expect(dead_code, reason = "only their schemas are used")]

use forgium_core::account::DiagnosticMode;
use forgium_core::capability::{AuthType, Revision};
use forgium_core::id::InteractionId;
use forgium_core::interaction::TerminalStatus;
use forgium_core::manifest::capability_schema;
use forgium_routing::rehearsal::Case;
use forgium_text::Language;
use serde_json::Value;
use utoipa::ToSchema;
use utoipa::openapi::Ref;

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCapability {
    #[schema(min_length = 1, max_length = 128)]
    domain: String,
    #[schema(schema_with = capability_schema)]
    capability: Value,
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RevisedCapability {
    /// Kept if left out.
    #[schema(min_length = 1, max_length = 128)]
    domain: Option<String>,
    #[schema(schema_with = capability_schema)]
    capability: Value,
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rollback {
    to_revision: Revision,
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ContractTest {
    /// They must satisfy the capability's `input_schema`.
    #[schema(value_type = Object)]
    arguments: Value,
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCredential {
    auth_type: AuthType,
    /// Printable ASCII on one line. Space around it is dropped.
    #[schema(max_length = 8192, pattern = r"^\s*[!-~][ -~]*\s*$", format = Password)]
    secret: String,
}

/// A field that is left out is kept.
#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSettings {
    language: Option<Language>,
    #[schema(max_items = 200)]
    feature_flags: Option<Vec<Label>>,
}

#[derive(ToSchema)]
#[schema(pattern = "^[A-Za-z0-9][A-Za-z0-9_.:-]{0,127}$")]
pub struct Label(String);

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDiagnosticSettings {
    diagnostic_message_mode: DiagnosticMode,
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OperationResult {
    interaction_id: InteractionId,
    #[schema(min_length = 1, max_length = 256)]
    user_id: String,
    status: TerminalStatus,
}

#[derive(ToSchema)]
pub struct ChatMessage {
    /// Left out, a new conversation starts.
    #[schema(min_length = 1, max_length = 256)]
    conversation_id: Option<String>,
    data: MessageData,
}

#[derive(ToSchema)]
pub struct MessageData {
    /// The host's own id for the user, whom the host has authenticated.
    #[schema(min_length = 1, max_length = 256)]
    user_id: String,
    /// Required, and not blank, unless there is an image.
    #[schema(max_length = 16000)]
    text: Option<String>,
    /// Chooses the language of fixed texts.
    #[schema(examples("es-AR", "en-US"))]
    locale: Option<String>,
    image: Option<MessageImage>,
}

/// A receipt or an invoice, of at most 10 MiB and 64 megapixels.
#[derive(ToSchema)]
pub struct MessageImage {
    /// The bytes decide the format: JPEG, PNG or WebP.
    #[schema(examples("image/jpeg"))]
    media_type: Option<String>,
    #[schema(content_encoding = "base64")]
    base64: String,
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    #[schema(min_items = 1, max_items = 5000)]
    cases: Vec<Case>,
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Draft {
    #[schema(schema_with = manifest_schema)]
    manifest: Value,
    /// How many of the newest opening messages to replay.
    #[schema(minimum = 1, maximum = 5000, default = 500)]
    limit: Option<u32>,
}

fn manifest_schema() -> Ref {
    Ref::from_schema_name("Manifest")
}
