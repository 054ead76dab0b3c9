//! The service while its API server is unwell: the last known state, marked stale, and never a false "gone".

use axum::{
    body::Body,
    http::{HeaderMap, StatusCode, Uri},
    response::IntoResponse,
};
use futures::{FutureExt, StreamExt};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::{
    live::{blockers, cluster_path, coverage},
    offline::{core_crds, crd},
    support::*,
};

const HELD: [&str; 1] = ["DevMachine FOREIGN_FINALIZER"];

fn recording() -> &'static Recording {
    Recording::named("control-plane-infra-finalizer")
}

async fn is_stale(service: &Service) -> bool {
    !service.get(&cluster_path(recording())).await.success()["staleSince"].is_null()
}

async fn until_all_is_current(service: &Service) {
    eventually_eq(Value::Null, async || service.get("/api/v1/summary").await.json["staleSince"].take()).await;
}

/// What holds in any outage.
async fn assert_serves_the_last_state(service: &Service) {
    eventually_eq(true, async || is_stale(service).await).await;
    eventually_eq(json!(false), async || coverage(service, "Cluster").await["current"].take()).await;
    assert_eq!(blockers(service, &cluster_path(recording())).await, HELD);
    for list in ["clusters", "deletions", "summary"] {
        assert!(service.get(&format!("/api/v1/{list}")).await.success()["staleSince"].is_string(), "{list}");
    }
    let unknown =
        service.get(&format!("/api/v1/namespaces/{}/clusters/other", recording().namespace())).await;
    assert_eq!((unknown.status, text(&unknown.json, "/code")), (503, "CANNOT_TELL"));
    let wait = service
        .get(&format!("/api/v1/namespaces/{}/clusters/other/wait?timeout=1s", recording().namespace()))
        .await;
    assert_eq!((wait.status, text(&wait.json, "/outcome")), (503, "CANNOT_TELL"));
    assert!(service.get("/api/v1/common-causes").await.json["items"][0]["staleSince"].is_string());
    assert!(service.sse("/api/v1/watch?kind=Cluster").await.next_json().await["staleSince"].is_string());
    assert!(service.answers("/healthz").await && service.answers("/readyz").await);
}

