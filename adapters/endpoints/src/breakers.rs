//! Fails calls to an endpoint that is down at once, so that users do not each wait out its time-out.

use std::sync::Arc;
use std::time::Duration;

use forgium_core::capability::{Capability, Failure, FailureReason, Revision};
use forgium_core::id::CapabilityId;
use forgium_outbound::breaker::{Breaker, Passage};
use quick_cache::sync::Cache;

const CACHED_BREAKERS: usize = 10_000;
const PAUSE: Duration = Duration::from_secs(5);

/// One for each revision that has failed, so that a mended URL is tried at once.
pub(crate) struct Breakers(Cache<(CapabilityId, Revision), Arc<Breaker>>);

impl Breakers {
    pub fn new() -> Self {
        Self(Cache::new(CACHED_BREAKERS))
    }

    pub fn admit(&self, capability: &Capability) -> Result<(), Failure> {
        let breaker = self.0.get(&(capability.id, capability.revision));
        if breaker.is_some_and(|it| it.admit() == Passage::Refused) {
            let detail = "The last calls to this endpoint all failed, so this one was not tried.";
            return Err(Failure::new(FailureReason::EndpointDown, detail));
        }
        Ok(())
    }

    /// Only silence and a gateway's failure count. Any other may be about one request, or one user.
    pub fn record(&self, capability: &Capability, failure: Option<&Failure>) {
        let key = (capability.id, capability.revision);
        if failure.is_some_and(|it| it.reason == FailureReason::IdentityInvalid) {
            // Nothing was sent, so it does not show that the endpoint is back.
            return;
        }
        if failure.is_some_and(|it| it.is_transient && it.status != Some(429)) {
            let closed = || Ok::<_, std::convert::Infallible>(Arc::new(Breaker::new(PAUSE)));
            let Ok(breaker) = self.0.get_or_insert_with(&key, closed);
            breaker.failed();
        } else if let Some(breaker) = self.0.get(&key) {
            breaker.succeeded();
        }
    }
}
