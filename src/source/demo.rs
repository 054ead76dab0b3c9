//! A small fleet made from recordings of real controllers, with a teardown and an upgrade that replay in a loop.

mod replay;

use std::{collections::BTreeMap, io::Read, sync::Arc};

use anyhow::Result;
use flate2::read::GzDecoder;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use self::replay::{Lap, Trace};
use super::{Source, files::Dump};
use crate::{
    domain::{answer::Workload, object::decode::Decoder, workload::WorkloadObjects},
    fleet::{Change, Engine, Fleet, Settings, finding_key},
};

macro_rules! recorded {
    ($path:expr) => {
        include_bytes!(concat!("../../recordings/", $path))
    };
}

type Packed = &'static [u8];

/// Each snapshot, how many minutes before the start to date its last change, and its workload cluster.
const FLEET: [(Packed, i64, Option<Packed>); 16] = [
    (recorded!("healthy-cluster.json.gz"), 600, None),
    (recorded!("before-cluster-delete-hook/snapshot.yaml.gz"), 1, None),
    (recorded!("cluster-force-removed/snapshot.yaml.gz"), 180, None),
    (recorded!("control-plane-infra-finalizer/snapshot.yaml.gz"), 40, None),
    (recorded!("credentials-deleted-first/snapshot.yaml.gz"), 95, None),
    (
        recorded!("drain-blocked-by-pdb/snapshot.yaml.gz"),
        25,
        Some(recorded!("drain-blocked-by-pdb/workload.yaml.gz")),
    ),
    (recorded!("foreground-deletion/snapshot.yaml.gz"), 55, None),
    (recorded!("infra-cluster-error/snapshot.yaml.gz"), 30, None),
    (recorded!("paused-cluster/snapshot.yaml.gz"), 20, None),
    (recorded!("several-blockers/snapshot.yaml.gz"), 18, None),
    (
        recorded!("volumes-not-detached/snapshot.yaml.gz"),
        2,
        Some(recorded!("volumes-not-detached/workload.yaml.gz")),
    ),
    (recorded!("changes/class-patch-fails/snapshot.yaml.gz"), 24, None),
    (recorded!("changes/no-capacity/snapshot.yaml.gz"), 22, None),
    (
        recorded!("changes/node-without-provider-id/snapshot.yaml.gz"),
        28,
        Some(recorded!("changes/node-without-provider-id/workload.yaml.gz")),
    ),
    (recorded!("changes/remediation-short-circuited/snapshot.yaml.gz"), 35, None),
    (recorded!("changes/upgrade-held-by-old-machine/snapshot.yaml.gz"), 50, None),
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
    let mut workloads = BTreeMap::new();
    for (packed, minutes, workload) in FLEET {
        let mut list = unpack(packed)?;
        let shift = shift_to(now - SignedDuration::from_mins(minutes), &list, &decoder);
        move_in_time(&mut list, shift);
        dump.add(&serde_json::to_vec(&list)?, &decoder)?;
        if let Some(packed) = workload {
            let mut inside = unpack(packed)?;
            move_in_time(&mut inside, shift);
            // Nodes are matched with the management cluster's Machines.
            let machines: Vec<_> = items(&list).filter(|item| item["kind"] == "Machine").collect();
            let namespace = machines[0]["metadata"]["namespace"].as_str().unwrap_or_default().to_owned();
            let both = json!({"items": items(&inside).chain(machines).collect::<Vec<_>>()});
            workloads.insert(namespace, WorkloadObjects::from_list(&both)?);
        }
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
    engine.step(workload_findings(&engine.fleet(), &workloads, now), now);
    Source::start(engine, |changes_tx| async move {
        let replays = laps.into_iter().map(|lap| Box::pin(lap.repeat(&changes_tx)));
        let (Err(error), ..) = futures::future::select_all(replays).await;
        error
    })
}

/// `workloads` are by namespace.
fn workload_findings(
    fleet: &Fleet,
    workloads: &BTreeMap<String, WorkloadObjects>,
    now: Timestamp,
) -> Vec<Change> {
    let mut changes = vec![Change::InspectionEnabled];
    for (id, targets) in fleet.workload_targets() {
        if let Some(objects) = workloads.get(&*id.namespace) {
            let findings =
                targets.iter().map(|target| (finding_key(target), Workload::of(target, objects, now)));
            changes.push(Change::Inspected(id, findings.collect()));
        }
    }
    changes
}

fn unpack(packed: Packed) -> Result<Value> {
    let mut text = String::new();
    GzDecoder::new(packed).read_to_string(&mut text)?;
    Ok(serde_saphyr::from_str(&text)?)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list["items"].as_array().into_iter().flatten()
}

/// How far to move a list's times, so that the newest is `newest`.
fn shift_to(newest: Timestamp, list: &Value, decoder: &Decoder) -> SignedDuration {
    let recorded = items(list).filter_map(|item| decoder.decode(item).ok()?.newest_time()).max();
    SignedDuration::from_secs(newest.as_second() - recorded.unwrap_or(newest).as_second())
}

fn move_in_time(list: &mut Value, shift: SignedDuration) {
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
