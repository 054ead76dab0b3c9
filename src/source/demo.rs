//! A small fleet made from recordings of real controllers, with one teardown that replays in a loop.

use std::{io::Read, sync::Arc, time::Duration};

use anyhow::Result;
use flate2::read::GzDecoder;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::Value;
use tokio::{sync::mpsc, time::Instant};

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
const FLEET: [(&[u8], i64); 11] = [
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
];
/// The workload clusters of the snapshots with a drain or a volume wait, by namespace.
const WORKLOADS: [(&str, &[u8]); 2] = [
    ("drain-blocked-by-pdb", recorded!("drain-blocked-by-pdb/workload.yaml.gz")),
    ("volumes-not-detached", recorded!("volumes-not-detached/workload.yaml.gz")),
];
const TEARDOWN: &[u8] = recorded!("clean-teardown/trace.jsonl.gz");
const REPLAY_SPEED: u32 = 2;
/// How long the replayed cluster stays gone, and how long healthy, between teardowns.
const REST: Duration = Duration::from_secs(3);

/// A query that has an interesting answer in the demo.
pub const QUERY: &str = r#"{ cluster(name: "prod", namespace: "control-plane-infra-finalizer") { deleting { message blockers { kind name reason } } } }"#;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TraceRow {
    at_ms: u64,
    r#type: String,
    object: Option<Value>,
}

pub fn start(decoder: Decoder, settings: Settings) -> Result<Source> {
    let now = Timestamp::now();
    let mut dump = Dump::default();
    for (packed, minutes) in FLEET {
        let mut list: Value = serde_saphyr::from_str(&unpack(packed)?)?;
        move_in_time(&mut list, &decoder, now - SignedDuration::from_mins(minutes));
        dump.add(&serde_json::to_vec(&list)?, &decoder)?;
    }
    let mut rows: Vec<TraceRow> =
        unpack(TEARDOWN)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    rows.retain(|row| {
        row.object.as_ref().is_some_and(|object| object["metadata"]["namespace"] == "clean-teardown")
    });

    let mut engine = Engine::new(Settings { hold: Settings::HOLD, ..settings });
    let (setup, teardown) = lap(&rows, 0, &decoder);
    engine.step(dump.into_changes(now).chain(setup), now);
    engine.step(workload_findings(&engine.fleet(), &decoder, now)?, now);
    Source::start(engine, |changes_tx| async move {
        let Err(error) = replay(&rows, teardown, &decoder, changes_tx).await;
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

type Timeline = Vec<(Duration, Change)>;

async fn replay(
    rows: &[TraceRow],
    mut teardown: Timeline,
    decoder: &Decoder,
    changes_tx: mpsc::Sender<Change>,
) -> Result<std::convert::Infallible> {
    let mut number = 0;
    loop {
        // The first lap starts at once, so that there is a deletion in progress from the start.
        let start = Instant::now();
        for (at, change) in teardown {
            tokio::time::sleep_until(start + at).await;
            changes_tx.send(change).await?;
        }
        tokio::time::sleep(REST).await;
        number += 1;
        let setup;
        (setup, teardown) = lap(rows, number, decoder);
        for change in setup {
            changes_tx.send(change).await?;
        }
        tokio::time::sleep(REST).await;
    }
}

/// The healthy cluster, and its teardown from the moment that it is deleted, with UIDs of their own.
fn lap(rows: &[TraceRow], number: u32, decoder: &Decoder) -> (Vec<Change>, Timeline) {
    let mut objects =
        Value::from_iter([("items", rows.iter().filter_map(|row| row.object.clone()).collect::<Value>())]);
    move_in_time(&mut objects, decoder, Timestamp::now());
    rewrite(&mut objects, "", &|key, text| {
        (key == "uid").then(|| format!("{}{number:04x}", &text[..text.len().saturating_sub(4)]))
    });
    let objects = objects["items"].as_array().into_iter().flatten().map(|object| decoder.decode(object));
    let changes: Vec<_> =
        rows.iter().zip(objects).filter_map(|(row, object)| Some((row, object.ok()?))).collect();
    let deleted_at = changes.iter().find(|(_, object)| object.is_deleting()).map_or(0, |(row, _)| row.at_ms);

    let (mut setup, mut teardown) = (Vec::new(), Vec::new());
    for (row, object) in changes {
        let change = if row.r#type == "DELETED" {
            Change::Deleted(object.id)
        } else {
            Change::Applied(Arc::new(object))
        };
        match row.at_ms.checked_sub(deleted_at) {
            Some(elapsed) => teardown.push((Duration::from_millis(elapsed) / REPLAY_SPEED, change)),
            None => setup.push(change),
        }
    }
    (setup, teardown)
}

/// Shifts every time in a list, so that the newest is `newest`.
fn move_in_time(list: &mut Value, decoder: &Decoder, newest: Timestamp) {
    let items = list["items"].as_array().into_iter().flatten();
    let recorded = items.filter_map(|item| decoder.decode(item).ok()?.newest_time()).max().unwrap_or(newest);
    let shift = SignedDuration::from_secs(newest.as_second() - recorded.as_second());
    rewrite(list, "", &|_, text| Some(text.parse::<Timestamp>().ok()?.checked_add(shift).ok()?.to_string()));
}

fn rewrite(value: &mut Value, key: &str, replace: &dyn Fn(&str, &str) -> Option<String>) {
    match value {
        Value::String(text) => *text = replace(key, text).unwrap_or_else(|| std::mem::take(text)),
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, key, replace)),
        Value::Object(members) => members.iter_mut().for_each(|(key, member)| rewrite(member, key, replace)),
        _ => {}
    }
}
