//! What identifies a request to a host, whatever its transport: the capability's own headers, those
//! bound to the user, the signed context and the trace.

use forgium_core::capability::{Failure, Request};
use forgium_core::context::{Caller, Claims};
use forgium_outbound::telemetry;
use forgium_store::{Store, fresh_id};
use reqwest::header::{ACCEPT_LANGUAGE, HeaderMap, HeaderName, HeaderValue};

use crate::Call;
use crate::credentials::{sensitive, unusable};

const CONTEXT_HEADER: HeaderName = HeaderName::from_static("forgium-context");

pub(crate) struct Signer {
    pub store: Store,
    pub issuer: String,
}

impl Signer {
    /// Adds the context for one sending of `request`, whose URL must be final.
    pub fn sign(
        &self,
        call: Call<'_>,
        request: &Request,
        headers: &mut HeaderMap,
    ) -> Result<(), Failure> {
        let caller = Caller {
            account_id: call.account.id,
            subject_id: &call.identity.user_id,
            conversation_id: call.conversation_id,
        };
        let (now, nonce) = (forgium_log::now(), fresh_id());
        let claims = Claims::new(&self.issuer, caller, call.capability, request, now, nonce);
        let context = self.store.signing_keys().context().sign_context(&claims);
        headers.insert(CONTEXT_HEADER, sensitive(&context).ok_or_else(unusable)?);
        telemetry::inject_trace(headers);
        Ok(())
    }
}

pub(crate) fn declared_headers(call: Call<'_>) -> Result<HeaderMap, Failure> {
    const USUAL_COUNT: usize = 8;

    let mut headers = HeaderMap::with_capacity(USUAL_COUNT);
    if let Some(language) = call.language {
        headers.insert(
            ACCEPT_LANGUAGE,
            HeaderValue::from_static(language.pick("es", "en")),
        );
    }
    let fixed = call.capability.definition.safe_headers.iter();
    let fixed = fixed.map(|(name, value)| Ok((name.as_str(), value.as_str())));
    for header in fixed.chain(call.capability.bound_headers(call.identity)) {
        let (name, value) = header?;
        let name = HeaderName::try_from(name).map_err(|_| unusable())?;
        headers.insert(name, sensitive(value).ok_or_else(unusable)?);
    }
    Ok(headers)
}
