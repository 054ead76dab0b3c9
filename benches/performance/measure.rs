//! Statistics, and what Linux says of a process.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::support::Process;

/// The value that this share of the samples does not exceed.
pub fn quantile<T: PartialOrd + Copy>(samples: &[T], share: f64) -> T {
    let mut sorted = samples.to_vec();
    sorted.sort_by(|a, b| a.partial_cmp(b).expect("samples are numbers"));
    sorted[((sorted.len() as f64 * share).ceil() as usize).max(1) - 1]
}

pub fn median<T: PartialOrd + Copy>(samples: &[T]) -> T {
    quantile(samples, 0.5)
}

/// Resident bytes once the allocator has had time to return what was freed.
pub async fn steady_memory(process: &Process) -> u64 {
    tokio::time::sleep(Duration::from_secs(2)).await;
    process.rss()
}

/// The most resident bytes while `work` ran.
pub async fn peak_memory(process: &Process, work: impl Future<Output = ()>) -> u64 {
    fs::write(format!("/proc/{}/clear_refs", process.pid()), "5").expect("reset the peak");
    work.await;
    peak_since_start(process)
}

pub fn peak_since_start(process: &Process) -> u64 {
    proc_bytes(&format!("{}/status", process.pid()), "VmHWM")
}

/// The most resident bytes of a command that succeeds, as last seen before it ended.
pub fn peak_of_run(command: &mut Command) -> u64 {
    let mut child = command.stdout(Stdio::null()).spawn().expect("start a program");
    let mut peak = 0;
    while child.try_wait().expect("wait for a program").is_none() {
        peak = proc_kibibytes(&format!("{}/status", child.id()), "VmHWM").map_or(peak, |size| 1024 * size);
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(child.wait().is_ok_and(|status| status.success()), "{command:?}");
    peak
}

/// User and system time of all its threads, in steps of 10 ms.
pub fn cpu_time(process: &Process) -> Duration {
    let stat = fs::read_to_string(format!("/proc/{}/stat", process.pid())).expect("the process is running");
    let (_, after_name) = stat.rsplit_once(") ").expect("the name is in brackets");
    let ticks = after_name.split(' ').skip(11).take(2).map(|ticks| ticks.parse::<u64>().expect("a count"));
    Duration::from_millis(10 * ticks.sum::<u64>())
}

pub fn hardware() -> String {
    let cores = std::thread::available_parallelism().expect("count the cores");
    let model = proc_field("cpuinfo", "model name").unwrap_or_else(|| std::env::consts::ARCH.into());
    format!("{cores} cores ({model}), {:.0} GB of memory", proc_bytes("meminfo", "MemTotal") as f64 / 1e9)
}

fn proc_field(file: &str, name: &str) -> Option<String> {
    let lines = fs::read_to_string(format!("/proc/{file}")).ok()?;
    lines.lines().find_map(|line| Some(line.strip_prefix(name)?.split_once(':')?.1.trim().to_owned()))
}

fn proc_kibibytes(file: &str, name: &str) -> Option<u64> {
    proc_field(file, name)?.strip_suffix(" kB")?.parse().ok()
}

fn proc_bytes(file: &str, name: &str) -> u64 {
    1024 * proc_kibibytes(file, name).unwrap_or_else(|| panic!("no {name} in /proc/{file}"))
}
