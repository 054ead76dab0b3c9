//! Subscriptions and the change feed.

use std::{collections::BTreeMap, pin::pin, process::Command, sync::Arc};

use capi_status::{
    domain::{answer::ConditionChange, object::decode::Decoder},
    fleet::{self, Code, ConditionFilter, Visible},
};
use futures::{FutureExt, StreamExt};
use serde_json::{Value, json};

use crate::{offline::diagnose, support::*};

/// What each condition of each object said in turn, with null for its removal.
type Histories = BTreeMap<String, Vec<Value>>;

/// The Cluster's TopologyReconciled is ours while it is deleting, so the trace does not say what it should be.
fn record(histories: &mut Histories, object: String, r#type: &str, state: Value) {
    if r#type != "TopologyReconciled" {
        histories.entry(format!("{object} {type}")).or_default().push(state);
    }
}

/// Read straight from the trace's standard conditions.
fn expected_histories(trace: &[Row]) -> Histories {
    let (mut histories, mut last) = (Histories::new(), BTreeMap::<String, BTreeMap<String, Value>>::new());
    for (row, object) in trace.iter().filter_map(|row| Some((row, row.object()?))) {
        let name = format!("{} {}", text(object, "/kind"), text(object, "/metadata/name"));
        if !text(object, "/apiVersion").contains("cluster.x-k8s.io/") || object["kind"] == "ClusterClass" {
            continue;
        }
        let conditions = object["status"]["conditions"].as_array().into_iter().flatten();
        let now: BTreeMap<_, _> = conditions
            .filter(|_| !matches!(row.change, Change::Deleted { .. }))
            .map(|it| {
                let message = Some(text(it, "/message")).filter(|message| !message.is_empty());
                (text(it, "/type").to_string(), json!({"status": text(it, "/status").to_uppercase(), "reason": it["reason"], "message": message}))
            })
            .collect();
        let before = last.insert(name.clone(), now.clone()).unwrap_or_default();
        for r#type in before.keys().filter(|r#type| !now.contains_key(*r#type)) {
            record(&mut histories, name.clone(), r#type, Value::Null);
        }
        for (r#type, state) in now.into_iter().filter(|(r#type, state)| before.get(r#type) != Some(state)) {
            record(&mut histories, name.clone(), &r#type, state);
        }
    }
    histories
}

#[tokio::test]
async fn the_npm_clients_receive_every_condition_change_of_a_trace_in_order() {
    let recording = Recording::named("clean-teardown").moved_to("streams-trace");
    let server = recording.shared_server().await;
    let start = recording.trace().iter().take_while(|row| row.is_initial()).count();
    server.replay(&recording.trace()[..start]).await;
    let service = Service::watching(server, &["-n", "streams-trace"]).await;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients/conditions.mjs");
    let mut clients = Process::spawn(Command::new("node").args([script, service.url(), "streams-trace"]));
    eventually_eq(true, async || {
        clients.assert_running();
        service.get("/metrics").await.text.contains("capi_status_streams 2")
    })
    .await;

    server.replay(&recording.trace()[start..]).await;
    let expected = expected_histories(recording.trace());
    assert!(expected.values().map(Vec::len).sum::<usize>() > 500);
    for client in ["ws", "sse"] {
        eventually(client, async || {
            let mut received = Histories::new();
            for mut line in clients
                .stdout()
                .lines()
                .filter_map(|line| serde_json::from_str::<Value>(line).ok())
                .filter(|line| line["client"] == client)
            {
                let (object, state) = (
                    format!("{} {}", text(&line, "/object/kind"), text(&line, "/object/name")),
                    line["current"].take(),
                );
                record(&mut received, object, text(&line, "/type"), state);
            }
            let mut keys = expected.keys().chain(received.keys());
            keys.find(|key| expected.get(*key) != received.get(*key)).map_or(Ok(()), |key| {
                Err(format!("{key}: {:?}, not {:?}", received.get(key), expected.get(key)))
            })
        })
        .await;
    }
}

#[tokio::test]
async fn state_streams_start_with_the_present_and_send_only_what_changes() {
    let recording = Recording::named("cluster-finalizer").moved_to("streams-state");
    let server = recording.shared_server().await;
    server.load(recording.objects()).await;
    let service = Service::watching(server, &["-n", "streams-state"]).await;
    let mut socket = service.graphql_socket().await;
    socket.subscribe("one", r#"subscription { cluster(name: "prod") { gone cluster { deleting { blockers { message } } } } }"#).await;
    let message = |data: Value| text(&data, "/cluster/cluster/deleting/blockers/0/message").to_string();
    assert_eq!(message(socket.next_data().await), "held by finalizer inventory.example.com/deregister");
    let mut deletions = service.sse("/api/v1/watch?feed=deletions").await;
    let first = deletions.next_json().await;
    assert_eq!((&first["initial"], &first["changed"][0]["target"]["name"]), (&json!(true), &json!("prod")));
    let mut clusters = service
        .graphql_sse("subscription { clusters { removed { name } summary { clusters { total } } } }")
        .await;
    assert_eq!(clusters.next_json().await["data"]["clusters"]["summary"]["clusters"]["total"], 1);

    // A rewrite, a change that no answer shows, and one that only these subscribers do not select.
    let mut cluster = recording.object("Cluster", "prod").clone();
    server.load([&cluster]).await;
    cluster["metadata"]["annotations"]["note"] = json!("x");
    server.load([&cluster]).await;
    cluster["metadata"]["labels"]["team"] = json!("x");
    server.load([&cluster]).await;
    cluster["metadata"]["finalizers"] = json!(["other.example.com/x"]);
    server.load([&cluster]).await;
    assert_eq!(message(socket.next_data().await), "held by finalizer other.example.com/x");
    assert_eq!(
        deletions.next_json().await["changed"][0]["blockers"][0]["message"],
        "held by finalizer other.example.com/x"
    );

    server.remove([&cluster]).await;
    assert_eq!(socket.next_data().await["cluster"], json!({"gone": true, "cluster": null}));
    assert_eq!(socket.next().await.unwrap()["type"], "complete");
    assert_eq!(deletions.next_json().await["removed"][0]["name"], "prod");
    while clusters.next_json().await["data"]["clusters"]["removed"] != json!([{"name": "prod"}]) {}
}

#[tokio::test]
async fn a_slow_reader_skips_to_the_newest_state_and_is_told_when_it_lost_changes() {
    let recording = Recording::named("cluster-finalizer");
    let mut engine = diagnose(recording.objects(), None);
    let (fleet, decoder) = (engine.fleet(), Decoder::default());
    let id = fleet.tree_of(&decoder.decode(recording.object("Cluster", "prod")).unwrap().id).unwrap();
    let filter = ConditionFilter { r#type: Some("Tick".into()), ..ConditionFilter::default() };
    let mut unread = pin!(fleet.condition_changes(filter.clone(), Visible::All).unwrap());
    let mut attentive = pin!(fleet.condition_changes(filter, Visible::All).unwrap());
    let mut states = pin!(fleet.clone().watch_cluster(id));
    states.next().await.unwrap().unwrap();

    let mut cluster = recording.object("Cluster", "prod").clone();
    cluster["status"] = json!({});
    let mut tick = |number: usize| {
        cluster["status"]["conditions"] =
            json!([{"type": "Tick", "status": "True", "reason": number.to_string()}]);
        fleet::Change::Applied(Arc::new(decoder.decode(&cluster).unwrap()))
    };
    let reason = |change: Arc<ConditionChange>| {
        change.current.as_ref().unwrap().reason.as_deref().unwrap().to_string()
    };
    for start in (0..9000).step_by(1000) {
        engine.step((start..start + 1000).map(&mut tick), fleet.now());
        for number in start..start + 1000 {
            assert_eq!(reason(attentive.next().await.unwrap().unwrap()), number.to_string());
        }
    }

    let newest = states.next().await.unwrap().unwrap().cluster.unwrap();
    assert_eq!(newest.conditions[0].reason.as_deref(), Some("8999"));
    assert!(states.next().now_or_never().is_none());
    let mut delivered = 0;
    let ended = loop {
        match unread.next().await.unwrap() {
            Ok(change) => assert_eq!(reason(change), delivered.to_string()),
            Err(error) => break error,
        }
        delivered += 1;
    };
    assert_eq!((ended.code, delivered), (Code::Resubscribe, 8192));
}

#[tokio::test]
async fn a_quiet_stream_gets_keep_alives() {
    let file = Recording::named("paused-cluster").file("snapshot.yaml.gz");
    let service = Service::start(&["--from-file", file.to_str().unwrap()]).await;
    let mut events = service.sse("/api/v1/watch?type=NoSuchCondition").await;
    assert_eq!(events.next_block().await.unwrap().trim(), ": open");
    assert_eq!(events.next_block().await.unwrap().trim(), ":");
}
