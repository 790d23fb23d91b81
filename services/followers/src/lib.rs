//! The services that follow the log: the projector into the views, and the relay into NATS.
//!
//! Neither ever skips an event. One that cannot be handled is tried again, loudly, for ever.

mod projector;
mod rebuild;
mod relay;
mod supervise;

pub use projector::{follower_of, install_views, run_projector};
pub use rebuild::rebuild;
pub use relay::{RelaySettings, run_relay};
pub use supervise::Health;