/// Opens every form of wait, breaks the API server, deletes the Cluster behind its back, and mends it.
async fn waits_outlast(server: &mut ApiServer, service: &Service, is_frozen: bool) {
    let (path, namespace) = (cluster_path(recording()), recording().namespace());
    let arguments = format!(r#"name: "prod", namespace: "{namespace}""#);
    let mut socket = service.graphql_socket().await;
    socket.subscribe("wait", &format!("subscription {{ wait({arguments}) {{ outcome }} }}")).await;
    assert_eq!(socket.next_data().await["wait"]["outcome"], "WAITING");
    let mut updates =
        service.graphql_sse(&format!("subscription {{ cluster({arguments}) {{ gone }} }}")).await;
    assert_eq!(updates.next_json().await["data"]["cluster"]["gone"], false);
    let mut changes =
        service.sse(&format!("/api/v1/watch?namespace={namespace}&kind=Cluster&type=Deleting")).await;
    assert_eq!(changes.next_json().await["initial"], true);
    let mut long_poll = tokio::spawn(Reply::to(
        service.request(reqwest::Method::GET, &format!("{path}/wait")).timeout(10 * PATIENCE),
    ));
    eventually_eq(true, async || service.get("/metrics").await.text.contains("capi_status_streams 4")).await;

    if is_frozen {
        server.freeze()
    } else {
        server.kill()
    }
    server.remove([recording().object("Cluster", "prod")]).await;
    assert_serves_the_last_state(service).await;
    assert!(
        (&mut long_poll).now_or_never().is_none()
            && socket.next().now_or_never().is_none()
            && updates.next().now_or_never().is_none()
    );

    if is_frozen {
        server.thaw()
    } else {
        server.restart().await
    }
    let met = long_poll.await.unwrap();
    assert_eq!((met.status, text(&met.json, "/outcome")), (200, "MET"));
    assert_eq!(socket.next_data().await["wait"]["outcome"], "MET");
    assert_eq!(updates.next_json().await["data"]["cluster"]["gone"], true);
    let removal = changes.next_json().await;
    assert_eq!((&removal["previous"]["status"], &removal["current"]), (&json!("TRUE"), &Value::Null));
    until_all_is_current(service).await;

    server.load([recording().object("Cluster", "prod")]).await;
    eventually_eq(HELD, async || blockers(service, &path).await).await;
}

#[tokio::test]
async fn an_api_server_that_is_down_at_the_start_dies_or_freezes() {
    let mut server = ApiServer::start().await;
    server.load(recording().objects()).await;
    server.kill();
    let mut service = Service::options().kubeconfig(server.kubeconfig()).start_unready().await;
    eventually_eq(true, async || {
        service.get("/api/v1/deletions").await.text.contains("cannot reach the API server")
    })
    .await;
    assert!(service.answers("/healthz").await && !service.answers("/readyz").await);
    server.restart().await;
    service.ready().await;
    eventually_eq(HELD, async || blockers(&service, &cluster_path(recording())).await).await;
    until_all_is_current(&service).await;

    // After a restart the old resourceVersions have expired, so this also covers a 410 and a relist.
    waits_outlast(&mut server, &service, false).await;
    assert!(service.logs().contains("the watch has expired"), "{}", service.logs());
    waits_outlast(&mut server, &service, true).await;
}

fn reading(group: &str, resources: &[&str]) -> Value {
    rule(&[group], resources, &["get", "list", "watch"])
}

#[tokio::test]
async fn one_kind_that_is_forbidden_or_behind_a_dead_conversion_webhook() {
    const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io";
    let mut server = ApiServer::start().await;
    server.load(recording().objects()).await;
    let account = server.service_account("default", "reader").await;
    let groups = [
        "cluster.x-k8s.io",
        "controlplane.cluster.x-k8s.io",
        "bootstrap.cluster.x-k8s.io",
        "apiextensions.k8s.io",
        "apps",
    ];
    server.grant(&account, None, &groups.map(|group| reading(group, &["*"]))).await;
    server.grant(&account, None, &[reading(INFRASTRUCTURE, &["devclusters"])]).await;
    let service = Service::options().kubeconfig(&account.kubeconfig).start().await;
    let path = cluster_path(recording());

    assert_eq!(blockers(&service, &path).await, ["DevMachine NOT_VISIBLE"]);
    assert_eq!(service.get(&path).await.json["deleting"]["state"], "UNKNOWN");
    let gap = coverage(&service, "DevMachine").await;
    assert!(
        gap["reason"] == "FORBIDDEN"
            && text(&gap, "/message").contains("grant our account get, list and watch on devmachines"),
        "{gap}"
    );
    assert!(service.get("/api/v1/deletions").await.json["gaps"].to_string().contains("DevMachine"));
    let object =
        format!("/api/v1/namespaces/{}/objects/devmachine/prod-qnqsv-f5l56", recording().namespace());
    assert_eq!(
        (service.get(&object).await.status, service.get(&format!("{object}/wait")).await.status),
        (503, 503)
    );

    let grant = server.grant(&account, None, &[reading(INFRASTRUCTURE, &["devmachines"])]).await;
    eventually_eq(HELD, async || blockers(&service, &path).await).await;

    // An open watch outlives its permission, so the restart makes it ask again.
    server.revoke(grant).await;
    server.restart().await;
    eventually_eq(json!("FORBIDDEN"), async || coverage(&service, "DevMachine").await["reason"].take()).await;
    eventually_eq(json!(true), async || coverage(&service, "Machine").await["current"].take()).await;
    assert!(is_stale(&service).await);
    assert_eq!(blockers(&service, &path).await, HELD);
    server.grant(&account, None, &[reading(INFRASTRUCTURE, &["devmachines"])]).await;
    eventually_eq(false, async || is_stale(&service).await).await;

    // The objects stay in the old version, so even the new stored version needs the webhook.
    let crd =
        "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/devmachines.infrastructure.cluster.x-k8s.io";
    let mut versions = server.get(crd).await["spec"]["versions"].take();
    let mut newer =
        versions.as_array().unwrap().iter().find(|version| version["storage"] == true).unwrap().clone();
    newer["name"] = json!("v2");
    versions.as_array_mut().unwrap().iter_mut().for_each(|version| version["storage"] = json!(false));
    versions.as_array_mut().unwrap().push(newer);
    let nobody = Port::reserve();
    let webhook = json!({"clientConfig": {"url": nobody.url("https")}, "conversionReviewVersions": ["v1"]});
    server.patch(crd, &json!({"spec": {"versions": versions, "conversion": {"strategy": "Webhook", "webhook": webhook}}})).await;
    eventually_eq(true, async || {
        text(&coverage(&service, "DevMachine").await, "/message").contains("conversion webhook")
    })
    .await;
    assert!(is_stale(&service).await);
    assert_eq!(blockers(&service, &path).await, HELD);
    server.patch(crd, &json!({"spec": {"conversion": {"strategy": "None", "webhook": null}}})).await;
    eventually_eq(false, async || is_stale(&service).await).await;
    assert_eq!(blockers(&service, &path).await, HELD);
}

/// Passes requests on to the API server. While the flag is set it ends every watch and answers 429.
async fn throttling_proxy(server: &ApiServer, throttles_rx: watch::Receiver<bool>) -> String {
    let upstream = server.client.clone();
    let forward = move |uri: Uri, mut headers: HeaderMap| async move {
        let mut throttles_rx = throttles_rx.clone();
        if *throttles_rx.borrow_and_update() {
            return StatusCode::TOO_MANY_REQUESTS.into_response();
        }
        headers.remove("accept-encoding");
        let answer =
            upstream.request(reqwest::Method::GET, &uri.to_string()).headers(headers).send().await.unwrap();
        let throttled = async move { throttles_rx.changed().await };
        (answer.status(), Body::from_stream(answer.bytes_stream().take_until(throttled))).into_response()
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(forward)).into_future());
    url
}

