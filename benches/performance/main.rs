//! The benchmark: fleets on a real API server, each figure beside a baseline. docs/performance.md has the method.

#[path = "../../tests/support/mod.rs"]
mod support;

mod baselines;
mod fleet;
mod load;
mod measure;
mod programs;
mod raw_watch;
mod report;
mod rows;
mod stand;
mod subscriber;

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use clap::{Parser, Subcommand};
use futures::FutureExt;

use baselines::Baseline;
use fleet::Size;
use report::Report;
use rows::Rows;
use stand::Stand;

/// The service's allocator, so that the baselines which run from this binary differ from it only in their code.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Measures capi-status against baselines, and prints Markdown tables.
#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
struct Arguments {
    /// The fleets to measure, smallest first
    #[arg(long, value_delimiter = ',', default_value = "small,large")]
    fleets: Vec<Size>,
    /// The rows to measure on each of them [default: all; on the large fleet ready, memory and scale]
    #[arg(long, value_delimiter = ',')]
    rows: Vec<Rows>,
    /// Measure this build of capi-status instead of Cargo's
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Cargo passes this last
    #[arg(long, hide = true, global = true)]
    bench: bool,
    #[command(subcommand)]
    mode: Option<Mode>,
}

#[derive(Subcommand)]
enum Mode {
    /// Load a fleet, print its kubeconfig's path, and keep the API server up until Ctrl-C
    Hold { fleet: Size },
    #[command(flatten)]
    Baseline(Baseline),
}

#[tokio::main]
async fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match arguments.mode {
        Some(Mode::Baseline(baseline)) => baseline.run().await,
        Some(Mode::Hold { fleet }) => hold(fleet).await,
        None => return measure(arguments).await,
    }
    ExitCode::SUCCESS
}

async fn hold(size: Size) {
    prepare();
    let (fleet, server) = fleet::Fleet::load(size).await;
    eprintln!("{fleet}\nThe API server stays up until Ctrl-C.");
    println!("{}", server.kubeconfig());
    tokio::signal::ctrl_c().await.expect("listen for Ctrl-C");
}

/// Fails if an answer was wrong or a row could not be measured. A missed target is a result.
async fn measure(arguments: Arguments) -> ExitCode {
    prepare();
    if let Some(binary) = arguments.binary {
        let binary = binary.canonicalize().expect("--binary names a file");
        support::BINARY.set(binary).expect("nothing has run yet");
    }
    let (mut report, mut smallest) = (Report::default(), None::<Stand>);
    for size in arguments.fleets {
        // Earlier rows leave its API server with gigabytes, which the next one needs.
        if let Some(smallest) = &mut smallest {
            smallest.server.kill();
            smallest.server.restart().await;
            smallest.restart_service().await;
        }
        let mut stand = Stand::start(size).await;
        report.begin(&stand.fleet);
        for rows in Rows::chosen(&arguments.rows, size) {
            let started = Instant::now();
            let measured = AssertUnwindSafe(rows.measure(&mut stand, smallest.as_ref(), &mut report));
            if measured.catch_unwind().await.is_err() {
                report.fail(format!("{rows:?}"));
            }
            eprintln!("{rows:?} took {:.0?}", started.elapsed());
        }
        smallest.get_or_insert(stand);
    }
    println!("{report}");
    if report.is_whole() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Obtains the Kubernetes programs, and allows this process and its children a socket for each subscriber.
fn prepare() {
    let mut tools = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/tools"));
    let mut limit = Command::new("prlimit");
    limit.args(["--nofile=12000:", "--pid", &std::process::id().to_string()]);
    for command in [&mut tools, &mut limit] {
        let status = command.stdout(Stdio::null()).status();
        assert!(status.as_ref().is_ok_and(|status| status.success()), "{command:?} failed: {status:?}");
    }
}
