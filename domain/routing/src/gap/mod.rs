//! The turns that went unresolved: why each one did, and what they have in common.

mod cause;
mod profile;
mod request;
mod sorting;
#[cfg(test)]
mod tests;
mod topics;

pub use cause::{Offer, explain};
pub use profile::Profile;
pub use request::{CourtesyEmbeddings, Request};
pub use sorting::{Candidate, Merge, Sorting, sort};
pub use topics::{Report, SAMPLE_SIZE, Sample, Topic, TopicStatus, Trend, members_by_topic};
