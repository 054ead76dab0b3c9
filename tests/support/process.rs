//! Child processes, folders and ports that never outlive the test process.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::eventually::{Deadline, PATIENCE};

/// Finds `etcd`, `kube-apiserver`, `kube-controller-manager`, `kubectl`, `helm`, `prometheus` or `promtool`.
pub fn tool(name: &str) -> PathBuf {
    let assets = ["KUBEBUILDER_ASSETS", "PROMETHEUS_ASSETS"]
        .into_iter()
        .filter_map(std::env::var_os)
        .map(PathBuf::from);
    let installed = ["kubernetes", "prometheus"]
        .map(|set| format!("{}/.tools/{set}/bin", env!("CARGO_MANIFEST_DIR")).into());
    let found = assets.chain(installed).map(|folder| folder.join(name)).find(|path| path.is_file());
    found.unwrap_or_else(|| {
        panic!("{name} is not in .tools/: run the tests with scripts/test, which obtains it")
    })
}

/// A command that inherits nothing which could lead it to the developer's own cluster or change its behaviour.
pub fn isolated(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env_clear().env("KUBECONFIG", "/nonexistent/kubeconfig");
    for name in ["PATH", "TMPDIR", "RUST_BACKTRACE", "LLVM_PROFILE_FILE"] {
        command.envs(std::env::var_os(name).map(|value| (name, value)));
    }
    command
}

/// A running program whose output is kept. Dropping it kills the program.
pub struct Process {
    name: String,
    child: Child,
    /// Disarmed once the child is reaped, as its PID may then be reused.
    watchdog: Option<Watchdog>,
    logs: Scratch,
}

/// What a finished program left.
#[derive(Debug)]
pub struct Output {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self::spawn_with_stdin(command, Vec::new())
    }

    pub fn spawn_with_stdin(command: &mut Command, input: Vec<u8>) -> Self {
        let name = command.get_program().display().to_string();
        let logs = Scratch::new();
        let log = |name| File::create(logs.join(name)).expect("create a log file");
        let spawned = command.stdin(Stdio::piped()).stdout(log("stdout")).stderr(log("stderr")).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("cannot start {name}: {error}"));
        let watchdog = Some(Watchdog::new(r#"kill -KILL "$1""#, &child.id().to_string()));
        let mut stdin = child.stdin.take().expect("stdin is piped");
        // A program may exit without reading it all.
        std::thread::spawn(move || stdin.write_all(&input).ok());
        Self { name, child, watchdog, logs }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Standard output so far.
    pub fn stdout(&self) -> String {
        self.log("stdout")
    }

    /// Standard error so far.
    pub fn stderr(&self) -> String {
        self.log("stderr")
    }

    fn log(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.logs.join(name)).unwrap_or_default()).into_owned()
    }

    /// The end of standard error, for a failure message.
    pub fn last_words(&self) -> String {
        let stderr = self.stderr();
        let lines: Vec<_> = stderr.lines().collect();
        format!("{} last logged:\n{}", self.name, lines[lines.len().saturating_sub(30)..].join("\n"))
    }

    /// Sends a signal by name, such as "TERM".
    pub fn signal(&self, signal: &str) {
        assert!(self.watchdog.is_some(), "{} has already exited", self.name);
        let sent = Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", self.pid())).status();
        assert!(sent.is_ok_and(|status| status.success()), "cannot send SIG{signal} to {}", self.name);
    }

    /// Resident memory in bytes.
    pub fn rss(&self) -> u64 {
        let kibibytes = match fs::read_to_string(format!("/proc/{}/status", self.pid())) {
            Ok(status) => {
                status.lines().find_map(|line| line.strip_prefix("VmRSS:")).map(|rss| rss.replace("kB", ""))
            }
            Err(_) => {
                let ps = Command::new("ps").args(["-o", "rss=", "-p", &self.pid().to_string()]).output();
                ps.ok().and_then(|ps| String::from_utf8(ps.stdout).ok())
            }
        };
        1024 * kibibytes.and_then(|rss| rss.trim().parse::<u64>().ok()).expect("the process is running")
    }

    /// `None` while it runs.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        let status = self.child.try_wait().expect("poll a child process")?;
        self.watchdog = None;
        Some(status)
    }

    pub fn assert_running(&mut self) {
        if let Some(status) = self.exit_status() {
            panic!("unexpected {status}; {}", self.last_words());
        }
    }

    /// Waits for it to exit by itself.
    pub async fn finish(&mut self) -> Output {
        let deadline = Deadline::after(2 * PATIENCE);
        loop {
            if let Some(status) = self.exit_status() {
                return Output { code: status.code(), stdout: self.stdout(), stderr: self.stderr() };
            }
            deadline.pause(|| format!("an exit; {}", self.last_words())).await;
        }
    }

    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.watchdog = None;
        self.child.wait().ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Output {
    /// Asserts exit code 0 and gives standard output.
    #[track_caller]
    pub fn success(&self) -> &str {
        assert_eq!(self.code, Some(0), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        &self.stdout
    }

    /// Standard output as JSON, whatever the exit code.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(json) => json,
            Err(error) => panic!("stdout is not JSON ({error}): {self:#?}"),
        }
    }
}

/// Cleans up where destructors do not run: for statics, and after an abort or Ctrl-C.
///
/// It is a shell that reads a pipe which only this process holds, and so wakes when this process ends.
struct Watchdog(Child);

impl Watchdog {
    fn new(script: &str, argument: &str) -> Self {
        let shell = Command::new("sh")
            .args(["-c", &format!("read -r _; {script}"), "watchdog", argument])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Out of the reach of Ctrl-C.
            .process_group(0)
            .spawn();
        Self(shell.expect("start sh"))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// A temporary folder that is removed even if a static owns it.
pub(super) struct Scratch {
    folder: TempDir,
    _watchdog: Watchdog,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = TempDir::with_prefix("capi-status-test-").expect("create a temporary folder");
        // The pause lets the programs that write there die first.
        let _watchdog = Watchdog::new(r#"sleep 1; rm -rf -- "$1""#, &folder.path().to_string_lossy());
        Self { folder, _watchdog }
    }

    pub fn join(&self, name: &str) -> String {
        self.folder.path().join(name).to_string_lossy().into_owned()
    }

    /// Writes a file and gives its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.join(name);
        fs::write(&path, content).expect("write a temporary file");
        path
    }
}

/// A free loopback TCP port that stays ours while nothing listens on it, as during a restart.
///
/// It lies below the range that the kernel hands out, and holding its UDP twin keeps other test runs off it.
pub struct Port {
    pub number: u16,
    _claim: UdpSocket,
}

impl Port {
    pub fn reserve() -> Self {
        let random = RandomState::new();
        let claim = |attempt| {
            let number = 12_000 + (random.hash_one(attempt) % 18_000) as u16;
            let _claim = UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            TcpListener::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            Some(Self { number, _claim })
        };
        (0..1000).find_map(claim).expect("a free loopback port")
    }

    /// Such as `http://127.0.0.1:12345`.
    pub fn url(&self, scheme: &str) -> String {
        format!("{scheme}://127.0.0.1:{}", self.number)
    }
}
