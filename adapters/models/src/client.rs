//! One call to a model: its requests, their retries and its deadline.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use forgium_core::capability::is_loopback;
use forgium_outbound::http::{self, JSON, back_off};
use forgium_outbound::telemetry;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use url::Url;

use crate::cause::Cause;
use crate::codec::Request;
use crate::completion::End;
use crate::failure::ModelFailure;
use crate::reply::{self, Listener};
use crate::{Completion, ModelSettings, Prompt};

const MAX_RETRIES: u32 = 2;
const FIRST_BACK_OFF: Duration = Duration::from_millis(250);
/// A user is waiting, so a provider that asks for a longer pause is given up on.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub(crate) struct Client {
    pub settings: ModelSettings,
    url: Url,
    headers: HeaderMap,
    http: reqwest::Client,
    /// DeepSeek's thinking mode needs a field that other providers refuse. Its own refusal says so,
    /// whichever gateway it is behind.
    pads_reasoning: AtomicBool,
}

impl Client {
    pub fn new(settings: ModelSettings) -> reqwest::Result<Self> {
        // A proxy is for getting out. It has no business seeing prompts to a model on this machine.
        let http = match is_loopback(&settings.url) {
            true => http::client().no_proxy(),
            false => http::client(),
        };
        let mut headers = settings.api.codec().default_headers();
        headers.insert(CONTENT_TYPE, JSON);
        headers.extend(settings.headers.0.clone());
        Ok(Self {
            url: settings.api.url(&settings.url),
            headers,
            http: http.build()?,
            pads_reasoning: AtomicBool::new(false),
            settings,
        })
    }

    pub async fn call(
        &self,
        prompt: &Prompt<'_>,
        listener: Option<&mut Listener<'_>>,
    ) -> Result<Completion, ModelFailure> {
        self.call_with(MAX_RETRIES, prompt, listener).await
    }

    pub async fn call_once(&self, prompt: &Prompt<'_>) -> Result<Completion, ModelFailure> {
        self.call_with(0, prompt, None).await
    }

    async fn call_with(
        &self,
        max_retries: u32,
        prompt: &Prompt<'_>,
        listener: Option<&mut Listener<'_>>,
    ) -> Result<Completion, ModelFailure> {
        let attempts = self.attempts(max_retries, prompt, listener);
        let outcome = tokio::time::timeout(self.settings.timeout, attempts).await;
        let mut completion = outcome.map_err(|_| ModelFailure::new(Cause::Timeout))??;
        completion.restore_names(&prompt.tools);
        Ok(completion)
    }

    async fn attempts(
        &self,
        max_retries: u32,
        prompt: &Prompt<'_>,
        mut listener: Option<&mut Listener<'_>>,
    ) -> Result<Completion, ModelFailure> {
        let (has_tools, is_streamed) = (!prompt.tools.is_empty(), listener.is_some());
        let mut request = Request {
            prompt,
            model: &self.settings.name,
            extra: self.settings.extra_body.fields(has_tools, is_streamed),
            is_streamed,
            pads_reasoning: self.pads_reasoning.load(Ordering::Relaxed),
        };
        let mut retries = 0;
        let completion = loop {
            let failure = match self.attempt(&request, listener.as_deref_mut()).await {
                Ok(completion) => break completion,
                Err(failure) => failure,
            };
            if failure.cause == Cause::ReasoningMissing && !request.pads_reasoning {
                request.pads_reasoning = true;
                continue;
            }
            let pause = failure
                .retry_after
                .unwrap_or_else(|| back_off(FIRST_BACK_OFF, retries));
            if !failure.may_be_retried() || retries == max_retries || pause > LONGEST_PAUSE {
                return Err(failure);
            }
            tokio::time::sleep(pause).await;
            retries += 1;
        };
        if request.pads_reasoning && prompt.has_history() {
            self.pads_reasoning.store(true, Ordering::Relaxed);
        }
        Ok(completion)
    }

    async fn attempt(
        &self,
        request: &Request<'_>,
        listener: Option<&mut Listener<'_>>,
    ) -> Result<Completion, ModelFailure> {
        let codec = self.settings.api.codec();
        let mut headers = self.headers.clone();
        telemetry::inject_trace(&mut headers);
        let outgoing = self.http.post(self.url.clone()).headers(headers);
        let response = outgoing.body(codec.encode(request)).send().await;
        let response = response.map_err(|error| ModelFailure::unreachable(&error))?;
        let mut completion = reply::read(response, codec, listener).await?;
        if codec.hides_cut_off(request, &completion) {
            completion.ended(End::CutOff);
        }
        Ok(completion)
    }
}
