//! What a wait makes of every moment of a recorded change. cli/changes.rs has the waits on a real API server.

use std::{sync::Arc, time::Duration};

use capi_status::{
    domain::{
        answer::{WaitOutcome, WaitUpdate},
        object::{CLUSTER, decode::Decoder},
    },
    fleet::{self, Engine, Fleet, OnLeftovers, Settings, TimeSource, Visible, WaitRequest},
};
use futures::StreamExt;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::{changes::judged_at, offline::*, support::*};

async fn wait(fleet: &Arc<Fleet>, recording: &Recording, goal: &str, timeout: Duration) -> WaitUpdate {
    let request = WaitRequest {
        object: CLUSTER.named(Some(recording.namespace().into()), "prod".into()),
        goal: goal.parse().unwrap(),
        timeout,
        fail_when_stuck: !timeout.is_zero(),
        must_exist: false,
        leftovers: OnLeftovers::Show,
        uid: None,
    };
    fleet.clone().wait(request).collect::<Vec<_>>().await.pop().unwrap().unwrap()
}

async fn look(fleet: &Arc<Fleet>, recording: &Recording, goal: &str) -> WaitUpdate {
    wait(fleet, recording, goal, Duration::ZERO).await
}

/// A recording's objects, with one edit to those of a kind.
fn edited(recording: &Recording, kind: &str, edit: impl Fn(&mut Value)) -> Vec<Value> {
    let mut objects = recording.objects().to_vec();
    objects.iter_mut().filter(|object| object["kind"] == kind).for_each(edit);
    objects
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

#[tokio::test]
async fn a_cluster_that_is_not_changing_says_why_it_is_not_ready() {
    let recording = Recording::named("clean-upgrade");
    let paused = edited(recording, "Cluster", |cluster| cluster["spec"]["paused"] = json!(true));
    let unreachable = edited(recording, "Cluster", |cluster| {
        let mut conditions = cluster["status"]["conditions"].as_array_mut().unwrap().iter_mut();
        let probe = conditions.find(|it| it["type"] == "RemoteConnectionProbe").unwrap();
        (probe["status"], probe["lastTransitionTime"]) = (json!("False"), json!(judged_at(recording)));
    });
    for (objects, outcome, words) in [
        (paused, WaitOutcome::CannotTell, ["cannot tell whether", "paused"]),
        (unreachable, WaitOutcome::TimedOut, ["no change is under way", "RemoteConnectionProbe"]),
    ] {
        let update = look(&diagnose(&objects, Some(judged_at(recording))).fleet(), recording, "ready").await;
        assert!(
            update.outcome == outcome && words.iter().all(|it| update.message.contains(it)),
            "{update:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_spec_that_was_just_written_gets_time_to_take_effect() {
    for (name, kind, outcome, seconds) in [
        ("workers-never-join", "nothing", WaitOutcome::Stuck, 0),
        ("workers-never-join", "ClusterClass", WaitOutcome::Stuck, 30),
        ("clean-upgrade", "nothing", WaitOutcome::Met, 0),
        ("clean-upgrade", "ClusterClass", WaitOutcome::Met, 10),
    ] {
        let recording = Recording::named(name);
        let (now, started) = (judged_at(recording), Instant::now());
        let objects = edited(recording, kind, |class| {
            let write =
                json!({"manager": "kubectl", "operation": "Update", "time": now, "fieldsV1": {"f:spec": {}}});
            class["metadata"]["managedFields"] = json!([write]);
            (class["metadata"]["generation"], class["status"]["observedGeneration"]) = (json!(2), json!(2));
        });
        let mut engine =
            Engine::new(Settings { time: TimeSource::Tokio(now, started), ..Settings::default() });
        engine.step(dump(&objects).into_changes(now), now);
        let update = wait(&engine.fleet(), recording, "ready", Duration::from_secs(600)).await;
        assert_eq!((update.outcome, started.elapsed().as_secs()), (outcome, seconds), "{name}, {kind}");
    }
}

#[tokio::test]
async fn the_stream_of_providers_names_a_cluster_once_its_change_waits_for_one() {
    let recording = Recording::named("workers-never-join");
    let objects = edited(recording, "Deployment", |deployment| deployment["status"] = json!({}));
    let members: Vec<_> =
        objects.iter().filter(|it| text(it, "/apiVersion").contains("cluster.x-k8s.io")).collect();
    let mut engine = diagnose(&objects, Some(judged_at(recording)));
    let (fleet, decode) =
        (engine.fleet(), |manifest: &Value| Arc::new(Decoder::default().decode(manifest).unwrap()));
    engine.step(members.iter().map(|it| fleet::Change::Deleted(decode(it).id.clone())), fleet.now());
    let mut providers = Box::pin(fleet.clone().watch_providers(Visible::All));
    let mut blocked = async || {
        let next = tokio::time::timeout(PATIENCE, providers.next()).await.unwrap().unwrap().unwrap();
        next.iter().flat_map(|it| &it.blocked_clusters).map(|id| id.qualified()).next()
    };
    assert_eq!(blocked().await, None);
    engine.step(members.iter().map(|it| fleet::Change::Applied(decode(it))), fleet.now());
    assert_eq!(blocked().await.as_deref(), Some("Cluster workers-never-join/prod"));
}
