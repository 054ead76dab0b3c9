//! Structured logs, on standard error.

use std::io::{IsTerminal, stderr};

use clap::ValueEnum;
use tracing_subscriber::EnvFilter;

/// These log whole response bodies and frames, which hold specs and tokens, so no filter turns them on.
const SILENCED: [&str; 5] = ["kube_client", "kube_runtime", "tungstenite", "tokio_tungstenite", "rustls"];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum LogFormat {
    /// Text on a terminal, JSON elsewhere
    Auto,
    Text,
    Json,
}

/// `RUST_LOG` overrides the default level.
pub fn init(format: LogFormat, default_level: &str) {
    let chosen = std::env::var("RUST_LOG").unwrap_or_else(|_| default_level.into());
    let allowed = chosen
        .split(',')
        .filter(|directive| !SILENCED.iter().any(|silenced| directive.trim().starts_with(silenced)));
    let directives: Vec<_> =
        allowed.map(String::from).chain(SILENCED.map(|target| format!("{target}=off"))).collect();
    let logs = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(directives.join(",")))
        .with_writer(stderr)
        .with_target(false);
    if format == LogFormat::Json || format == LogFormat::Auto && !stderr().is_terminal() {
        logs.json().flatten_event(true).init();
    } else {
        logs.with_ansi(console::colors_enabled_stderr()).init();
    }
}
