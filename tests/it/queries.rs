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

#[tokio::test]
async fn a_name_is_explained_as_a_cluster_a_member_leftovers_or_nothing() {
    let service = Service::start(&["--demo"]).await;
    let (gone, machine) = ("cluster-force-removed", "prod-qnqsv-f5l56");
    for (query, field, same_as) in [
        (
            "name=prod&namespace=paused-cluster".into(),
            "cluster",
            "namespaces/paused-cluster/clusters/prod".into(),
        ),
        (
            "kind=clusters&name=prod&namespace=fleet".into(),
            "cluster",
            "namespaces/fleet/clusters/prod".into(),
        ),
        (
            format!("kind=machines&name={machine}"),
            "member",
            format!("namespaces/control-plane-infra-finalizer/objects/Machine/{machine}"),
        ),
        (
            format!("name=prod&namespace={gone}"),
            "leftovers",
            format!("leftovers?namespace={gone}&cluster=prod"),
        ),
    ] {
        let mut expected = json!({"cluster": null, "member": null, "leftovers": null, "doubt": null});
        expected[field] = service.get(&format!("/api/v1/{same_as}")).await.success();
        assert_eq!(service.get(&format!("/api/v1/explain?{query}")).await.success(), expected, "{query}");
    }
    for (query, code) in
        [("name=absent", "NOT_FOUND"), ("name=prod", "AMBIGUOUS"), ("name=&namespace=fleet", "BAD_REQUEST")]
    {
        assert_eq!(service.get(&format!("/api/v1/explain?{query}")).await.json["code"], code, "{query}");
    }
    let absent =
        service.query(r#"{ explain(name: "absent", namespace: "fleet") { cluster { uid } doubt } }"#).await;
    assert_eq!(absent["explain"], json!({"cluster": null, "doubt": null}));
}

#[tokio::test]
async fn a_status_has_the_reason_of_the_deletion_the_change_or_the_health_behind_it() {
    let service = Service::start(&["--demo"]).await;
    let reason = "{ since phase messageParts { headline reasons { subject text } } }";
    let change = "reconciling { since messageParts { headline reasons { subject text } } }";
    let health = "health { messageParts { headline reasons { subject text } } }";
    let cluster = async |namespace: &str| {
        let fields =
            format!("statusReason {reason} deleting {reason} memberDeletions {reason} {change} {health}");
        service.query(&format!(r#"{{ cluster(namespace: "{namespace}") {{ {fields} }} }}"#)).await["cluster"]
            .take()
    };
    let (deleting, draining, fine) =
        (cluster("paused-cluster").await, cluster("drain-blocked-by-pdb").await, cluster("fleet").await);
    assert_eq!(deleting["statusReason"], deleting["deleting"]);
    for mut changing in [draining, cluster("upgrade-held-by-old-machine").await] {
        changing["reconciling"]["phase"] = Value::Null;
        assert_eq!(changing["statusReason"], changing["reconciling"]);
    }
    let of_health = json!({"since": null, "phase": null, "messageParts": fine["health"]["messageParts"]});
    assert_eq!(fine["statusReason"], of_health);
}

#[tokio::test]
async fn clusters_are_filtered_by_a_list_of_statuses() {
    let service = Service::start(&["--demo"]).await;
    let query = "query ($statuses: [ClusterStatus!]) {
        literal: clusters(status: [STUCK, FINE]) { nodes { status } }
        variable: clusters(status: $statuses) { nodes { status } }
    }";
    let data =
        service.graphql(query, serde_json::json!({"statuses": ["STUCK", "FINE"]})).await.success()["data"]
            .take();
    for list in ["literal", "variable"] {
        let nodes = data[list]["nodes"].as_array().unwrap().iter();
        let statuses: std::collections::BTreeSet<_> =
            nodes.map(|it| it["status"].as_str().unwrap()).collect();
        assert_eq!(statuses, ["FINE", "STUCK"].into());
    }
}
