//! What the integration tests and the benchmark stand on: a real API server, the recordings, and the real binary.
//!
//! Helpers panic with an explanation instead of returning errors. Every process they start dies with its handle, or
//! at the latest with the test process.

// Each binary that includes this module uses only a part of it.
#![allow(dead_code, unused_imports)]

mod api_server;
mod audit;
mod cli;
mod client;
mod eventually;
mod https;
mod kubelet;
mod process;
mod proxy;
mod rbac;
mod recording;
mod service;
mod shared;
mod store;
mod streams;
mod tls;
mod tunnel;

pub use api_server::{ApiServer, ApiServerOptions};
pub use audit::AuditedRequest;
pub use cli::{BINARY, Cli, run};
pub use client::{Client, Reply};
pub use eventually::{PATIENCE, eventually, eventually_eq, eventually_within};
pub use https::HttpsServer;
pub use kubelet::{CONTROLLERS, LEADER, as_of_now, start_kubelet};
pub use process::{Output, Port, Process, isolated, tool};
pub use proxy::{Proxy, serve_locally};
pub use rbac::{Grant, ServiceAccount, rule};
pub use recording::{
    Change, Expected, ExpectedBlocker, Mark, PLANTED_TOKEN, Recording, Row, Target, healthy_cluster, relocate,
};
pub use service::{Service, ServiceOptions};
pub use shared::Flavour;
pub use streams::{GraphqlSocket, Sse, SseEvent};
pub use tls::Certificate;
pub use tunnel::{Traffic, Tunnel};

/// The string at a JSON pointer, or "" if there is none.
pub fn text<'a>(value: &'a serde_json::Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(|found| found.as_str()).unwrap_or_default()
}
