//! A small fleet made from recordings of real controllers, with a teardown and an upgrade that replay in a loop.

mod replay;

use std::{io::Read, sync::Arc};

use anyhow::Result;
use flate2::read::GzDecoder;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use self::replay::{Lap, Trace};
use super::{Source, files::Dump};
use crate::{
    domain::{answer::Workload, object::decode::Decoder, workload::WorkloadObjects},
    fleet::{Change, Engine, Fleet, Settings},
};

macro_rules! recorded {
    ($path:expr) => {
        include_bytes!(concat!("../../recordings/", $path))
    };
}

/// Each snapshot, and how many minutes before the start to date its last change.
const FLEET: [(&[u8], i64); 16] = [
    (recorded!("healthy-cluster.json.gz"), 600),
    (recorded!("before-cluster-delete-hook/snapshot.yaml.gz"), 1),
    (recorded!("cluster-force-removed/snapshot.yaml.gz"), 180),
    (recorded!("control-plane-infra-finalizer/snapshot.yaml.gz"), 40),
    (recorded!("credentials-deleted-first/snapshot.yaml.gz"), 95),
    (recorded!("drain-blocked-by-pdb/snapshot.yaml.gz"), 25),
    (recorded!("foreground-deletion/snapshot.yaml.gz"), 55),
    (recorded!("infra-cluster-error/snapshot.yaml.gz"), 30),
    (recorded!("paused-cluster/snapshot.yaml.gz"), 20),
    (recorded!("several-blockers/snapshot.yaml.gz"), 18),
    (recorded!("volumes-not-detached/snapshot.yaml.gz"), 2),
    (recorded!("changes/class-patch-fails/snapshot.yaml.gz"), 24),
    (recorded!("changes/no-capacity/snapshot.yaml.gz"), 22),
    (recorded!("changes/node-without-provider-id/snapshot.yaml.gz"), 28),
    (recorded!("changes/remediation-short-circuited/snapshot.yaml.gz"), 35),
    (recorded!("changes/upgrade-held-by-old-machine/snapshot.yaml.gz"), 50),
];
/// The workload clusters of the snapshots with a drain, a volume wait or a missing Node, by namespace.
const WORKLOADS: [(&str, &[u8]); 3] = [
    ("drain-blocked-by-pdb", recorded!("drain-blocked-by-pdb/workload.yaml.gz")),
    ("node-without-provider-id", recorded!("changes/node-without-provider-id/workload.yaml.gz")),
    ("volumes-not-detached", recorded!("volumes-not-detached/workload.yaml.gz")),
];
const TRACES: [Trace; 2] = [
    Trace {
        packed: recorded!("clean-teardown/trace.jsonl.gz"),
        namespace: "clean-teardown",
        start_ms: 20_338,
        start_time: "2027-01-02T10:27:30Z",
    },
    Trace {
        packed: recorded!("changes/clean-upgrade/trace.jsonl.gz"),
        namespace: "clean-upgrade",
        start_ms: 346,
        start_time: "2027-01-02T14:58:28Z",
    },
];

/// A query that has an interesting answer in the demo.
pub const QUERY: &str = r#"{ cluster(name: "prod", namespace: "control-plane-infra-finalizer") { deleting { message blockers { kind name reason } } } }"#;

pub fn start(decoder: Decoder, settings: Settings) -> Result<Source> {
    let now = Timestamp::now();
    let mut dump = Dump::default();
    for (packed, minutes) in FLEET {
        let mut list: Value = serde_saphyr::from_str(&unpack(packed)?)?;
        move_in_time(&mut list, &decoder, now - SignedDuration::from_mins(minutes));
        dump.add(&serde_json::to_vec(&list)?, &decoder)?;
    }
    let mut changes: Vec<_> = dump.into_changes(now).collect();
    let (decoder, mut laps) = (Arc::new(decoder), Vec::new());
    for trace in TRACES {
        let mut lap = Lap::new(trace, decoder.clone(), 0, now)?;
        changes.extend(lap.setup()?);
        laps.push(lap);
    }

    let mut engine = Engine::new(Settings { hold: Settings::HOLD, ..settings });
    engine.step(changes, now);
    engine.step(workload_findings(&engine.fleet(), &decoder, now)?, now);
    Source::start(engine, |changes_tx| async move {
        let replays = laps.into_iter().map(|lap| Box::pin(lap.repeat(&changes_tx)));
        let (Err(error), ..) = futures::future::select_all(replays).await;
        error
    })
}

fn workload_findings(fleet: &Fleet, decoder: &Decoder, now: Timestamp) -> Result<Vec<Change>> {
    let mut changes = vec![Change::InspectionEnabled];
    for target in fleet.workload_targets().values().flatten() {
        for (_, packed) in WORKLOADS.iter().filter(|(namespace, _)| target.cluster.namespace == *namespace) {
            let mut list: Value = serde_saphyr::from_str(&unpack(packed)?)?;
            move_in_time(&mut list, decoder, target.object.newest_time().unwrap_or(now));
            let workload = Workload::of(target, &WorkloadObjects::from_list(&list)?, now);
            changes.push(Change::Inspected(Box::new(target.clone()), Arc::new(workload)));
        }
    }
    Ok(changes)
}

fn unpack(packed: &[u8]) -> Result<String> {
    let mut text = String::new();
    GzDecoder::new(packed).read_to_string(&mut text)?;
    Ok(text)
}

/// Shifts every time in a list, so that the newest is `newest`.
fn move_in_time(list: &mut Value, decoder: &Decoder, newest: Timestamp) {
    let items = list["items"].as_array().into_iter().flatten();
    let recorded = items.filter_map(|item| decoder.decode(item).ok()?.newest_time()).max().unwrap_or(newest);
    let shift = SignedDuration::from_secs(newest.as_second() - recorded.as_second());
    rewrite(list, "", &|_, text| Some(time_in(text)?.checked_add(shift).ok()?.to_string()));
}

/// Failing to parse is slow, and most texts are no time.
fn time_in(text: &str) -> Option<Timestamp> {
    if text.ends_with('Z') { text.parse().ok() } else { None }
}

fn rewrite(value: &mut Value, key: &str, replace: &dyn Fn(&str, &str) -> Option<String>) {
    match value {
        Value::String(text) => *text = replace(key, text).unwrap_or_else(|| std::mem::take(text)),
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, key, replace)),
        Value::Object(members) => members.iter_mut().for_each(|(key, member)| rewrite(member, key, replace)),
        _ => {}
    }
}
