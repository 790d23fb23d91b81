//! The contract test: one real call, read as a turn would read it, but with no fault overlooked.

use std::sync::Arc;

use forgium_core::account::{Account, Refusal, Target};
use forgium_core::capability::{
    Auth, CallResult, Capability, Definition, Failure, Revision, Strictness,
};
use forgium_core::document::Fault;
use forgium_core::event::{CapabilityTested, TestedDraft};
use forgium_core::id::CapabilityId;
use forgium_core::identity::{Identity, Source};
use forgium_endpoints::{Call, EndpointUsage, Endpoints};
use forgium_log::Grant;
use forgium_store::{Commit, Store, fresh_id};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::meter::milliseconds;

const TEST_SUBJECT: &str = "forgium-contract-test";

pub enum Tested {
    Published(Target),
    Draft(Arc<Definition>),
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Passed {
    id: CapabilityId,
    revision: Revision,
    passed: bool,
    empty: bool,
    /// The reply had data, and so shows that the URL and the output schema are right.
    proved: bool,
    duration_ms: u64,
}

#[derive(Debug)]
pub enum TestError {
    Refused(Refusal),
    Arguments(Vec<Fault>),
    /// The capability is bound to something that the test did not give.
    Unidentified(Source),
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

    /// `identity` has an empty `user_id` if the test names no user.
    pub async fn run(
        &self,
        grant: Grant,
        tested: Tested,
        arguments: &Value,
        mut identity: Identity,
    ) -> Result<Passed, TestError> {
        let snapshot = self.store.accounts().current(grant.account_id).await?;
        let draft = match &tested {
            Tested::Published(_) => None,
            Tested::Draft(definition) => Some(destinations_of(definition)),
        };
        let capability = &tested
            .capability(&snapshot.account)
            .map_err(TestError::Refused)?;
        let arguments = capability.check(arguments).map_err(TestError::Arguments)?;
        let mut sources = capability.definition.sources();
        if let Some(absent) = sources.find(|it| identity.value_of(it).is_none()) {
            return Err(TestError::Unidentified(absent.clone()));
        }
        if identity.user_id.is_empty() {
            TEST_SUBJECT.clone_into(&mut identity.user_id);
        }
        let call = Call {
            account: &snapshot,
            identity: &identity,
            conversation_id: &format!("contract-test:{}", capability.id),
            capability,
            arguments: &arguments,
            language: None,
            strictness: Strictness::Strict,
        };
        let mut usage = EndpointUsage::default();
        let received = self.endpoints.call(call, &mut usage).await;

        let is_empty = received.map(|received| match received.result {
            CallResult::Empty => true,
            CallResult::Data(data) => data.has_no_rows,
            CallResult::Interaction(_) => false,
        });
        let duration_ms = milliseconds(usage.time);
        let tested = CapabilityTested {
            capability_id: capability.id,
            revision: capability.revision,
            passed: is_empty.is_ok(),
            reason_code: is_empty.as_ref().err().map(|failure| failure.reason),
            duration_ms,
            draft,
        };
        let commit = Commit {
            account_id: grant.account_id,
            actor: grant.actor(),
            events: vec![tested.into()],
            text: None,
        };
        self.store.appender().commit(commit).await?;
        let empty = is_empty.map_err(TestError::Failed)?;
        Ok(Passed {
            id: capability.id,
            revision: capability.revision,
            passed: true,
            empty,
            proved: !empty,
            duration_ms,
        })
    }
}

impl Tested {
    fn capability(self, account: &Account) -> Result<Arc<Capability>, Refusal> {
        match self {
            Self::Published(target) => account.testable(target).cloned(),
            Self::Draft(definition) => {
                account.check_credential(&definition)?;
                let now = forgium_log::now();
                let draft = Capability::new(fresh_id(), String::new(), definition, now);
                Ok(Arc::new(draft))
            }
        }
    }
}

fn destinations_of(draft: &Definition) -> TestedDraft {
    TestedDraft {
        url: draft.url.clone(),
        token_url: match &draft.auth {
            Auth::Oauth2(client) => Some(client.token_url.clone()),
            _ => None,
        },
        credential_ref: draft.auth.credential().map(|(name, _)| name.to_owned()),
    }
}
