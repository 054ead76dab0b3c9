//! The service against a real API server that is well.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{
    offline::{core_crds, crd},
    support::*,
};

const DELETIONS: &str = "query($ns: String) { deletions(namespace: $ns) { gaps nodes {
    target { kind name } message blockers { kind name cause } upcoming { kind name cause } } } }";

/// The REST path of the Cluster in a recording.
pub fn cluster_path(recording: &Recording) -> String {
    format!("/api/v1/namespaces/{}/clusters/prod", recording.namespace())
}

/// Each blocker of a Cluster's deletion as `Kind CAUSE`.
pub async fn blockers(service: &Client, path: &str) -> Vec<String> {
    let cluster = service.get(path).await.json;
    let blockers = cluster["deleting"]["blockers"].as_array().into_iter().flatten();
    blockers.map(|blocker| format!("{} {}", text(blocker, "/kind"), text(blocker, "/cause"))).collect()
}

/// One kind's entry in `coverage`, or null.
pub async fn coverage(service: &Client, kind: &str) -> Value {
    let list = service.get("/api/v1/coverage").await.success();
    list["items"].as_array().unwrap().iter().find(|entry| entry["kind"] == kind).cloned().unwrap_or_default()
}

async fn assert_as_expected(service: &Service, recording: &Recording) {
    let (name, expected) = (&recording.name, &recording.expected);
    let reply = service.graphql(DELETIONS, json!({"ns": recording.namespace()})).await.success();
    let nodes = reply["data"]["deletions"]["nodes"].as_array().unwrap_or_else(|| panic!("{name}: {reply}"));
    let target = json!({"kind": expected.deleted.kind, "name": expected.deleted.name});
    let Some(deletion) = nodes.iter().find(|node| node["target"] == target) else {
        return assert_eq!((name.as_str(), nodes.len()), ("clean-teardown", 0));
    };
    let listed = |list: &[ExpectedBlocker]| {
        list.iter().map(|it| json!({"kind": it.kind, "name": it.name, "cause": it.cause})).collect::<Value>()
    };
    assert_eq!(deletion["blockers"], listed(&expected.blockers), "{name}");
    assert_eq!(deletion["upcoming"], listed(&expected.upcoming), "{name}");
    assert!(
        expected.mentions.iter().all(|word| text(deletion, "/message").contains(word)),
        "{name}: {deletion}"
    );
}

#[tokio::test]
async fn every_recording_gives_its_expected_answer_as_soon_as_the_service_is_ready() {
    for flavour in Flavour::ALL {
        let service = Service::watching(flavour.server().await, &[]).await;
        for recording in flavour.recordings() {
            assert_as_expected(&service, recording).await;
        }
        let stored = if flavour == Flavour::Legacy { "v1beta1" } else { "v1beta2" };
        let machines = coverage(&service, "Machine").await;
        assert_eq!((&machines["version"], &machines["current"]), (&json!(stored), &json!(true)));
    }
}

#[tokio::test]
async fn every_recording_gives_its_expected_answer_from_its_file() {
    for recording in Recording::all() {
        let file = recording.file("snapshot.yaml.gz");
        assert_as_expected(&Service::start(&["--from-file", file.to_str().unwrap()]).await, recording).await;
    }
}

#[tokio::test]
async fn the_answer_names_the_finalizer_and_follows_its_removal() {
    let recording = Recording::named("control-plane-infra-finalizer").moved_to("live-finalizer");
    let server = recording.shared_server().await;
    server.load(recording.objects()).await;
    let service = Service::watching(server, &["-n", "live-finalizer"]).await;
    let query = r#"{ cluster(name: "prod", namespace: "live-finalizer") { deleting { message blockers { kind name reason } } } }"#;
    let deleting = json!({
        "message": "Waiting for KubeadmControlPlane prod-qnqsv to be deleted\n\
                    * DevMachine prod-qnqsv-f5l56: held by finalizer backup.example.com/snapshot",
        "blockers": [{"kind": "DevMachine", "name": "prod-qnqsv-f5l56", "reason": "ForeignFinalizer"}],
    });
    assert_eq!(service.query(query).await["cluster"]["deleting"], deleting);

    let machine = server.path_of(recording.object("DevMachine", "prod-qnqsv-f5l56"));
    server.patch(&machine, &json!({"metadata": {"finalizers": null}})).await;
    // Far less than the hold, which must delay only a blocker's appearance.
    eventually_within(Duration::from_secs(3), "the blocker to go", async || {
        let message = text(&service.query(query).await, "/cluster/deleting/message").to_string();
        if message.contains("finalizer") { Err(message) } else { Ok(()) }
    })
    .await;

    let elsewhere = service.get("/api/v1/namespaces/paused-cluster/clusters/prod").await;
    assert_eq!((elsewhere.status, text(&elsewhere.json, "/code")), (503, "CANNOT_TELL"));
    assert_eq!(service.get("/api/v1/namespaces/live-finalizer/clusters/other").await.status, 404);
}

