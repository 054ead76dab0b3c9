//! Streams of lists send only what concerns the reader. Each test ends a silence with a change that must come next.

use serde_json::{Value, json};

use crate::support::*;

struct Stand {
    server: &'static ApiServer,
    service: Service,
    recording: Recording,
    path: String,
}

impl Stand {
    async fn start(recording: &str, namespace: &str) -> Self {
        let recording = Recording::named(recording).moved_to(namespace);
        let server = recording.shared_server().await;
        server.load(recording.objects()).await;
        let service = Service::watching(server, &["-n", namespace]).await;
        Self { server, service, recording, path: format!("/api/v1/namespaces/{namespace}/clusters/prod") }
    }

    /// Labels the first object of a kind, and returns once the service has seen that.
    async fn label(&self, kind: &str, key: &str, value: &str) {
        let mut object =
            self.recording.objects().iter().find(|object| object["kind"] == kind).unwrap().clone();
        object["metadata"]["labels"][key] = json!(value);
        self.server.load([&object]).await;
        let path = format!("{}/tree?labelSelector={key}={value}", self.path);
        eventually_eq(json!(kind), async || self.service.get(&path).await.json["items"][0]["kind"].clone())
            .await;
    }
}

#[tokio::test]
async fn a_row_is_sent_again_only_if_what_is_selected_has_changed() {
    let stand = Stand::start("clean-teardown", "portal-repeats").await;
    let subscribe = async |selection: &str| {
        let query = format!("subscription {{ clusters {{ {selection} }} }}");
        let mut events = stand.service.graphql_sse(&query).await;
        assert!(events.next_json().await["errors"].is_null());
        events
    };
    let mut names = subscribe("changed { name } removed { name }").await;
    // One field in two parts, under an alias.
    let mut labels = subscribe("rows: changed { name } ... { rows: changed { labels { value } } }").await;
    let mut machines = subscribe("changed { machines { labels { value } } }").await;
    let mut rest = stand.service.sse("/api/v1/watch?feed=clusters").await;
    rest.next_json().await;

    stand.label("DevMachine", "step", "first").await;
    stand.label("Machine", "step", "second").await;
    assert!(machines.next().await.unwrap().data.contains("second"));
    stand.label("Cluster", "step", "third").await;
    assert!(labels.next().await.unwrap().data.contains("third"));
    assert!(rest.next().await.unwrap().data.contains("third"));
    stand.server.remove([stand.recording.object("Cluster", "prod")]).await;
    assert_eq!(
        names.next_json().await["data"]["clusters"],
        json!({"changed": [], "removed": [{"name": "prod"}]})
    );
}

#[tokio::test]
async fn a_teardown_sends_a_list_of_statuses_no_row_twice() {
    let recording = Recording::named("clean-teardown").moved_to("portal-teardown");
    let server = recording.shared_server().await;
    let (before, during) = (recording.trace_until(Mark::Deleted), recording.trace_from(Mark::Deleted));
    server.replay(before).await;
    let service = Service::watching(server, &["-n", "portal-teardown"]).await;
    let mut streams = Vec::new();
    for (list, row) in [("clusters", "name status"), ("deletions", "target { kind } state")] {
        let query = format!("subscription {{ list: {list} {{ changed {{ {row} }} removed {{ kind }} }} }}");
        let mut events = service.graphql_sse(&query).await;
        streams.push((events.next_json().await["data"]["list"].take(), events));
    }
    server.replay_paced(during, 20.0).await;
    for (mut last, mut events) in streams {
        while !last["removed"].as_array().unwrap().contains(&json!({"kind": "Cluster"})) {
            let next = events.next_json().await["data"]["list"].take();
            assert!(next != last && next != json!({"changed": [], "removed": []}), "{next}");
            last = next;
        }
    }
}

#[tokio::test]
async fn a_row_enters_and_leaves_a_stream_with_its_label() {
    let stand = Stand::start("paused-cluster", "portal-labels").await;
    let mut lists = Vec::new();
    for (list, row) in [("clusters", "name"), ("deletions", "state")] {
        let query = format!(
            r#"subscription {{ list: {list}(labelSelector: "team=a") {{ changed {{ {row} }} removed {{ name }} }} }}"#
        );
        lists.push((stand.service.graphql_sse(&query).await, "/data/list"));
        lists.push((stand.service.sse(&format!("/api/v1/watch?feed={list}&labelSelector=team=a")).await, ""));
    }
    let mut conditions = stand.service.sse("/api/v1/watch?labelSelector=team=a&type=Available").await;
    let mut expect = async |changed: usize, removed: usize| {
        for (events, root) in &mut lists {
            let message = events.next_json().await;
            let length = |list| message.pointer(root).unwrap()[list].as_array().unwrap().len();
            assert_eq!((length("changed"), length("removed")), (changed, removed), "{message}");
        }
    };
    expect(0, 0).await;
    stand.label("Cluster", "team", "b").await;
    stand.label("Cluster", "team", "a").await;
    expect(1, 0).await;
    stand.label("Cluster", "team", "c").await;
    expect(0, 1).await;

    let tree = stand.service.get(&format!("{}/tree", stand.path)).await.success();
    let has_it =
        |member: &&Value| member["conditions"].as_array().unwrap().iter().any(|it| it["type"] == "Available");
    let members = tree["items"].as_array().unwrap().iter().filter(has_it).count();
    assert!(members > 3);
    for (empty, filled) in [("previous", "current"), ("current", "previous")] {
        for _ in 0..members {
            let change = conditions.next_json().await;
            assert!(change[empty].is_null() && change[filled].is_object(), "{change}");
        }
    }
}
