//! What a refusal may reveal, and when it is not one.

use axum::{Json, Router};
use serde_json::{Value, json};

use super::{cluster, guarded, may, may_get, tenant};
use crate::{
    offline::{core_crds, crd},
    support::{ApiServer, serve_locally, text},
};

/// An audited API server that asks `authorize` about what RBAC does not allow.
async fn with_webhook(authorize: fn(Value) -> String) -> (ApiServer, impl Sized) {
    let as_json = async move |Json(review)| ([("content-type", "application/json")], authorize(review));
    let (url, authorizer) = serve_locally(Router::new().fallback(as_json)).await;
    let config = json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "a",
        "clusters": [{"name": "a", "cluster": {"server": url}}],
        "contexts": [{"name": "a", "context": {"cluster": "a"}}],
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, config.to_string()).unwrap();
    let webhook = format!("--authorization-webhook-config-file={}", file.path().display());
    let server = ApiServer::options().audit().arg("--authorization-mode=Webhook").arg(&webhook).start().await;
    (server, authorizer)
}

/// Loads Clusters into 120 namespaces, and gives the namespaces that a tenant's first list has, and its reviews.
async fn list_in_a_large_fleet(server: &ApiServer) -> (Value, usize) {
    let clusters = (0..120).map(|number| cluster(&format!("team-{number}"), "prod"));
    server.load(core_crds().into_iter().chain(clusters)).await;
    let account = tenant(server, "team-1", &[may("list")]).await;
    for (namespace, subject) in
        [("team-2", "--group=system:serviceaccounts:team-1"), ("team-3", "--serviceaccount=team-1:tenant")]
    {
        server.create_namespace(namespace).await;
        let create = async |arguments: &[&str]| {
            server.kubectl(&[&["create", "-n", namespace], arguments].concat()).await
        };
        create(&["role", "list", "--verb=list", "--resource=clusters.cluster.x-k8s.io"]).await.success();
        create(&["rolebinding", "list", "--role=list", subject]).await.success();
    }
    // A binding that grants something else is only a reason to ask.
    server.create_namespace("team-4").await;
    server.grant(&account, Some("team-4"), &[may("delete")]).await;
    let service = guarded(server, &[]).await;
    let page = service.with_token(&account.token).get("/api/v1/clusters").await.success();
    let reviews =
        server.requests().iter().filter(|request| request.resource == "subjectaccessreviews").count();
    (page["items"].as_array().unwrap().iter().map(|it| it["namespace"].clone()).collect(), reviews)
}

#[tokio::test]
async fn in_a_large_fleet_only_namespaces_with_a_binding_are_reviewed() {
    let (namespaces, reviews) = list_in_a_large_fleet(&ApiServer::options().audit().start().await).await;
    assert_eq!(namespaces, json!(["team-1", "team-2", "team-3"]));
    assert!((1..=5).contains(&reviews), "{reviews}");
}

#[tokio::test]
async fn what_only_a_webhook_allows_is_found_in_a_large_fleet() {
    let authorize = |mut review: Value| {
        review["status"] =
            json!({"allowed": text(&review, "/spec/resourceAttributes/namespace") == "team-99"});
        review.to_string()
    };
    let (server, _authorizer) = with_webhook(authorize).await;
    assert_eq!(list_in_a_large_fleet(&server).await.0, json!(["team-1", "team-2", "team-3", "team-99"]));
}

#[tokio::test]
async fn a_failing_authorizer_is_an_outage_only_for_what_no_other_allows() {
    // It fails on every question about Clusters, except in the namespace `other`.
    let authorize = |mut review: Value| {
        let asked = |field| text(&review, &format!("/spec/resourceAttributes/{field}")).to_owned();
        if asked("resource") == "clusters" && asked("namespace") != "other" {
            return "not a review".into();
        }
        review["status"] = json!({"allowed": false});
        review.to_string()
    };
    let (server, _authorizer) = with_webhook(authorize).await;
    server.load(core_crds().into_iter().chain([cluster("home", "prod"), cluster("narrow", "prod")])).await;
    let (lister, getter) =
        (tenant(&server, "home", &[may("list")]).await, tenant(&server, "narrow", &[may_get("prod")]).await);
    let service = guarded(&server, &[]).await;
    for (account, path, status) in [
        (&lister, "clusters?namespace=home", 200),
        (&lister, "clusters?namespace=broken", 503),
        (&lister, "namespaces/broken/objects/Machine/m", 503),
        (&lister, "clusters", 503),
        (&lister, "clusters?namespace=other", 403),
        (&getter, "namespaces/narrow/clusters/prod", 200),
        (&getter, "namespaces/narrow/objects/Cluster/prod", 200),
    ] {
        let reply = service.with_token(&account.token).get(&format!("/api/v1/{path}")).await;
        assert_eq!(reply.status, status, "{path}: {}", reply.text);
    }
}

#[tokio::test]
async fn a_tenant_learns_nothing_of_cluster_scoped_objects_or_of_other_namespaces_deletions() {
    const GROUP: &str = "infrastructure.cluster.x-k8s.io";
    let server = ApiServer::start().await;
    let mut identities = crd(GROUP, "AWSClusterStaticIdentity", "infrastructure-aws");
    identities["spec"]["scope"] = json!("Cluster");
    let identity = json!({"apiVersion": format!("{GROUP}/v1beta2"), "kind": "AWSClusterStaticIdentity", "metadata": {"name": "present"}});
    server.load(core_crds().into_iter().chain([identities, identity])).await;
    let account = tenant(&server, "home", &[may("list")]).await;
    // A binding to a role that does not exist is a mistake, and no outage.
    server
        .kubectl(&[
            "create",
            "clusterrolebinding",
            "dangling",
            "--clusterrole=absent",
            "--user",
            &account.user,
        ])
        .await
        .success();
    server.create_namespace("other").await;
    for namespace in ["home", "other"] {
        server.delete(&format!("/api/v1/namespaces/{namespace}")).await;
    }
    let service = guarded(&server, &[]).await;
    let client = service.with_token(&account.token);

    for ending in ["", "/wait?timeout=0s"] {
        let ask = async |name| {
            client
                .get(&format!("/api/v1/namespaces/home/objects/AWSClusterStaticIdentity/{name}{ending}"))
                .await
        };
        let (present, absent) = (ask("present").await, ask("absent").await);
        assert_eq!((present.status, &present.json), (400, &absent.json));
    }
    assert_eq!(client.get("/api/v1/summary?namespace=other").await.status, 403);
    let deleting = |summary: Value| {
        summary["otherDeletions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["target"]["name"].clone())
            .collect::<Value>()
    };
    assert_eq!(deleting(client.get("/api/v1/summary?namespace=home").await.success()), json!(["home"]));
    let summary = service.with_token(server.admin_token()).get("/api/v1/summary").await.success();
    let look = server.shell(text(&summary, "/otherDeletions/0/remedies/0/command")).await;
    assert!(look.success().contains("serviceaccount/tenant"), "{look:?}");
    assert_eq!(deleting(summary), json!(["home", "other"]));
}
