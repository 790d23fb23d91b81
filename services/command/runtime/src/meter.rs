//! What a turn has spent so far.

use std::time::Duration;

use forgium_core::event::{Timing, Usage};
use forgium_endpoints::EndpointUsage;
use forgium_models::ModelUsage;

use crate::patience::Patience;

#[derive(Default)]
pub(crate) struct Meter {
    pub models: ModelUsage,
    pub endpoints: EndpointUsage,
    pub patience: Patience,
    /// The model whose selection was used, if that was not the first.
    pub selected_by: Option<String>,
}

impl Meter {
    pub fn timing(&self, total: Duration) -> Timing {
        Timing {
            total_ms: milliseconds(total),
            model_ms: milliseconds(self.models.time),
            endpoint_ms: milliseconds(self.endpoints.time),
        }
    }

    pub fn usage(&self) -> Usage {
        Usage {
            model_calls: self.models.calls,
            input_tokens: self.models.input_tokens,
            output_tokens: self.models.output_tokens,
        }
    }
}

pub(crate) fn milliseconds(span: Duration) -> u64 {
    u64::try_from(span.as_millis()).unwrap_or(u64::MAX)
}
