//! What a turn has spent so far.

use std::time::Duration;

use forgium_core::event::{Timing, Usage};

#[derive(Default)]
pub(crate) struct Meter {
    pub usage: Usage,
    pub in_model: Duration,
    pub in_endpoint: Duration,
    pub endpoint_called: bool,
    /// The model whose selection was used, if not the first.
    pub selected_by: Option<String>,
}

impl Meter {
    pub fn timing(&self, total: Duration) -> Timing {
        Timing {
            total_ms: milliseconds(total),
            model_ms: milliseconds(self.in_model),
            endpoint_ms: milliseconds(self.in_endpoint),
        }
    }
}

pub(crate) fn milliseconds(span: Duration) -> u64 {
    u64::try_from(span.as_millis()).unwrap_or(u64::MAX)
}