#[tokio::test]
async fn an_absence_is_published_only_after_it_has_held() {
    let recording = Recording::named("foreground-deletion").moved_to("live-hold");
    let server = recording.shared_server().await;
    let service = Service::watching(server, &["-n", "live-hold", "--stuck-after", "100000h"]).await;
    let started = Instant::now();
    server.load(recording.objects()).await;
    let path = cluster_path(&recording);
    eventually_eq(vec!["DevMachine MISSING_REFERENCE"; 4], async || blockers(&service, &path).await).await;
    assert!(started.elapsed() >= Duration::from_secs(5));
}

#[tokio::test]
async fn a_planted_token_reaches_no_answer_and_no_log() {
    let recording = Recording::named("several-blockers").moved_to("live-token");
    let server = recording.shared_server().await;
    let planted = recording.objects().iter().cloned().map(|mut object| {
        if text(&object, "/apiVersion").contains("cluster.x-k8s.io") {
            let copy = json!({"spec": {"token": PLANTED_TOKEN}}).to_string();
            object["spec"]["token"] = json!(PLANTED_TOKEN);
            object["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] =
                json!(copy);
            object["metadata"]["annotations"]["cluster.x-k8s.io/conversion-data"] = json!(copy);
        }
        // A decoder's error would quote this.
        if object["kind"] == "KubeadmConfig" {
            object["status"]["conditions"] = json!(PLANTED_TOKEN);
        }
        object
    });
    server.load(planted).await;
    let args = ["-n", "live-token"];
    let service = Service::options()
        .kubeconfig(server.kubeconfig())
        .args(&args)
        .env("RUST_LOG", "trace,kube_client=trace")
        .start()
        .await;
    let cluster = cluster_path(&recording);
    let lists = ["clusters", "deletions", "coverage", "providers", "common-causes", "leftovers", "snapshot"]
        .map(|list| format!("/api/v1/{list}"));
    let mut said = service.logs();
    for path in lists.iter().chain(&[format!("{cluster}/tree"), cluster.clone(), "/metrics".into()]) {
        let reply = service.get(path).await;
        assert_eq!(reply.status, 200, "{path}");
        said += &reply.text;
    }
    assert!(said.contains("release-ip") && !said.contains(PLANTED_TOKEN));

    // The malformed objects are reported, and spoil nothing else.
    let malformed = coverage(&service, "KubeadmConfig").await["malformed"].take();
    assert_eq!(malformed[0]["message"], "status.conditions is not a list");
    assert_eq!(blockers(&service, &cluster).await, ["Machine PAUSED", "Machine LIFECYCLE_HOOK"]);
}

#[tokio::test]
async fn a_credential_is_looked_up_while_a_deletion_needs_it() {
    let recording = Recording::named("credentials-deleted-first").moved_to("live-secret");
    let server = recording.shared_server().await;
    let mut infrastructure = recording.object("AWSCluster", "prod").clone();
    infrastructure["spec"]["identityRef"] = json!({"kind": "Secret", "name": "cloud"});
    server.load(recording.objects()).await;
    server.load([&infrastructure]).await;
    let args = ["-n", "live-secret", "--stuck-after", "100000h"];
    let (service, path) = (Service::watching(server, &args).await, cluster_path(&recording));
    assert_eq!(blockers(&service, &path).await, ["AWSCluster MISSING_REFERENCE"]);

    let without_checks =
        Service::watching(server, &["-n", "live-secret", "--stuck-after", "0s", "--no-credential-checks"])
            .await;
    assert_eq!(blockers(&without_checks, &path).await, ["AWSCluster NO_PROGRESS"]);
    assert!(without_checks.get(&path).await.text.contains("cannot see whether this credential resolves"));

    server.create(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "cloud", "namespace": "live-secret"}})).await;
    eventually_eq([""; 0], async || blockers(&service, &path).await).await;
}

