//! The command line: one file per subcommand. They ask through [`backend`], and write through [`render`].

mod backend;
mod cluster_flags;
mod completions;
mod logging;
mod manual;
mod names;
mod providers;
mod render;
mod serve;
mod snapshot;
mod sources;
mod terminal;
mod wait;
mod why;

use std::{path::Path, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use tokio::runtime;

/// Says what a Cluster API cluster is waiting for, why, and what to do about it.
#[derive(Parser)]
#[command(name = "capi-status", bin_name = program(), version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Say what holds up a creation, a change or a deletion, and what to do about it
    Why(why::Arguments),
    /// Wait until a Cluster is ready, or an object is gone or has a condition, and show what holds it
    Wait(wait::Arguments),
    /// Show the health of each provider's controllers
    Providers(providers::Arguments),
    /// Dump what a diagnosis reads, without specs or Secret data, for --from-file and bug reports
    Snapshot(snapshot::Arguments),
    /// Serve GraphQL, REST and the status page
    Serve(serve::Arguments),
    /// Explain a blocker's cause: what it means, and what to do
    Manual(manual::Arguments),
    /// Print a shell's completion script
    Completions(completions::Arguments),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
}

/// A mistake in the arguments that clap cannot see. It exits with 2, as clap's own do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct WrongUsage(String);

const WRONG_USAGE: u8 = 2;

/// The command as the user types it.
fn program() -> &'static str {
    let path = std::env::args_os().next().unwrap_or_default();
    let is_plugin = Path::new(&path).file_stem().is_some_and(|name| name == "kubectl-capi_status");
    if is_plugin { "kubectl capi-status" } else { "capi-status" }
}

pub fn run() -> ExitCode {
    let command = match Cli::command().try_get_matches().and_then(|found| Cli::from_arg_matches(&found)) {
        Ok(cli) => cli.command,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(mistake) => {
            terminal::tell(mistake.render().to_string().trim_end());
            return WRONG_USAGE.into();
        }
    };
    #[expect(deprecated, reason = "kube uses ring, and one provider has to serve every TLS user")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    command.run().unwrap_or_else(|error| {
        terminal::tell(&format!("error: {error:#}"));
        if error.is::<WrongUsage>() { WRONG_USAGE.into() } else { ExitCode::FAILURE }
    })
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Why(arguments) => block_on(arguments.source.is_direct(), why::run(arguments)),
            Self::Wait(arguments) => block_on(arguments.source.is_direct(), wait::run(arguments)),
            Self::Providers(arguments) => block_on(arguments.source.is_direct(), providers::run(arguments)),
            Self::Snapshot(arguments) => block_on(arguments.source.is_direct(), snapshot::run(arguments)),
            Self::Serve(arguments) => block_on(true, serve::run(arguments)),
            Self::Manual(arguments) => manual::run(arguments),
            Self::Completions(arguments) => completions::run(arguments),
        }
    }
}

/// Worker threads help only when lists from the API server have to be decoded.
fn block_on(with_threads: bool, command: impl Future<Output = Result<ExitCode>>) -> Result<ExitCode> {
    let mut builder = if with_threads {
        runtime::Builder::new_multi_thread()
    } else {
        runtime::Builder::new_current_thread()
    };
    let runtime = builder.enable_all().build()?;
    let outcome = runtime.block_on(command);
    runtime.shutdown_background();
    outcome
}
