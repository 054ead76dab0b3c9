//! The other tests mean something only if the API server returns the recordings as they were recorded.

use serde_json::Value;

use crate::support::{ApiServer, Mark, Recording, text};

/// Compares each object with what the server returns, but for what the server owns.
async fn assert_served_as_recorded(server: &ApiServer, recording: &Recording) {
    for recorded in recording.objects() {
        let path = server.path_of(recorded);
        assert_eq!(comparable(&server.get(&path).await), comparable(recorded), "{}: {path}", recording.name);
    }
}

fn comparable(object: &Value) -> Value {
    let mut object = object.clone();
    object["metadata"]["resourceVersion"].take();
    // Recordings that share a server were made on several installations.
    match text(&object, "/kind") {
        "CustomResourceDefinition" => {
            let versions = object["spec"]["versions"].as_array().unwrap();
            let stored = versions.iter().find(|version| version["storage"] == true).unwrap();
            [&object["metadata"]["labels"], &object["spec"]["names"], &stored["name"]]
                .into_iter()
                .cloned()
                .collect()
        }
        "Deployment" => {
            let available = &object["status"]["availableReplicas"];
            [&object["metadata"]["labels"], &object["spec"], available].into_iter().cloned().collect()
        }
        _ => object,
    }
}

#[tokio::test]
async fn every_snapshot_reads_back_from_its_shared_server() {
    for recording in Recording::all() {
        assert_served_as_recorded(recording.shared_server().await, recording).await;
    }
}

#[tokio::test]
async fn a_moved_trace_replays_to_its_snapshot_and_then_to_the_end() {
    let original = Recording::named("control-plane-infra-finalizer");
    let moved = original.moved_to("harness-replay");
    let server = moved.shared_server().await;
    let cluster = moved.object("Cluster", "prod");
    assert_ne!(cluster["metadata"]["uid"], original.object("Cluster", "prod")["metadata"]["uid"]);

    server.replay(moved.trace_until(Mark::Snapshot)).await;
    assert_served_as_recorded(server, &moved).await;

    server.replay(moved.trace_from(Mark::Snapshot)).await;
    assert_eq!(server.client.get(&server.path_of(cluster)).await.status, 404);
    assert_served_as_recorded(server, original).await;
}
