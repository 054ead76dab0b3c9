//! Look-ups, lists and pages, against the demo.

use serde_json::{Value, json};

use crate::support::*;

#[tokio::test]
async fn the_demo_prints_a_query_that_works_and_replays_its_teardown() {
    let service = Service::start(&["--demo"]).await;
    let command = eventually("the greeting", async || {
        service.process.stdout().lines().find(|line| line.contains("curl")).map(String::from).ok_or("none")
    })
    .await;
    let output = Process::spawn(std::process::Command::new("sh").args(["-c", &command])).finish().await;
    assert!(output.success().contains("backup.example.com/snapshot"));

    let summary = service.get("/api/v1/summary").await.success();
    assert!(
        ["/clusters/fine", "/deletions/waiting", "/deletions/stuck", "/leftovers"]
            .iter()
            .all(|count| summary.pointer(count).unwrap() != 0),
        "{summary}"
    );
    let path = "/api/v1/namespaces/clean-teardown/clusters/prod";
    eventually_eq(json!("PROGRESSING"), async || service.get(path).await.json["deleting"]["state"].take())
        .await;
    let first = service.get(&format!("{path}/wait")).await.success()["uid"].take();
    eventually_eq(true, async || {
        service.get(path).await.json["uid"].as_str().is_some_and(|uid| first != uid)
    })
    .await;
}

#[tokio::test]
async fn look_ups_lists_and_pages() {
    let service = Service::start(&["--demo"]).await;
    let error = async |query: &str| {
        let reply = service.graphql(query, json!({})).await.json;
        format!("{} {}", text(&reply, "/errors/0/extensions/code"), text(&reply, "/errors/0/message"))
    };
    assert!(
        error(r#"{ cluster(name: "prod") { name } }"#)
            .await
            .starts_with("AMBIGUOUS several match: before-cluster-delete-hook/prod, ")
    );
    assert!(
        error(r#"{ clusters(labelSelector: "a in") { totalCount } }"#)
            .await
            .starts_with("BAD_REQUEST labelSelector")
    );
    assert!(error("{ clusters(first: 1001) { totalCount } }").await.starts_with("BAD_REQUEST first"));
    assert!(error(r#"{ deletions(after: "?") { totalCount } }"#).await.starts_with("BAD_REQUEST after"));

    let answer = service
        .query(
            r#"{
              absent: cluster(name: "other") { name }
              only: cluster(namespace: "fleet") { machineCount machines { role } tree { kind depth parent { kind } } }
              object(kind: "machines", name: "prod-qnqsv-f5l56") { cluster deleting { target { kind } blockers { path { kind } } } }
              labelled: clusters(labelSelector: "!topology.cluster.x-k8s.io/owned", deleting: true) { nodes { namespace } }
              leftovers { nodes { namespace cluster deletions { state } } }
            }"#,
        )
        .await;
    assert_eq!(answer["absent"], Value::Null);
    assert_eq!(
        (&answer["only"]["machineCount"], answer["only"]["machines"].as_array().unwrap().len()),
        (&json!(13), 13)
    );
    assert_eq!(answer["only"]["tree"][0], json!({"kind": "Cluster", "depth": 0, "parent": null}));
    assert!(
        answer["only"]["tree"]
            .as_array()
            .unwrap()
            .contains(&json!({"kind": "DevMachine", "depth": 4, "parent": {"kind": "Machine"}}))
    );
    let deleting = json!({"target": {"kind": "Machine"}, "blockers": [{"path": [{"kind": "Machine"}, {"kind": "DevMachine"}]}]});
    assert_eq!(answer["object"], json!({"cluster": "prod", "deleting": deleting}));
    assert_eq!(
        answer["labelled"]["nodes"],
        json!([{"namespace": "credentials-deleted-first"}, {"namespace": "infra-cluster-error"}])
    );
    assert_eq!(answer["leftovers"]["nodes"][0]["namespace"], "cluster-force-removed");

    let whole = service.get("/api/v1/deletions?state=STUCK").await.success();
    let (mut paged, mut after) = (Vec::new(), String::new());
    loop {
        let page = service.get(&format!("/api/v1/deletions?state=STUCK&first=2{after}")).await.success();
        assert_eq!(page["totalCount"], whole["totalCount"]);
        paged.extend(page["items"].as_array().unwrap().clone());
        after = format!("&after={}", text(&page, "/pageInfo/endCursor"));
        if page["pageInfo"]["hasNextPage"] == false {
            break;
        }
    }
    assert!(paged.len() > 4 && json!(paged) == whole["items"]);
}