#[tokio::test]
async fn an_api_server_that_throttles_us() {
    let server = recording().shared_server().await;
    let (throttles_tx, throttles_rx) = watch::channel(false);
    let url = throttling_proxy(server, throttles_rx).await;
    let kubeconfig =
        server.kubeconfig_with(|config| config["clusters"][0]["cluster"] = json!({"server": url}));
    let service =
        Service::options().kubeconfig(&kubeconfig).args(&["-n", recording().namespace()]).start().await;

    throttles_tx.send_replace(true);
    eventually_eq(true, async || text(&coverage(&service, "Cluster").await, "/message").contains("429"))
        .await;
    assert_serves_the_last_state(&service).await;
    throttles_tx.send_replace(false);
    until_all_is_current(&service).await;
    assert_eq!(blockers(&service, &cluster_path(recording())).await, HELD);
}

#[tokio::test]
async fn no_request_is_repeated_before_its_retry_after() {
    let (namespace, proxy) =
        (recording().namespace(), Proxy::before(recording().shared_server().await).await);
    let pause_after = async |path: &str| {
        eventually("the next request", async || proxy.pause_after_refusal(path).ok_or(path)).await.as_secs()
    };
    // Three lists, and the heartbeat, which otherwise comes every 3 seconds.
    let first =
        [("/machines", 429, 1), ("/machinesets", 429, 2), ("/devmachines", 503, 2), ("/version", 429, 5)];
    for (path, status, seconds) in first {
        proxy.refuse(path, status, seconds);
    }
    let service = Service::options().kubeconfig(&proxy.kubeconfig).args(&["-n", namespace]).start().await;

    // The live reads that confirm a "gone" and a condition. Waits try them every second.
    proxy.refuse("/clusters/other", 429, 4);
    proxy.refuse("/namespaces/control-plane-infra-finalizer/clusters", 429, 4);
    let other = format!("/api/v1/namespaces/{namespace}/clusters/other/wait");
    let refused = service.get(&format!("{other}?timeout=1s")).await;
    assert!(refused.status == 503 && refused.text.contains("throttling us"), "{}", refused.text);
    let deleting = format!("{}/wait?for=condition=Deleting", cluster_path(recording()));
    for reply in <[_; 2]>::from(tokio::join!(service.get(&other), service.get(&deleting))) {
        assert_eq!(reply.success()["outcome"], "MET");
    }
    let live = [("/clusters/other", 429, 4), ("/namespaces/control-plane-infra-finalizer/clusters", 429, 4)];
    for (path, _, seconds) in first.into_iter().chain(live) {
        assert!(pause_after(path).await >= seconds, "{path}");
    }
}

#[tokio::test]
async fn our_own_token_is_rotated() {
    let server = recording().shared_server().await;
    server.create_namespace("faults-token").await;
    let old = server.service_account("faults-token", "old").await;
    let new = server.service_account("faults-token", "new").await;
    for account in [&old, &new] {
        server.grant(account, None, &[reading("*", &["*"])]).await;
    }
    let token_file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&token_file, &old.token).unwrap();
    let kubeconfig =
        server.kubeconfig_with(|config| config["users"][0]["user"] = json!({"tokenFile": token_file.path()}));
    let service =
        Service::options().kubeconfig(&kubeconfig).args(&["-n", recording().namespace()]).start().await;
    let confirm = format!("/api/v1/namespaces/{}/clusters/other/wait?timeout=0s", recording().namespace());

    // Saying "gone" takes a live read, which fails until the file has the new token.
    server.delete("/api/v1/namespaces/faults-token/serviceaccounts/old").await;
    eventually_eq(true, async || {
        service.get(&confirm).await.text.contains("does not accept our credentials")
    })
    .await;
    std::fs::write(&token_file, &new.token).unwrap();
    eventually("the new token to be used", async || {
        let reply = service.get(&confirm).await;
        if reply.status == 200 { Ok(()) } else { Err(reply.text) }
    })
    .await;
    until_all_is_current(&service).await;
    assert_eq!(blockers(&service, &cluster_path(recording())).await, HELD);
}

