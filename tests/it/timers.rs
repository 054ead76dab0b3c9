//! What the engine and the waits do as time passes, on a paused clock.

use std::{sync::Arc, time::Duration};

use capi_status::{
    domain::{
        answer::WaitOutcome,
        object::{MACHINE, decode::Decoder},
        store::{Gap, GapReason, Scope},
    },
    fleet::{Change, Code, Engine, Fleet, Goal, OnLeftovers, Settings, TimeSource, Visible, WaitRequest},
    service::{NamespacedObject, ObjectRequest, Service},
};
use futures::StreamExt;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep},
};

use crate::{
    load::blocked_machines,
    offline::*,
    support::{Recording, eventually_eq},
};

const MOMENT: Duration = Duration::from_millis(10);

/// An engine that runs on the test's clock.
struct Running {
    fleet: Arc<Fleet>,
    changes_tx: mpsc::Sender<Change>,
    cluster: Value,
}

impl Running {
    /// Starts that many seconds after the recording's Cluster was deleted.
    fn start(recording: &str, seconds: i64) -> Self {
        let recording = Recording::named(recording);
        Self::of(recording.objects(), seconds)
    }

    fn of(objects: &[Value], seconds: i64) -> Self {
        let cluster = objects.iter().find(|object| object["kind"] == "Cluster").unwrap().clone();
        let now = deleted_at(&cluster) + SignedDuration::from_secs(seconds);
        let time = TimeSource::Tokio(now, Instant::now());
        let mut engine = Engine::new(Settings { time, hold: Settings::HOLD, ..Settings::default() });
        engine.step(dump(objects).into_changes(now), now);
        let (fleet, (changes_tx, changes_rx)) = (engine.fleet(), mpsc::channel(16));
        tokio::spawn(engine.run(changes_rx));
        Self { fleet, changes_tx, cluster }
    }

    async fn send(&self, change: Change) {
        self.changes_tx.send(change).await.unwrap();
        sleep(MOMENT).await;
    }

    async fn apply(&self, object: &Value) {
        self.send(Change::Applied(Arc::new(Decoder::default().decode(object).unwrap()))).await;
    }

    /// How a wait for the Cluster ends with `failWhenStuck`, and after how many seconds.
    async fn wait(&self, timeout_seconds: u64) -> (WaitOutcome, u64) {
        let request = WaitRequest {
            object: Decoder::default().decode(&self.cluster).unwrap().id,
            goal: Goal::Deleted,
            timeout: Duration::from_secs(timeout_seconds),
            fail_when_stuck: true,
            must_exist: false,
            leftovers: OnLeftovers::Show,
            uid: None,
        };
        let started = Instant::now();
        let mut updates: Vec<_> = self.fleet.clone().wait(request).collect().await;
        (updates.pop().unwrap().unwrap().outcome, started.elapsed().as_secs_f64().round() as u64)
    }
}

