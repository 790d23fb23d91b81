//! The turns that went unresolved: why each one did, and what they have in common.

mod cause;
mod topics;

pub use cause::{Offer, explain};
pub use topics::{Report, Topic, Trend, topics};
