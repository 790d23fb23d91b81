//! What `forgium dev` and the tests need to run on one machine with no set-up.

mod data_dir;
pub mod demo;
mod nats;
mod postgres;
mod programs;
mod server;

pub use data_dir::{DataDir, random_secret};
pub use nats::Nats;
pub use postgres::Postgres;
pub use server::{Server, free_port};
