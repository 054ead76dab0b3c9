//! Label selectors, sorting, and names with their namespace.

use capi_status::{
    domain::answer::Order,
    fleet::{ClustersRequest, Visible},
};
use serde_json::{Value, json};

use crate::{offline::diagnose, support::*};

/// Three teams' clusters. Team c's is gone, and only a Machine of it still has the label.
fn teams() -> Vec<Value> {
    let mut objects: Vec<_> =
        Recording::named("paused-cluster").installation().into_iter().cloned().collect();
    for (name, team, kind) in [
        ("cluster-finalizer", "a", "Cluster"),
        ("paused-cluster", "b", "Cluster"),
        ("cluster-force-removed", "c", "Machine"),
    ] {
        let mut copy = Recording::named(name).moved_to(&format!("team-{team}")).objects().to_vec();
        copy.iter_mut().find(|it| it["kind"] == kind).unwrap()["metadata"]["labels"]["team"] = json!(team);
        objects.extend(copy);
    }
    objects
}

async fn serving(objects: &[Value]) -> Service {
    let file = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    serde_json::to_writer(&file, objects).unwrap();
    Service::start(&["--from-file", file.path().to_str().unwrap()]).await
}

/// The teams whose namespaces an answer names.
fn teams_in(answer: &Value) -> String {
    let written = answer.to_string();
    "abc".chars().filter(|team| written.contains(&format!("team-{team}"))).collect()
}

#[tokio::test]
async fn every_list_takes_a_label_selector() {
    let service = serving(&teams()).await;
    for (selector, clusters, leftovers) in
        [("team=a", "a", ""), ("team in (b,c)", "b", "c"), ("team!=c", "ab", ""), ("!team", "", "")]
    {
        for (field, fields, path, expected) in [
            ("clusters", "nodes { namespace }", "clusters", clusters),
            ("leftovers", "nodes { namespace }", "leftovers", leftovers),
            ("deletions", "nodes { target { namespace } }", "deletions", &format!("{clusters}{leftovers}")),
            ("commonCauses", "deletions { namespace }", "common-causes", &format!("{clusters}{leftovers}")),
        ] {
            let answer =
                service.query(&format!("{{ {field}(labelSelector: {selector:?}) {{ {fields} }} }}")).await;
            assert_eq!(teams_in(&answer), expected, "{field} {selector}");
            let answer = service.get(&format!("/api/v1/{path}?labelSelector={selector}")).await.success();
            assert_eq!(teams_in(&answer), expected, "{path} {selector}");
        }
        let query = format!(
            r#"{{ search(text: "prod", labelSelector: {selector:?}) {{ object {{ namespace }} }} }}"#
        );
        assert_eq!(teams_in(&service.query(&query).await), format!("{clusters}{leftovers}"));
        let summary = service.get(&format!("/api/v1/summary?labelSelector={selector}")).await.success();
        assert_eq!(
            (&summary["clusters"]["total"], &summary["leftovers"]),
            (&json!(clusters.len()), &json!(leftovers.len()))
        );
    }

    let role = "cluster.x-k8s.io/control-plane";
    let query = format!(
        r#"{{ cluster(name: "team-b/prod") {{ machineCount some: machines(labelSelector: "{role}") {{ name }}
              others: machines(labelSelector: "!{role}") {{ name }} }} }}"#
    );
    let cluster = service.query(&query).await["cluster"].take();
    let [some, others] = ["some", "others"].map(|name| cluster[name].as_array().unwrap().len());
    assert!(some > 0 && others > 0 && cluster["machineCount"] == some + others, "{cluster}");
    let rest =
        service.get(&format!("/api/v1/namespaces/team-b/clusters/prod/machines?labelSelector={role}")).await;
    assert_eq!(rest.success()["items"].as_array().unwrap().len(), some);

    for path in ["clusters", "deletions", "leftovers", "summary", "common-causes", "watch"] {
        let reply = service.get(&format!("/api/v1/{path}?labelSelector=a%20in")).await;
        assert!(reply.status == 400 && reply.text.contains("labelSelector"), "{reply:?}");
    }
}

