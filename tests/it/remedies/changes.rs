//! The remedies of a stalled change. No controller runs here, so each test of a write looks at what was written.

use capi_status::domain::answer::{Blocker, Cause};
use futures::future::join_all;
use serde_json::{Value, json};

use super::{IN_WORKLOAD_CLUSTER, load_controllers, marked_verbs, run, verb};
use crate::{
    changes::judged_at,
    offline::{cluster, diagnose},
    support::*,
    workload::{WorkloadCluster, secret},
};

/// A recording, its cause, and the kubectl verb of each command, with a `!` where a risk is stated.
pub const STALLS: [(&str, Cause, &str); 10] = [
    ("upgrade-deferred", Cause::Held, "patch!"),
    ("quota-exhausted", Cause::WriteRejected, "describe logs"),
    ("workers-newer-than-control-plane", Cause::PreflightCheck, "edit annotate!"),
    ("remediation-short-circuited", Cause::RemediationBlocked, "get edit!"),
    ("replacement-loop", Cause::ReplacementLoop, "annotate"),
    ("workload-unreachable", Cause::WorkloadUnreachable, "get logs"),
    ("new-etcd-member-never-starts", Cause::ControlPlaneUnhealthy, "get delete!"),
    ("node-without-provider-id", Cause::NodeNotJoined, "get delete!"),
    ("pool-nodes-never-join", Cause::NodeNotJoined, "get"),
    ("no-network-plugin", Cause::NodeNotReady, "describe get"),
];

fn blocker(recording: &Recording, objects: &[Value]) -> Blocker {
    let cluster = cluster(&diagnose(objects, Some(judged_at(recording))).fleet()).unwrap();
    cluster.reconciling.as_ref().unwrap().blockers[0].clone()
}

#[tokio::test]
async fn every_remedy_of_a_change_runs() {
    let (server, workload) = tokio::join!(ApiServer::start(), WorkloadCluster::shared());
    load_controllers(&server, &["upgrade-deferred", "pool-nodes-never-join"]).await;
    let _turn = workload.holding("node-without-provider-id").await;
    let try_remedies = async |(name, cause, verbs): (&str, Cause, &str)| {
        let recording = Recording::named(name);
        let blocker = blocker(recording, recording.objects());
        assert_eq!((blocker.cause, &*marked_verbs(&blocker)), (cause, verbs), "{blocker:#?}");
        let is_member = |object: &&Value| object["metadata"]["namespace"] == recording.namespace();
        server.create_namespace(recording.namespace()).await;
        server.load(recording.objects().iter().filter(is_member)).await;
        server.load([secret(recording.namespace(), &workload.kubeconfig())]).await;
        let nodes = recording.objects().iter().filter_map(|it| it.pointer("/status/nodeRef/name"));
        let nodes = nodes.map(|name| json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}}));
        let nodes: Vec<_> = nodes.filter(|_| cause == Cause::NodeNotReady).collect();
        workload.server.load(&nodes).await;
        for line in blocker.remedies.iter().filter_map(|remedy| remedy.command.as_deref()) {
            let output = run(&server, line).await;
            if cause == Cause::NodeNotJoined && line.contains(IN_WORKLOAD_CLUSTER) {
                assert!(output.stdout.contains("ip-cc47912e   <none>"), "{output:?}");
            }
        }
        workload.server.remove(&nodes).await;
    };
    join_all(STALLS.map(try_remedies)).await;

    let written = async |namespace: &str, plural: &str| {
        server.get(&format!("/apis/cluster.x-k8s.io/v1beta2/namespaces/{namespace}/{plural}")).await["items"]
            .take()
    };
    let topology = written("upgrade-deferred", "clusters").await[0]["spec"]["topology"].to_string();
    assert!(topology.contains("md-0") && !topology.contains("defer-upgrade"), "{topology}");
    let deployments = written("workers-newer-than-control-plane", "machinedeployments").await.to_string();
    assert!(deployments.contains(r#"skip-preflight-checks":"KubernetesVersionSkew"#), "{deployments}");
    assert!(written("replacement-loop", "machines").await.to_string().contains("skip-remediation"));
}

#[test]
fn what_a_topology_would_undo_is_edited_in_the_cluster() {
    for (name, kind) in [
        ("remediation-short-circuited", "MachineHealthCheck"),
        ("workers-newer-than-control-plane", "MachineDeployment"),
    ] {
        for (label, edited) in [(json!(""), "Cluster"), (Value::Null, kind)] {
            let mut objects = Recording::named(name).objects().to_vec();
            for object in objects.iter_mut().filter(|object| object["kind"] == kind) {
                let labels = object["metadata"]["labels"].as_object_mut().unwrap();
                labels.insert("topology.cluster.x-k8s.io/owned".into(), label.clone());
                labels.retain(|_, value| !value.is_null());
            }
            let remedies = blocker(Recording::named(name), &objects).remedies;
            let edit =
                remedies.into_iter().filter_map(|it| it.command).find(|line| verb(line) == "edit").unwrap();
            assert!(edit.contains(&format!(" {}.", edited.to_lowercase())), "{edit}");
        }
    }
}

#[test]
fn skipping_a_preflight_check_keeps_those_already_skipped() {
    let recording = Recording::named("workers-newer-than-control-plane");
    let mut objects = recording.objects().to_vec();
    for deployment in objects.iter_mut().filter(|object| object["kind"] == "MachineDeployment") {
        deployment["metadata"]["annotations"]["machineset.cluster.x-k8s.io/skip-preflight-checks"] =
            "ControlPlaneIsStable".into();
    }
    let line = blocker(recording, &objects).remedies.pop().unwrap().command.unwrap();
    assert!(line.contains("=ControlPlaneIsStable,KubernetesVersionSkew"), "{line}");
}
