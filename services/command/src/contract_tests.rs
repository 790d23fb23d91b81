//! Contract tests, of a published capability or of a draft.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use forgium_api::{Admin, Code, Document, Problem, Result};
use forgium_core::capability::{Definition, Destinations};
use forgium_core::document::{self, Fault, Invalid, Node};
use forgium_core::identity::{Identity, attributes_schema, read_id};
use forgium_core::manifest::{capability_schema, read_capability};
use forgium_log::Grant;
use forgium_runtime::{Passed, TestError, Tested, continue_trace};
use secrecy::SecretString;
use serde_json::Value;
use tracing::Instrument;
use utoipa::ToSchema;

use crate::Commands;
use crate::checking::{ManifestBody, Purpose};
use crate::headers::Matching;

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

type Trial = (Value, Identity);

impl ContractTest {
    fn read(root: Node<'_>) -> Option<Trial> {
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
    let trial = body.read(ContractTest::read)?;
    let tested = run(&commands, grant, &headers, Tested::Published(target), trial).await;
    tested.map_err(|error| problem(error, ""))
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct DraftTest {
    #[schema(schema_with = capability_schema)]
    capability: Arc<Definition>,
    #[schema(value_type = ContractTest)]
    test: Trial,
}

impl DraftTest {
    fn read(document: &Value, destinations: &Destinations) -> Result<Self, Invalid> {
        document::read(document, |root| {
            let fields = root.closed_object(&["capability", "test"])?;
            let test = fields.required("test").and_then(ContractTest::read);
            Some(Self {
                capability: read_capability(&fields.required("capability")?, destinations)?,
                test: test?,
            })
        })
    }
}

/// Make a contract test of a definition that is not published.
///
/// The call names a capability ID that is used once. Its event says where the credential was sent.
#[utoipa::path(
    post, path = "/v1/contract-tests", operation_id = "test_draft",
    request_body = DraftTest, responses((status = 200, body = Passed)),
    extensions(("x-codes" = json!([
        Code::ManifestInvalid, Code::CredentialMissing, Code::ArgumentsInvalid,
        Code::ContractTestFailed,
    ]))),
)]
pub async fn test_draft(
    State(commands): State<Commands>,
    Admin(grant): Admin,
    headers: HeaderMap,
    body: ManifestBody,
) -> Result<Json<Passed>> {
    let checked = commands.check(grant, Purpose::Inspect, body, DraftTest::read);
    let checked = checked.await?;
    let DraftTest { capability, test } = checked.content;
    let tested = run(&commands, grant, &headers, Tested::Draft(capability), test).await;
    tested.map_err(|error| problem(error, "/test"))
}

async fn run(
    commands: &Commands,
    grant: Grant,
    headers: &HeaderMap,
    tested: Tested,
    (arguments, identity): Trial,
) -> Result<Json<Passed>, TestError> {
    let span = tracing::info_span!(
        "contract_test",
        otel.kind = "server",
        forgium.account.id = %grant.account_id,
    );
    continue_trace(&span, headers);
    let tests = &commands.runtime.contract_tests;
    let running = tests.run(grant, tested, &arguments, identity);
    running.instrument(span).await.map(Json)
}

/// `trial` points to where the body has the arguments and the identity.
fn problem(error: TestError, trial: &str) -> Problem {
    match error {
        TestError::Refused(refusal) => refusal.into(),
        TestError::Failed(failure) => Problem::from_failure(Code::ContractTestFailed, failure),
        TestError::Store(error) => error.into(),
        TestError::Unidentified(source) => {
            let pointer = format!("{trial}/{source}").replacen('.', "/", 1);
            let fault = Fault::new(pointer, "is required, since the capability is bound to it");
            Problem::with_faults(Code::ArgumentsInvalid, vec![fault])
        }
        TestError::Arguments(mut faults) => {
            for fault in &mut faults {
                fault.pointer = format!("{trial}/arguments{}", fault.pointer);
            }
            Problem::with_faults(Code::ArgumentsInvalid, faults)
        }
    }
}