#[tokio::test]
async fn pages_by_status_come_worst_first() {
    let service = Service::start(&["--demo"]).await;
    // The demo's teardown comes and goes, so it is left out.
    let query = "query ($after: String, $status: [ClusterStatus!]) {
        clusters(orderBy: STATUS, status: $status, first: 3, after: $after) {
          nodes { status namespace } pageInfo { hasNextPage endCursor } } }";
    let statuses = ["STUCK", "WAITING", "FINE"];
    let (mut rows, mut after) = (Vec::new(), Value::Null);
    loop {
        let reply = service.graphql(query, json!({"after": after, "status": statuses})).await.success();
        let page = &reply["data"]["clusters"];
        let rank = |row: &Value| statuses.iter().position(|status| row["status"] == *status).unwrap();
        rows.extend(
            page["nodes"]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| (rank(row), text(row, "/namespace").to_owned())),
        );
        after = page["pageInfo"]["endCursor"].clone();
        if page["pageInfo"]["hasNextPage"] == false {
            break;
        }
    }
    assert!(
        rows.is_sorted_by(|a, b| a < b) && rows.len() > 6 && rows[0].0 == 0 && rows.last().unwrap().0 == 2,
        "{rows:?}"
    );
    let stuck = service.query("{ clusters(status: [STUCK, PROBLEM]) { totalCount } }").await;
    assert_ne!(stuck["clusters"]["totalCount"], 0);

    let deletions = service.get("/api/v1/deletions?orderBy=STATUS").await.success();
    let mut states: Vec<_> =
        deletions["items"].as_array().unwrap().iter().map(|it| text(it, "/state")).collect();
    states.dedup();
    assert_eq!(states[..2], ["STUCK", "WAITING"]);
    let in_other_order = service.get(&format!("/api/v1/clusters?after={}", after.as_str().unwrap())).await;
    assert!(in_other_order.status == 400 && in_other_order.text.contains("same order"), "{in_other_order:?}");
}

#[test]
fn a_page_by_status_goes_on_after_a_cluster_that_has_gone() {
    let page = |objects: &[Value], after| {
        let request =
            ClustersRequest { order_by: Order::Status, first: Some(1), after, ..Default::default() };
        diagnose(objects, None).fleet().view().clusters(&request, &Visible::All).unwrap()
    };
    let mut objects = teams();
    let first = page(&objects, None);
    let shown = first.items[0].namespace.clone();
    objects.retain(|object| object["metadata"]["namespace"] != *shown);
    let second = page(&objects, first.page_info.end_cursor);
    assert!(second.items[0].namespace != shown && !second.page_info.has_next_page);
}

#[tokio::test]
async fn a_name_may_have_its_namespace() {
    let service = serving(&teams()).await;
    for query in [
        r#"{ cluster(name: "team-a/prod") { namespace } }"#,
        r#"{ cluster(name: "team-a/prod", namespace: "team-a") { namespace } }"#,
        r#"{ object(kind: "Cluster", name: "team-a/prod") { namespace } }"#,
        r#"{ explain(name: "team-a/prod") { cluster { namespace } } }"#,
        r#"{ deletions(cluster: "team-a/prod") { nodes { target { namespace } } } }"#,
        r#"subscription { cluster(name: "team-a/prod") { cluster { namespace } } }"#,
        r#"subscription { conditionChanges(cluster: "team-a/prod") { object { namespace } } }"#,
        r#"subscription { wait(name: "team-a/prod") { object { namespace } } }"#,
    ] {
        assert_eq!(teams_in(&service.graphql_sse(query).await.next_json().await["data"]), "a", "{query}");
    }
    for path in
        ["explain?name=team-c/prod", "leftovers?cluster=team-c/prod", "objects?kind=cl&name=team-c/prod"]
    {
        assert_eq!(teams_in(&service.get(&format!("/api/v1/{path}")).await.success()), "c", "{path}");
    }
    for name in ["team-a/prod&namespace=team-b", "/prod", "team-a/", "a/b/c"] {
        assert_eq!(
            service.get(&format!("/api/v1/explain?name={name}")).await.json["code"],
            "BAD_REQUEST",
            "{name}"
        );
    }
    let missing = service.get("/api/v1/explain?name=team-a/other").await;
    assert_eq!(missing.json["detail"], "there is no Cluster other in namespace team-a");
}