#[tokio::test]
async fn sigterm_tells_streams_and_waits_to_retry() {
    let mut service = Service::start(&["--demo"]).await;
    let path = cluster_path(recording());
    let mut events = service.sse("/api/v1/watch?feed=providers").await;
    events.next_json().await;
    let mut socket = service.graphql_socket().await;
    let long_poll = tokio::spawn(Reply::to(service.request(reqwest::Method::GET, &format!("{path}/wait"))));
    eventually_eq(true, async || service.get("/metrics").await.text.contains("capi_status_streams 2")).await;
    let uid = service.get(&path).await.json["uid"].take();

    assert_eq!(service.terminate().await.code, Some(0));
    let (last, cut_short) = (events.next().await.unwrap(), long_poll.await.unwrap());
    assert_eq!((last.event.as_str(), &last.json()["code"]), ("error", &json!("RESUBSCRIBE")));
    assert_eq!((cut_short.status, cut_short.header("retry-after"), &cut_short.json["uid"]), (503, "1", &uid));
    assert_eq!(socket.next().await, Err(1012));
}

#[tokio::test]
async fn a_forbidden_kind_concerns_only_the_namespaces_that_refer_to_it_while_they_do() {
    let server = ApiServer::start().await;
    let cluster = json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster",
        "metadata": {"name": "prod", "namespace": "faults-refers", "uid": "faults-refers"},
        "spec": {"infrastructureRef": {"apiGroup": "faults.example.com", "kind": "Rack", "name": "r"}}});
    server
        .load(core_crds().iter().chain([&crd("faults.example.com", "Rack", "cluster-api"), &cluster]))
        .await;
    let account = server.service_account("default", "reader").await;
    let groups = ["cluster.x-k8s.io", "apiextensions.k8s.io", "apps", ""];
    server.grant(&account, None, &groups.map(|group| reading(group, &["*"]))).await;
    let service = Service::options().kubeconfig(&account.kubeconfig).start().await;
    let state = async |namespace: &str| {
        let wait = format!("/api/v1/namespaces/{namespace}/clusters/other/wait?leftovers=true&timeout=0s");
        let gaps = service.get(&format!("/api/v1/leftovers?namespace={namespace}")).await.json["gaps"].take();
        json!([service.get(&wait).await.json["outcome"], gaps.to_string().contains("Rack")])
    };

    assert_eq!(state("faults-refers").await, json!(["CANNOT_TELL", true]));
    assert_eq!(state("faults-bystander").await, json!(["MET", false]));
    server.remove([&cluster]).await;
    eventually_eq(json!(["MET", false]), async || state("faults-refers").await).await;
    assert_eq!(coverage(&service, "Rack").await, Value::Null);
}

#[tokio::test]
async fn discovery_finds_the_stored_version_while_the_conversion_webhook_is_down() {
    const STORED: &str = "v1api20200601storage";
    let server = ApiServer::start().await;
    let nobody = Port::reserve();
    let mut definition = crd("resources.azure.com", "ResourceGroup", "infrastructure-azure");
    let versions =
        ["v1api20190101", "v1api20190101storage", "v1api20200601", STORED, "v1api20210101previewstorage"];
    definition["spec"]["versions"] = versions
        .iter()
        .map(|name| json!({"name": name, "served": true, "storage": *name == STORED}))
        .collect();
    let webhook = json!({"clientConfig": {"url": nobody.url("https")}, "conversionReviewVersions": ["v1"]});
    definition["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
    let metadata = json!({"name": "prod", "namespace": "default", "uid": "1", "labels": {"cluster.x-k8s.io/cluster-name": "prod"},
        "deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": ["audit.example.com/x"]});
    let group = json!({"apiVersion": format!("resources.azure.com/{STORED}"), "kind": "ResourceGroup", "metadata": metadata});
    server.load(core_crds().iter().chain([&definition, &group])).await;

    let output = run(&[
        "why",
        "resourcegroup/prod",
        "-n",
        "default",
        "-o",
        "json",
        "--kubeconfig",
        server.kubeconfig(),
    ])
    .await;
    assert_eq!(output.json()["deleting"]["blockers"][0]["cause"], "FOREIGN_FINALIZER", "{output:?}");
}
