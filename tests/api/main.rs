//! Black-box tests: the real binary over HTTP, on real Postgres and NATS, with a scripted model and
//! a scripted host. They are one binary, because each would take long to link.

mod access;
mod apply;
mod audit;
mod backtest;
mod capabilities;
mod chat;
mod chat_cli;
mod console;
mod conversation;
mod credentials;
mod dev;
mod eval;
mod executor;
mod faults;
mod gaps;
mod guide;
mod hosts;
mod images;
mod import_openapi;
mod interactions;
mod log;
mod manual;
mod openapi;
mod operations;
mod overload;
mod providers;
mod relay;
mod retention;
mod stored;
mod streaming;
mod support;
mod topics;
mod topology;
mod validate;
mod views;
