//! What a wait makes of every moment of a recorded change. cli/changes.rs has the waits on a real API server.

use std::{sync::Arc, time::Duration};

use capi_status::{
    domain::{
        answer::{WaitOutcome, WaitUpdate},
        object::{CLUSTER, decode::Decoder},
    },
    fleet::{self, Fleet, OnLeftovers, WaitRequest},
};
use futures::StreamExt;

use crate::{changes::judged_at, offline::*, support::*};

async fn look(fleet: &Arc<Fleet>, recording: &Recording, goal: &str) -> WaitUpdate {
    let request = WaitRequest {
        object: CLUSTER.named(Some(recording.namespace().into()), "prod".into()),
        goal: goal.parse().unwrap(),
        timeout: Duration::ZERO,
        fail_when_stuck: false,
        leftovers: OnLeftovers::Show,
        uid: None,
    };
    Box::pin(fleet.clone().wait(request)).next().await.unwrap().unwrap()
}

/// For each goal, how many Machines had been deleted when it was first met, counting from the Cluster's first change.
async fn deleted_when_first_met<const N: usize>(name: &str, goals: [&str; N]) -> [Option<usize>; N] {
    let recording = Recording::named(name);
    let (initial, rows): (Vec<_>, Vec<_>) = recording.trace().iter().partition(|row| row.is_initial());
    let objects: Vec<_> = recording
        .installation()
        .into_iter()
        .chain(initial.iter().filter_map(|row| row.object()))
        .cloned()
        .collect();
    let mut engine = diagnose(&objects, None);
    let (fleet, mut first_met, mut deleted, mut has_begun) = (engine.fleet(), [None; N], 0, false);
    for row in rows {
        let Some(manifest) = row.object() else { continue };
        let object = Arc::new(Decoder::default().decode(manifest).unwrap());
        has_begun |= manifest["kind"] == "Cluster";
        let change = if matches!(row.change, Change::Deleted { .. }) {
            deleted += usize::from(manifest["kind"] == "Machine");
            fleet::Change::Deleted(object.id.clone())
        } else {
            fleet::Change::Applied(object)
        };
        engine.step([change], fleet.now());
        for (goal, first) in
            goals.iter().zip(&mut first_met).filter(|(_, first)| has_begun && first.is_none())
        {
            *first = (look(&fleet, recording, goal).await.outcome == WaitOutcome::Met).then_some(deleted);
        }
    }
    first_met
}

#[tokio::test]
async fn in_an_upgrade_a_condition_waits_for_its_own_part_of_the_cluster() {
    // Three control plane Machines are replaced, then two workers.
    let expected = [
        ("ready", 5),
        ("condition=Available", 5),
        ("condition=RollingOut=False", 5),
        ("condition=WorkerMachinesUpToDate", 5),
        ("condition=ControlPlaneMachinesUpToDate", 3),
        ("condition=ControlPlaneAvailable", 3),
        ("condition=RollingOut", 0),
        ("condition=ControlPlaneInitialized", 0),
        ("condition=Paused=False", 0),
    ];
    let first_met = deleted_when_first_met("clean-upgrade", expected.map(|(goal, _)| goal)).await;
    assert_eq!(first_met, expected.map(|(_, deleted)| Some(deleted)));
}

#[tokio::test]
async fn a_condition_is_not_held_by_a_creation_a_repair_or_a_group_that_is_held_on_purpose() {
    for (name, goal, outcome) in [
        ("no-network-plugin", "condition=ControlPlaneAvailable", WaitOutcome::Met),
        ("remediation-short-circuited", "condition=RollingOut=False", WaitOutcome::Met),
        ("upgrade-deferred", "condition=Available", WaitOutcome::Met),
        ("upgrade-deferred", "condition=ControlPlaneMachinesUpToDate", WaitOutcome::Met),
        ("upgrade-deferred", "condition=WorkerMachinesUpToDate", WaitOutcome::TimedOut),
        ("upgrade-held-by-old-machine", "condition=Available", WaitOutcome::TimedOut),
    ] {
        let recording = Recording::named(name);
        let update =
            look(&diagnose(recording.objects(), Some(judged_at(recording))).fleet(), recording, goal).await;
        assert_eq!(update.outcome, outcome, "{name}, {goal}: {}", update.message);
    }
}
