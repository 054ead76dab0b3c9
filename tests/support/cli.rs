//! Running the real binary's commands.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use super::process::{Output, Process, isolated};

/// The one that Cargo built, unless the benchmark is told to measure another.
pub static BINARY: OnceLock<PathBuf> = OnceLock::new();

/// Runs `capi-status` to its end, with no kubeconfig unless the arguments name one.
pub async fn run(args: &[&str]) -> Output {
    Cli::new(args).run().await
}

/// A `capi-status` command. Of the environment it sees only what is given here.
pub struct Cli {
    /// For a benchmark to time by itself.
    pub command: Command,
    stdin: Vec<u8>,
}

impl Cli {
    pub fn new(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut command = isolated(BINARY.get_or_init(|| env!("CARGO_BIN_EXE_capi-status").into()));
        command.args(args);
        Self { command, stdin: Vec::new() }
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn kubeconfig(self, path: &str) -> Self {
        self.env("KUBECONFIG", path)
    }

    pub fn stdin(self, input: impl Into<Vec<u8>>) -> Self {
        Self { stdin: input.into(), ..self }
    }

    /// Starts it in the background, as for `wait`.
    pub fn spawn(mut self) -> Process {
        Process::spawn_with_stdin(&mut self.command, self.stdin)
    }

    pub async fn run(self) -> Output {
        self.spawn().finish().await
    }
}
