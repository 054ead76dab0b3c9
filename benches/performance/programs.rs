//! Timing whole processes: ours, kubectl and clusterctl.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::fleet::Cluster;
use crate::measure::median;
use crate::support::{ApiServer, Cli, isolated, tool};

/// A command, and what its output must contain.
pub struct Program {
    pub command: Command,
    mentions: Vec<String>,
    code: i32,
}

impl Program {
    pub fn exiting_with(self, code: i32) -> Self {
        Self { code, ..self }
    }

    /// From the start to the exit.
    pub fn time(&mut self) -> Duration {
        self.run().0
    }

    /// Also gives standard output.
    pub fn run(&mut self) -> (Duration, String) {
        let started = Instant::now();
        let output = self.command.output().expect("start a program");
        let time = started.elapsed();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        let missing = self.mentions.iter().find(|&words| !stdout.contains(words) && !stderr.contains(words));
        assert!(
            output.status.code() == Some(self.code) && missing.is_none(),
            "{:?}: {}, and missing is {missing:?}\n{stdout:.3000}\n{stderr:.3000}",
            self.command.get_args(),
            output.status
        );
        (time, stdout.into_owned())
    }

    /// The median of as many runs as fit in `budget`, and of at least one.
    pub fn median_within(&mut self, budget: Duration) -> Duration {
        let mut times = vec![self.time()];
        while times.iter().sum::<Duration>() < budget {
            times.push(self.time());
        }
        median(&times)
    }
}

/// Makes commands that know only the benchmark's API server.
pub struct Programs {
    kubeconfig: String,
    /// Holds kubectl's discovery cache, and files that rows write.
    home: TempDir,
}

impl Programs {
    pub fn new(server: &ApiServer) -> Self {
        Self { kubeconfig: server.kubeconfig().into(), home: TempDir::new().expect("create a folder") }
    }

    pub fn folder(&self) -> &Path {
        self.home.path()
    }

    /// `line` is split at spaces, here and below.
    pub fn ours(&self, line: &str, mentions: Vec<String>) -> Program {
        self.program(Cli::new([""; 0]).command, line, mentions)
    }

    /// Counts the reconcile errors in a log.
    pub fn grep(&self, log: &str) -> Program {
        let mut grep = self.program(isolated("grep"), "-c", Vec::new());
        grep.command.args(["Reconciler error", log]);
        grep
    }

    /// Gets one Cluster, with discovery already cached.
    pub fn kubectl_get(&self, Cluster { namespace, name, .. }: &Cluster) -> Program {
        let line = format!("get clusters.cluster.x-k8s.io {name} -n {namespace}");
        let mut kubectl = self.program(isolated(tool("kubectl")), &line, vec![name.clone()]);
        kubectl.time();
        kubectl
    }

    /// `None` if clusterctl is not on PATH.
    pub fn clusterctl_describe(
        &self,
        cluster: &Cluster,
        flags: &str,
        mentions: Vec<String>,
    ) -> Option<Program> {
        let folders = std::env::var_os("PATH")?;
        let path = std::env::split_paths(&folders).map(|it| it.join("clusterctl")).find(|it| it.is_file())?;
        let mut command = isolated(path);
        // It would ask GitHub for the newest release.
        command.env("CLUSTERCTL_DISABLE_VERSIONCHECK", "true");
        let line = format!("describe cluster {} -n {} {flags}", cluster.name, cluster.namespace);
        Some(self.program(command, &line, mentions))
    }

    fn program(&self, mut command: Command, line: &str, mentions: Vec<String>) -> Program {
        command.args(line.split_whitespace()).env("KUBECONFIG", &self.kubeconfig).env("HOME", self.folder());
        command.current_dir(self.folder());
        Program { command, mentions, code: 0 }
    }
}