fn deleted_at(object: &Value) -> Timestamp {
    serde_json::from_value(object["metadata"]["deletionTimestamp"].clone()).unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_timer_turns_waiting_into_stuck() {
    let running = Running::start("cluster-finalizer", 600);
    sleep(Duration::from_secs(300) - MOMENT).await;
    assert_eq!(spelled(deletions(&running.fleet)[0].state), "WAITING");
    sleep(2 * MOMENT).await;
    let stuck_since = deleted_at(&running.cluster) + Settings::STUCK_AFTER;
    assert_eq!(deletions(&running.fleet)[0].stuck_since, Some(stuck_since));
}

#[tokio::test(start_paused = true)]
async fn an_absence_is_published_once_it_has_held_for_five_seconds() {
    let running = Running::start("control-plane-infra-finalizer", 600);
    let causes = || {
        let deletions = deletions(&running.fleet);
        json!(deletions.iter().flat_map(|it| it.blockers.iter()).map(|it| it.cause).collect::<Vec<_>>())
            .to_string()
    };
    running.send(Change::Deleted(Decoder::default().decode(&running.cluster).unwrap().id)).await;
    sleep(Duration::from_secs(5) - 2 * MOMENT).await;
    assert!(!causes().contains("MISSING_REFERENCE"), "{}", causes());
    sleep(2 * MOMENT).await;
    assert!(causes().contains("MISSING_REFERENCE"), "{}", causes());
}

#[tokio::test(start_paused = true)]
async fn a_wait_times_out_or_fails_thirty_seconds_after_the_deletion_is_overdue() {
    let running = Running::start("cluster-finalizer", 600);
    assert_eq!(running.wait(100).await, (WaitOutcome::TimedOut, 100));
    assert_eq!(running.wait(3600).await, (WaitOutcome::Stuck, 230));
}

#[tokio::test(start_paused = true)]
async fn the_grace_counts_from_a_pause_and_not_from_the_deletion() {
    let running = Running::start("cluster-finalizer", 600);
    let set_paused = async |paused: bool| {
        let mut cluster = running.cluster.clone();
        cluster["metadata"]["finalizers"] = json!(["cluster.cluster.x-k8s.io"]);
        cluster["spec"]["paused"] = json!(paused);
        running.apply(&cluster).await;
    };
    set_paused(true).await;
    assert_eq!(spelled(deletions(&running.fleet)[0].state), "STUCK");
    assert_eq!(running.wait(20).await, (WaitOutcome::TimedOut, 20));
    set_paused(false).await;
    set_paused(true).await;
    // The second pause gets its own grace, which a series of waits shares.
    assert_eq!(running.wait(20).await, (WaitOutcome::TimedOut, 20));
    assert_eq!(running.wait(20).await, (WaitOutcome::Stuck, 10));
}

#[tokio::test(start_paused = true)]
async fn a_blocker_from_before_the_start_gets_the_grace_unless_nothing_has_changed_for_long() {
    assert_eq!(Running::start("paused-cluster", 600).wait(3600).await, (WaitOutcome::Stuck, 30));
    assert_eq!(Running::start("paused-cluster", 3600).wait(3600).await, (WaitOutcome::Stuck, 0));
}

#[tokio::test(start_paused = true)]
async fn the_grace_counts_from_a_controllers_outage_late_in_a_deletion() {
    let running = Running::start("cluster-finalizer", 3600);
    // The deletion is an hour old, and is moving: it waits for infrastructure that was deleted just now.
    let mut cluster = running.cluster.clone();
    cluster["metadata"]["finalizers"] = json!(["cluster.cluster.x-k8s.io"]);
    let target = &cluster["spec"]["infrastructureRef"];
    let infrastructure = json!({"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta2", "kind": target["kind"], "metadata": {
        "name": target["name"], "namespace": cluster["metadata"]["namespace"], "deletionTimestamp": running.fleet.now(),
        "finalizers": ["devcluster.infrastructure.cluster.x-k8s.io"],
    }});
    running.apply(&infrastructure).await;
    running.apply(&cluster).await;
    assert_eq!(running.wait(60).await, (WaitOutcome::TimedOut, 60));

    let mut controller =
        Recording::named("cluster-finalizer").object("Deployment", "capi-controller-manager").clone();
    (controller["spec"]["replicas"], controller["status"]) = (json!(0), json!({}));
    running.apply(&controller).await;
    running.send(Change::Deleted(Decoder::default().decode(&infrastructure).unwrap().id)).await;
    let (outcome, seconds) = running.wait(3600).await;
    assert!(outcome == WaitOutcome::Stuck && (30..=35).contains(&seconds), "{outcome:?} after {seconds} s");
}

#[tokio::test(start_paused = true)]
async fn a_wait_that_becomes_overdue_while_a_kind_is_forbidden_is_unknown_everywhere() {
    use capi_status::domain::{answer::DeletionState, object::MACHINE_POOL, store::Scope};
    for (seconds, state) in [(60, DeletionState::Unknown), (3600, DeletionState::Stuck)] {
        let running = Running::start("infra-cluster-error", seconds);
        let mut silent = Recording::named("infra-cluster-error").object("AWSCluster", "prod").clone();
        silent["status"] = json!({});
        running
            .send(Change::Recorded(
                Scope::all(&MACHINE_POOL),
                crate::incremental::forbidden(running.fleet.now()),
            ))
            .await;
        running.apply(&silent).await;
        sleep(Duration::from_secs(3600)).await;
        let member = running.fleet.object(&Decoder::default().decode(&silent).unwrap().id).unwrap().unwrap();
        assert_eq!((deletions(&running.fleet)[0].state, member.deleting.unwrap().state), (state, state));
    }
}

#[tokio::test(start_paused = true)]
async fn until_a_clusters_absence_is_believed_its_leftovers_cannot_be_told() {
    let running = Running::start("control-plane-infra-finalizer", 600);
    let id = Decoder::default().decode(&running.cluster).unwrap().id;
    let session = Service::new(running.fleet.clone(), None, None).session(None).await.unwrap();
    let request =
        ObjectRequest { kind: "Cluster".into(), name: id.name.clone(), namespace: id.namespace.clone() };
    let counts = || {
        let view = running.fleet.view();
        let page = view.leftovers(&Default::default(), &Visible::All).unwrap();
        (page.total_count, page.gaps.len(), view.summary(None, &Visible::All).unwrap().gaps.len())
    };
    running.send(Change::Deleted(id.clone())).await;
    assert_eq!(counts(), (0, 1, 1));
    let explained = session.explain(&request).await.unwrap();
    assert!(explained.doubt.is_some());
    assert_eq!(explained.or_not_found(&request).unwrap_err().code, Code::CannotTell);
    let object = NamespacedObject { namespace: id.namespace.unwrap(), kind: "Cluster".into(), name: id.name };
    let update = session.wait(object, Default::default()).await.unwrap().next().await.unwrap().unwrap();
    assert!(
        update.message.ends_with("cannot tell yet whether it has left objects behind"),
        "{}",
        update.message
    );

    sleep(Duration::from_secs(5)).await;
    assert_eq!(counts(), (1, 0, 0));
}

#[tokio::test(start_paused = true)]
async fn changes_to_a_large_cluster_are_taken_together_and_none_is_lost() {
    let objects = blocked_machines(400);
    let running = Running::of(&objects, 600);
    let machines = || cluster(&running.fleet).unwrap().machine_count;
    let before = machines();
    sleep(Duration::from_secs(1)).await;
    let mut shown = Vec::new();
    for machine in objects.iter().rev().filter(|object| object["kind"] == "Machine").take(3) {
        running.send(Change::Deleted(Decoder::default().decode(machine).unwrap().id)).await;
        shown.push(before - machines());
    }
    sleep(Duration::from_millis(50)).await;
    assert_eq!((shown, before - machines()), (vec![1, 1, 1], 3));
}

#[test]
fn a_slow_diagnosis_holds_up_no_other_cluster_and_hides_nothing_that_came_later() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().max_blocking_threads(1).build();
    runtime.unwrap().block_on(async {
        let (large, small) =
            (blocked_machines(400), Recording::named("pre-terminate-hook").moved_to("small"));
        let running = Running::of(&[&large, small.objects()].concat(), 600);
        let shown = |namespace: &str| {
            let view = running.fleet.view();
            let published = view.cluster(None, Some(&namespace.into()), &Visible::All).unwrap().unwrap();
            published.report.cluster.clone().unwrap()
        };
        let remove = async |machine: Option<&Value>| {
            running.send(Change::Deleted(Decoder::default().decode(machine.unwrap()).unwrap().id)).await
        };
        // While the result lives, the only spare thread is taken.
        let stall = async || {
            sleep(Duration::from_millis(100)).await;
            let (stall_tx, stall_rx) = std::sync::mpsc::channel::<()>();
            tokio::task::spawn_blocking(move || stall_rx.recv());
            stall_tx
        };
        let is_machine = |object: &&Value| object["kind"] == "Machine";
        let mut machines = large.iter().rev().filter(is_machine);
        let before = [shown("large").machine_count, shown("small").machine_count];

        let stalled = stall().await;
        remove(machines.next()).await;
        remove(small.objects().iter().find(is_machine)).await;
        remove(machines.next()).await;
        assert_eq!([shown("large").machine_count, shown("small").machine_count], [before[0], before[1] - 1]);
        drop(stalled);
        eventually_eq(before[0] - 2, async || shown("large").machine_count).await;

        let stalled = stall().await;
        remove(machines.next()).await;
        let gap = Gap::new(GapReason::Interrupted, "it does not answer");
        running.send(Change::Lost(Scope::all(&MACHINE), gap, running.fleet.now())).await;
        drop(stalled);
        tokio::task::spawn_blocking(|| ()).await.unwrap();
        sleep(MOMENT).await;
        assert!(shown("large").stale_since.is_some() && shown("large").machine_count == before[0] - 3);
    });
}
