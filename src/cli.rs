//! The command line: one file per subcommand.

mod logging;
mod serve;
mod sources;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Says what a Cluster API deletion is waiting for, why, and what to do about it.
#[derive(Parser)]
#[command(name = "capi-status", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve GraphQL, REST and the status page
    Serve(serve::Arguments),
}

pub fn run() -> ExitCode {
    let cli = Cli::parse();
    #[expect(deprecated, reason = "kube uses ring, and one provider has to serve every TLS user")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let outcome = tokio::runtime::Runtime::new().map_err(anyhow::Error::from).and_then(|runtime| {
        let outcome = runtime.block_on(match cli.command {
            Command::Serve(arguments) => serve::run(arguments),
        });
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}