#[tokio::test]
async fn kinds_are_followed_as_their_crds_come_change_and_go() {
    let server = ApiServer::options().audit().start().await;
    let service = Service::watching(&server, &["--stuck-after", "100000h"]).await;
    let before = service.get("/api/v1/clusters").await;
    assert!(before.status == 503 && before.text.contains("Cluster API is not installed"), "{}", before.text);

    // The Cluster's infrastructure is of a kind in no group that we know.
    let recording = Recording::named("infra-cluster-error");
    let mut cluster = recording.object("Cluster", "prod").clone();
    cluster["spec"]["infrastructureRef"] = json!({"apiGroup": "example.com", "kind": "Rack", "name": "r"});
    let metadata = json!({"name": "r", "namespace": recording.namespace(), "deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": ["audit.other.org/x"]});
    let rack = json!({"apiVersion": "example.com/v1beta2", "kind": "Rack", "metadata": metadata});
    let mut definition = crd("example.com", "Rack", "cluster-api");
    let others = recording
        .objects()
        .iter()
        .filter(|object| object["kind"] != "AWSCluster" && object["kind"] != "Cluster");
    server.load(others.chain([&definition, &rack, &cluster])).await;
    let path = cluster_path(recording);
    eventually_eq(["Rack FOREIGN_FINALIZER"], async || blockers(&service, &path).await).await;

    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let version = |name, storage| json!({"name": name, "served": true, "storage": storage, "schema": schema});
    definition["spec"]["versions"] = json!([version("v1beta2", false), version("v1alpha1", true)]);
    server.patch(&server.path_of(&definition), &definition).await;
    eventually_eq(json!(["v1alpha1", true]), async || {
        let racks = coverage(&service, "Rack").await;
        json!([racks["version"], racks["current"]])
    })
    .await;
    assert_eq!(blockers(&service, &path).await, ["Rack FOREIGN_FINALIZER"]);

    server.remove([&rack]).await;
    server.delete(&server.path_of(&definition)).await;
    eventually_eq(["Cluster MISSING_REFERENCE"], async || blockers(&service, &path).await).await;
    assert_eq!(coverage(&service, "Rack").await, Value::Null);

    // Readers cost the API server nothing, and nothing is ever written.
    let reads = || {
        server
            .requests()
            .iter()
            .filter(|request| request.verb != "watch" && !request.resource.is_empty())
            .count()
    };
    let earlier = reads();
    for _ in 0..20 {
        service.get(&path).await.success();
        service.get("/api/v1/deletions").await.success();
    }
    assert_eq!(reads(), earlier);
    assert!(
        server.requests().iter().all(|request| ["get", "list", "watch"].contains(&request.verb.as_str()))
    );
}

#[tokio::test]
async fn a_missing_kubeconfig_names_the_cause_and_the_fix() {
    let output = run(&["serve", "--listen", "127.0.0.1:0"]).await;
    assert_eq!(output.code, Some(1));
    assert!(output.stderr.contains("no kubeconfig") && output.stderr.contains("--demo"), "{}", output.stderr);
}

#[tokio::test]
async fn a_namespaces_snapshot_names_no_secret_of_another_and_gives_the_same_answer() {
    let server = ApiServer::start().await;
    let manifest = |group: &str, kind: &str, namespace: &str, spec: Value| {
        json!({"apiVersion": format!("{group}/v1beta2"), "kind": kind, "spec": spec, "metadata": {
            "name": "prod", "namespace": namespace, "uid": format!("{kind}-{namespace}"),
        }})
    };
    const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io";
    let mut objects = core_crds();
    objects.extend(
        ["AzureCluster", "AzureClusterIdentity"]
            .map(|kind| crd(INFRASTRUCTURE, kind, "infrastructure-azure")),
    );
    // Each namespace's cluster uses an identity in `platform` or its own.
    for (namespace, identity_in) in [("team-a", "platform"), ("team-b", "team-b")] {
        let reference = json!({"apiGroup": INFRASTRUCTURE, "kind": "AzureCluster", "name": "prod"});
        let identity = json!({"kind": "AzureClusterIdentity", "name": "prod", "namespace": identity_in});
        let secret = json!({"name": format!("password-of-{identity_in}"), "namespace": identity_in});
        let mut deleting = [
            manifest("cluster.x-k8s.io", "Cluster", namespace, json!({"infrastructureRef": reference})),
            manifest(INFRASTRUCTURE, "AzureCluster", namespace, json!({"identityRef": identity})),
        ];
        for (object, finalizer) in deleting
            .iter_mut()
            .zip(["cluster.cluster.x-k8s.io", "azurecluster.infrastructure.cluster.x-k8s.io"])
        {
            object["metadata"]["deletionTimestamp"] = json!("2026-01-01T00:00:00Z");
            object["metadata"]["finalizers"] = json!([finalizer]);
        }
        objects.extend(deleting);
        objects.push(manifest(
            INFRASTRUCTURE,
            "AzureClusterIdentity",
            identity_in,
            json!({"type": "ServicePrincipal", "clientSecret": secret}),
        ));
    }
    server.load(&objects).await;
    let service = Service::watching(&server, &[]).await;
    for (namespace, names_own_secret) in [("team-a", false), ("team-b", true)] {
        let snapshot = service.get(&format!("/api/v1/snapshot?namespace={namespace}")).await.text;
        assert!(!snapshot.contains("password-of-platform"), "{snapshot}");
        assert_eq!(snapshot.contains("password-of-team-b"), names_own_secret, "{snapshot}");
        let live = service.get(&format!("/api/v1/namespaces/{namespace}/clusters/prod")).await.json;
        assert_eq!(live["deleting"]["blockers"][0]["reason"], "MissingCredential", "{live}");
        let from_file = Cli::new(["why", "prod", "-o", "json", "-f", "-"]).stdin(snapshot).run().await.json();
        assert_eq!(from_file["deleting"], live["deleting"]);
    }
}
