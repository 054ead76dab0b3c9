//! Waits over REST and GraphQL. faults.rs has those that meet an outage, and timers.rs those that take time.

use serde_json::{Value, json};

use crate::{live::cluster_path, support::*};

async fn serve(case: &str, namespace: &str) -> (Recording, &'static ApiServer, Service) {
    let recording = Recording::named(case).moved_to(namespace);
    let server = recording.shared_server().await;
    server.load(recording.objects()).await;
    let service = Service::watching(server, &["-n", namespace, "--stuck-after", "1s"]).await;
    (recording, server, service)
}

async fn outcome(service: &Service, path: &str) -> (u16, String) {
    let reply = service.get(path).await;
    (reply.status, format!("{}{}", text(&reply.json, "/outcome"), text(&reply.json, "/code")))
}

#[tokio::test]
async fn each_outcome_has_its_status() {
    let (recording, _, service) = serve("control-plane-infra-finalizer", "waits-status").await;
    let wait = format!("{}/wait", cluster_path(&recording));
    let objects = "/api/v1/namespaces/waits-status/objects";
    let expectations = [
        (format!("{wait}?timeout=0s"), 412, "TIMED_OUT"),
        (format!("{wait}?failWhenStuck=true"), 409, "STUCK"),
        (format!("{objects}/machines/prod-qnqsv-f5l56/wait?failWhenStuck=true"), 409, "STUCK"),
        (
            format!("{objects}/KubeadmConfig/prod-qnqsv-f5l56/wait?failWhenStuck=true&timeout=0s"),
            412,
            "TIMED_OUT",
        ),
        (format!("{wait}?for=condition=Deleting"), 200, "MET"),
        (format!("{wait}?for=condition=available=false"), 200, "MET"),
        (format!("{wait}?for=condition=Available&timeout=0s"), 412, "TIMED_OUT"),
        (format!("{wait}?uid=an-earlier-one"), 200, "MET"),
        ("/api/v1/namespaces/unwatched/clusters/prod/wait".into(), 503, "CANNOT_TELL"),
        (format!("{objects}/mashine/prod-qnqsv-f5l56/wait"), 400, "BAD_REQUEST"),
        (format!("{wait}?for=gone"), 400, "BAD_REQUEST"),
        (format!("{wait}?timeout=10"), 400, "BAD_REQUEST"),
        (format!("{wait}?fail_when_stuck=true"), 400, "BAD_REQUEST"),
    ];
    for (path, status, word) in expectations {
        assert_eq!(outcome(&service, &path).await, (status, word.into()), "{path}");
    }

    let timed_out = service.get(&format!("{wait}?timeout=0s")).await.json;
    assert_eq!(timed_out["uid"], recording.object("Cluster", "prod")["metadata"]["uid"]);
    assert!(text(&timed_out, "/blockers/0/remedies/1/command").contains("backup.example.com/snapshot"));
    let absent = service.get("/api/v1/namespaces/waits-status/clusters/other/wait").await.success();
    assert_eq!((&absent["neverSeen"], &absent["uid"]), (&json!(true), &Value::Null));
}

#[tokio::test]
async fn a_wait_is_pinned_to_one_uid_and_can_go_on_to_the_leftovers() {
    let (recording, server, service) = serve("clean-teardown", "waits-uid").await;
    let wait = format!("{}/wait", cluster_path(&recording));
    let mut pinned = service.sse(&wait).await;
    let first = pinned.next_json().await;
    assert_eq!(
        (text(&first, "/outcome"), text(&first, "/message")),
        ("WAITING", "Cluster prod is not being deleted")
    );

    let mut successor = recording.object("Cluster", "prod").clone();
    successor["metadata"]["uid"] = json!("00000000-0000-4000-8000-000000000002");
    server.load([&successor]).await;
    let last = pinned.next_json().await;
    assert_eq!((&last["outcome"], &last["uid"]), (&json!("MET"), &first["uid"]));

    let mut thorough = service.sse(&format!("{wait}?leftovers=true")).await;
    assert_eq!(thorough.next_json().await["uid"], successor["metadata"]["uid"]);
    server.remove([&successor]).await;
    let left = loop {
        let update = thorough.next_json().await;
        assert_eq!(update["outcome"], "WAITING");
        if text(&update, "/message").contains("behind") {
            break update;
        }
    };
    assert!(left["leftovers"].to_string().contains("DevMachine"));
    assert_eq!(outcome(&service, &wait).await, (200, "MET".into()));
    server
        .remove(
            recording
                .objects()
                .iter()
                .filter(|object| text(object, "/apiVersion").contains("cluster.x-k8s.io")),
        )
        .await;
    let last = loop {
        let update = thorough.next_json().await;
        if update["outcome"] != "WAITING" {
            break update;
        }
    };
    assert_eq!((&last["outcome"], &last["leftovers"]), (&json!("MET"), &json!([])));
}

#[tokio::test]
async fn a_stale_condition_does_not_count() {
    let (recording, _, service) = serve("paused-cluster", "waits-stuck").await;
    let wait = format!("{}/wait", cluster_path(&recording));
    let frozen = service.get(&format!("{wait}?for=condition=Available&timeout=0s")).await;
    assert_eq!(
        (frozen.status, text(&frozen.json, "/message")),
        (412, "Available of Cluster prod is True, but that is stale")
    );
}

#[tokio::test]
async fn waiters_share_the_one_live_read_that_confirms_gone() {
    use std::sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    };

    use capi_status::{
        domain::{
            answer::WaitOutcome,
            object::{ObjectRef, Text, decode::Decoder},
        },
        fleet::{self, Goal, WaitRequest},
    };
    use futures::{
        FutureExt, StreamExt,
        future::{BoxFuture, join_all},
    };

    let recording = Recording::named("cluster-finalizer");
    let mut engine = crate::offline::diagnose(recording.objects(), None);
    let (fleet, reads) = (engine.fleet(), Arc::new(AtomicUsize::new(0)));
    let cluster = Decoder::default().decode(recording.object("Cluster", "prod")).unwrap();
    // The first read contradicts the cache.
    struct Reader(Arc<AtomicUsize>, Text);
    impl fleet::LiveRead for Reader {
        fn uid(&self, _: fleet::Resource, _: ObjectRef) -> BoxFuture<'_, Result<Option<Text>, String>> {
            async { Ok((self.0.fetch_add(1, Ordering::SeqCst) == 0).then(|| self.1.clone())) }.boxed()
        }

        fn list(
            &self,
            _: fleet::Resource,
            _: Text,
            _: fleet::LiveFilter,
        ) -> BoxFuture<'_, Result<Vec<fleet::LiveObject>, String>> {
            unreachable!("a wait for a deletion lists nothing")
        }
    }
    let read = Arc::new(Reader(reads.clone(), cluster.uid.clone()));
    engine.step(
        [fleet::Change::LiveReadEnabled(read), fleet::Change::Deleted(cluster.id.clone())],
        fleet.now(),
    );

    let request = WaitRequest {
        object: cluster.id,
        goal: Goal::Deleted,
        timeout: PATIENCE,
        fail_when_stuck: false,
        must_exist: false,
        leftovers: fleet::OnLeftovers::Show,
        uid: Some(cluster.uid),
    };
    let waits = (0..50).map(|_| {
        fleet.clone().wait(request.clone()).map(|update| update.unwrap().outcome).collect::<Vec<_>>()
    });
    assert!(
        join_all(waits).await.iter().all(|outcomes| outcomes[..] == [WaitOutcome::Waiting, WaitOutcome::Met])
    );
    assert_eq!(reads.load(Ordering::SeqCst), 2);
}
