//! The contract test: one real call, read exactly as a turn would read it.

use forgium_core::account::{Refusal, Target};
use forgium_core::capability::{CallResult, Failure, Revision};
use forgium_core::context::Caller;
use forgium_core::document::Fault;
use forgium_core::event::CapabilityTested;
use forgium_core::id::CapabilityId;
use forgium_log::Grant;
use forgium_store::Commit;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::Runtime;
use crate::meter::{Meter, milliseconds};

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

impl Runtime {
    pub async fn test_contract(
        &self,
        grant: Grant,
        target: Target,
        arguments: &Value,
    ) -> Result<Passed, TestError> {
        let snapshot = self.0.store.account(grant.account_id).await?;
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
        let mut meter = Meter::default();
        let received = self
            .0
            .executor
            .call(&snapshot, caller, capability, &request, &mut meter)
            .await;

        let is_empty = received.map(|received| matches!(received.reading, CallResult::Empty));
        let duration_ms = milliseconds(meter.in_endpoint);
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
            words: None,
        };
        self.0.store.commit(commit).await?;
        Ok(Passed {
            id: capability.id,
            revision: capability.revision,
            passed: true,
            empty: is_empty.map_err(TestError::Failed)?,
            duration_ms,
        })
    }
}
