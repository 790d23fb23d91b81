//! The services that follow the log: the projector into the views, and the relay into NATS.
//!
//! Neither ever skips an event. One that cannot be handled is tried again, loudly, for ever.

mod health;
mod projector;
mod rebuild;
mod relay;
mod supervise;

pub use health::{Health, Trouble};
pub use projector::{follower_of, install_views, run_projector};
pub use rebuild::rebuild;
pub use relay::{Broker, BrokerFault, run_relay};
