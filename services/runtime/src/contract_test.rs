//! The contract test: one real call, read exactly as a turn would read it.

use forgium_domain::account::{Refusal, Target};
use forgium_domain::capability::{Failure, Reading, Revision};
use forgium_domain::context::Caller;
use forgium_domain::document::Fault;
use forgium_domain::event::CapabilityTested;
use forgium_domain::id::CapabilityId;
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

impl Runtime {
    pub async fn test_contract(
        &self,
        grant: Grant,
        target: Target,
        arguments: &Value,
    ) -> Result<Passed, TestError> {
        let snapshot = self
            .0
            .store
            .account(grant.account_id)
            .await
            .map_err(TestError::Store)?;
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
        let reading = self
            .0
            .executor
            .call(&snapshot, caller, capability, &request, &mut meter)
            .await;

        let duration_ms = milliseconds(meter.in_endpoint);
        let tested = CapabilityTested {
            capability_id: capability.id,
            revision: capability.revision,
            passed: reading.is_ok(),
            reason_code: reading.as_ref().err().map(|failure| failure.reason),
            duration_ms,
        };
        let commit = Commit {
            account_id: grant.account_id,
            actor: grant.actor(),
            events: vec![tested.into()],
            words: None,
        };
        self.0
            .store
            .commit(commit)
            .await
            .map_err(TestError::Store)?;
        Ok(Passed {
            id: capability.id,
            revision: capability.revision,
            passed: true,
            empty: matches!(reading.map_err(TestError::Failed)?, Reading::Empty),
            duration_ms,
        })
    }
}
