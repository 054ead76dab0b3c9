//! Reading a large log, against grep.

use std::{fs, time::Duration};

use crate::{
    measure::peak_since_start,
    programs::Programs,
    report::{Figure, Report, Target},
    stand::Stand,
    support::{Recording, Service},
};

const LOG_BYTES: usize = 200_000_000;
const BUDGET: Duration = Duration::from_secs(3);

/// The log is a recorded one over and over, so its share of errors is a real one.
pub async fn measure(stand: &Stand, report: &mut Report) {
    let (programs, recording) = (Programs::new(&stand.server), Recording::only_in_logs());
    let (objects, log) = (recording.file("snapshot.yaml.gz"), programs.folder().join("manager.log"));
    let (objects, log, recorded) =
        (objects.display().to_string(), log.display().to_string(), recording.core_log());
    fs::write(&log, recorded.repeat(LOG_BYTES / recorded.len())).expect("write the log");

    let mut why = programs.ours(&format!("why -A -f {objects} -f {log}"), vec!["WRITE_REJECTED".into()]);
    let (ours, grep) = (why.median_within(BUDGET), programs.grep(&log).median_within(BUDGET));
    let grep = ("`grep -c`", Figure::Time(grep));
    report.row("`why` with a log of 200 MB", Figure::Time(ours), grep, Target::RatioAtMost(2.0));

    let peak =
        async |arguments: &[&str]| Figure::Bytes(peak_since_start(&Service::start(arguments).await.process));
    let without = ("without the log", peak(&["--from-file", &objects]).await);
    let with = peak(&["--from-file", &objects, "--from-file", &log]).await;
    report.row("Peak memory with a log of 200 MB", with, without, Target::RatioAtMost(1.2));
}
