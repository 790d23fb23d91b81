//! The contract test: one real call, read exactly as a turn would read it.

use std::sync::Arc;

use forgium_core::account::{Refusal, Target};
use forgium_core::capability::{CallResult, Failure, Revision};
use forgium_core::context::Caller;
use forgium_core::document::Fault;
use forgium_core::event::CapabilityTested;
use forgium_core::id::CapabilityId;
use forgium_endpoints::{Call, EndpointUsage, Endpoints};
use forgium_log::Grant;
use forgium_store::{Commit, Store};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::meter::milliseconds;

const TEST_SUBJECT: &str = "forgium-contract-test";

#[derive(Debug, Serialize, ToSchema)]
pub struct Passed {
    id: CapabilityId,
    revision: Revision,
    passed: bool,
    empty: bool,
    duration_ms: u64,
}

#[derive(Debug)]
pub enum TestError {
    Refused(Refusal),
    Arguments(Vec<Fault>),
    Failed(Failure),
    Store(forgium_log::Error),
}

impl From<forgium_log::Error> for TestError {
    fn from(error: forgium_log::Error) -> Self {
        Self::Store(error)
    }
}

pub struct ContractTests {
    store: Store,
    endpoints: Arc<Endpoints>,
}

impl ContractTests {
    pub(crate) fn new(store: Store, endpoints: Arc<Endpoints>) -> Self {
        Self { store, endpoints }
    }

    pub async fn run(
        &self,
        grant: Grant,
        target: Target,
        arguments: &Value,
    ) -> Result<Passed, TestError> {
        let snapshot = self.store.accounts().current(grant.account_id).await?;
        let capability = snapshot
            .account
            .testable(target)
            .map_err(TestError::Refused)?;
        let request = capability
            .request(arguments)
            .map_err(TestError::Arguments)?;
        let caller = Caller {
            account_id: grant.account_id,
            subject_id: TEST_SUBJECT,
            conversation_id: &format!("contract-test:{}", capability.id),
        };
        let call = Call {
            account: &snapshot,
            caller,
            capability,
            request: &request,
            language: None,
        };
        let mut usage = EndpointUsage::default();
        let received = self.endpoints.call(call, &mut usage).await;

        let is_empty = received.map(|received| matches!(received.result, CallResult::Empty));
        let duration_ms = milliseconds(usage.time);
        let tested = CapabilityTested {
            capability_id: capability.id,
            revision: capability.revision,
            passed: is_empty.is_ok(),
            reason_code: is_empty.as_ref().err().map(|failure| failure.reason),
            duration_ms,
        };
        let commit = Commit {
            account_id: grant.account_id,
            actor: grant.actor(),
            events: vec![tested.into()],
            text: None,
        };
        self.store.appender().commit(commit).await?;
        Ok(Passed {
            id: capability.id,
            revision: capability.revision,
            passed: true,
            empty: is_empty.map_err(TestError::Failed)?,
            duration_ms,
        })
    }
}
