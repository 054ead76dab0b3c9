//! Which Pods, volumes and Nodes count, without a server.

use capi_status::domain::{answer::Workload, workload::WorkloadObjects};
use serde_json::{Value, json};

use crate::{changes::judged_at, offline::diagnose, support::Recording, workload::reasons};

const DRAIN: &str = "drain-blocked-by-pdb";

/// The finding for a recording's Machine, whose Node is called `$NODE` in the objects.
fn inspect(recording: &str, objects: &[Value]) -> Value {
    let fleet = diagnose(Recording::named(recording).objects(), None).fleet();
    let target = fleet.workload_targets().into_values().flatten().next().unwrap();
    let list = json!({"items": objects}).to_string().replace("$NODE", target.topic.node().unwrap());
    let contents = WorkloadObjects::from_list(&serde_json::from_str(&list).unwrap()).unwrap();
    json!(Workload::of(&target, &contents, fleet.now()))
}

fn node(ready: &str) -> Value {
    let status = json!({"conditions": [{"type": "Ready", "status": ready}], "volumesAttached": [{"name": "kubernetes.io/csi/d^h"}]});
    json!({"kind": "Node", "metadata": {"name": "$NODE"}, "status": status})
}

fn pod(name: &str, changes: &[(&str, &str, Value)]) -> Value {
    let mut pod = json!({
        "kind": "Pod",
        "metadata": {"namespace": "a", "name": name, "labels": {"app": name}},
        "spec": {"nodeName": "$NODE", "volumes": [{"persistentVolumeClaim": {"claimName": "data"}}]},
        "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
    });
    changes.iter().for_each(|(part, key, value)| pod[part][key] = value.clone());
    pod
}

fn labelled(name: &str, drain: &str) -> Value {
    pod(name, &[("metadata", "labels", json!({"app": name, "cluster.x-k8s.io/drain": drain}))])
}

fn rule(name: &str, drain: Value, app: &str, machines: Value) -> Value {
    let pods =
        json!([{"selector": {"matchLabels": {"app": "none"}}}, {"selector": {"matchLabels": {"app": app}}}]);
    json!({"kind": "MachineDrainRule", "metadata": {"name": name}, "spec": {"drain": drain, "pods": pods, "machines": machines}})
}

#[test]
fn each_pod_takes_the_first_behaviour_that_matches() {
    let owned = |name| {
        ("metadata", "ownerReferences", json!([{"kind": "DaemonSet", "name": name, "controller": true}]))
    };
    let skip = || json!({"behavior": "Skip"});
    let of_cluster = |name| json!([{"selector": {"matchLabels": {"cluster.x-k8s.io/cluster-name": name}}}]);
    let objects = [
        node("True"),
        json!({"kind": "DaemonSet", "metadata": {"namespace": "a", "name": "agent"}}),
        pod("daemon", &[owned("agent")]),
        pod("daemon-done", &[owned("agent"), ("status", "phase", json!("Failed"))]),
        pod("daemon-orphan", &[owned("gone")]),
        pod("elsewhere", &[("spec", "nodeName", json!("other"))]),
        pod("static", &[("metadata", "annotations", json!({"kubernetes.io/config.mirror": "x"}))]),
        labelled("label-skip", "SKIP"),
        labelled("label-wait", "wait-completed"),
        rule("a", skip(), "label-wait", json!([])),
        pod("late", &[]),
        rule("z", skip(), "late", json!([])),
        rule("b", json!({"behavior": "Drain", "order": 5}), "late", json!([])),
        pod("rule-skip", &[]),
        rule("c", skip(), "rule-skip", of_cluster("prod")),
        pod("rule-other", &[]),
        rule("d", skip(), "rule-other", of_cluster("other")),
        rule("e", skip(), "rule-other", json!([{"clusterSelector": {"matchLabels": {"no": "such"}}}])),
    ];
    let expected = [
        "label-wait WAITING_FOR_COMPLETION",
        "daemon-done EVICTABLE",
        "daemon-orphan EVICTABLE",
        "rule-other EVICTABLE",
        "late QUEUED",
        "daemon SKIPPED",
        "label-skip SKIPPED",
        "rule-skip SKIPPED",
        "static SKIPPED",
    ];
    assert_eq!(reasons(&inspect(DRAIN, &objects)), expected);
}

#[test]
fn a_terminating_pod_holds_back_later_ones_unless_its_node_is_unreachable() {
    let objects = |ready| {
        let first = pod("first", &[("metadata", "deletionTimestamp", json!("2020-01-01T00:00:00Z"))]);
        [
            node(ready),
            first,
            pod("second", &[]),
            rule("a", json!({"behavior": "Drain", "order": -1}), "first", json!([])),
        ]
    };
    assert_eq!(reasons(&inspect(DRAIN, &objects("False"))), ["first TERMINATING", "second QUEUED"]);
    assert_eq!(reasons(&inspect(DRAIN, &objects("Unknown"))), ["second EVICTABLE", "first SKIPPED"]);
}

#[test]
fn budgets_refuse_as_the_api_server_does() {
    let budget = |allowed: i32, healthy: i32, generation: i32, spec: Value| {
        let status = json!({"observedGeneration": 1, "disruptionsAllowed": allowed, "currentHealthy": healthy, "desiredHealthy": 2});
        json!({"kind": "PodDisruptionBudget", "metadata": {"namespace": "a", "name": "b", "generation": generation}, "spec": spec, "status": status})
    };
    let all = || json!({"selector": {}});
    let (ready, unready) = (pod("p", &[]), pod("p", &[("status", "conditions", json!([]))]));
    let pending = pod("p", &[("status", "phase", json!("Pending"))]);
    for (pod, budgets, reason) in [
        (&ready, vec![budget(0, 2, 1, all())], "DISRUPTION_BUDGET"),
        (&ready, vec![budget(1, 3, 1, all())], "EVICTABLE"),
        (&ready, vec![budget(1, 3, 2, all())], "DISRUPTION_BUDGET"),
        (&ready, vec![budget(0, 2, 1, json!({}))], "EVICTABLE"),
        (&ready, vec![budget(1, 3, 1, all()); 2], "SEVERAL_BUDGETS"),
        (&pending, vec![budget(0, 1, 1, all())], "EVICTABLE"),
        (&unready, vec![budget(0, 2, 1, all())], "EVICTABLE"),
        (&unready, vec![budget(0, 1, 1, all())], "DISRUPTION_BUDGET"),
        (
            &unready,
            vec![budget(0, 1, 1, json!({"selector": {}, "unhealthyPodEvictionPolicy": "AlwaysAllow"}))],
            "EVICTABLE",
        ),
    ] {
        let objects = [vec![node("True"), pod.clone()], budgets].concat();
        assert_eq!(reasons(&inspect(DRAIN, &objects)), [format!("p {reason}")], "{objects:?}");
    }
}

#[test]
fn pods_times_budgets_are_bounded() {
    let inspected = |pods: usize, budgets: usize| {
        let budget = |number: usize| {
            let metadata = json!({"namespace": "a", "name": number.to_string()});
            json!({"kind": "PodDisruptionBudget", "metadata": metadata, "spec": {"selector": {}}})
        };
        let objects = [vec![node("True")], vec![pod("p", &[]); pods], (0..budgets).map(budget).collect()];
        inspect(DRAIN, &objects.concat())
    };
    let crowded = inspected(1, 50);
    assert_eq!(reasons(&crowded), ["p SEVERAL_BUDGETS"]);
    assert_eq!(crowded["pods"][0]["disruptionBudgets"].as_array().unwrap().len(), 10);
    assert_eq!(inspected(1001, 1000)["state"], "READ_FAILED");
}

#[test]
fn a_skipped_pods_claim_is_not_waited_for_except_on_v1_8() {
    let claim = json!({"kind": "PersistentVolumeClaim", "namespace": "a", "name": "data"});
    let volume = json!({"kind": "PersistentVolume", "metadata": {"name": "pv"}, "spec": {"csi": {"driver": "d", "volumeHandle": "h"}, "claimRef": claim}});
    let claims =
        |recording, pod| inspect(recording, &[node("True"), volume.clone(), pod])["volumes"]["claims"].take();
    let mirror = pod("p", &[("metadata", "annotations", json!({"kubernetes.io/config.mirror": "x"}))]);
    assert_eq!(claims("volumes-not-detached", pod("p", &[])), json!(["a/data"]));
    assert_eq!(claims("volumes-not-detached", mirror.clone()), json!([]));
    assert_eq!(claims("v1.8-volumes-not-detached", mirror), json!(["a/data"]));
}

#[test]
fn a_node_that_is_gone_is_said_to_be() {
    assert_eq!(inspect(DRAIN, &[])["message"], "Node ip-eac46dd4 is gone, so Cluster API should move on");
}

/// The finding for a recording's Machine or pool whose Node has not joined, with `others` beside the recorded ones.
fn inspect_join(recording: &str, others: &[Value]) -> (Vec<String>, String) {
    let recording = Recording::named(recording);
    let fleet = diagnose(recording.objects(), Some(judged_at(recording))).fleet();
    let target = fleet.workload_targets().into_values().flatten().next().unwrap();
    let list = json!({"items": ([recording.objects(), others].concat())}).to_string();
    let list = list.replace("$NOW", &fleet.now().to_string()).replace("$TAKEN", &recording.expected.taken_at);
    let contents = WorkloadObjects::from_list(&serde_json::from_str(&list).unwrap()).unwrap();
    let Workload { nodes, message, .. } = Workload::of(&target, &contents, fleet.now());
    let nodes = nodes.unwrap().into_iter();
    (nodes.map(|node| format!("{} {:?} {:?}", node.name, node.reason, node.basis)).collect(), message)
}

fn registered(name: &str, provider_id: &str, ip: Option<&str>) -> Value {
    let addresses = Vec::from_iter(ip.map(|ip| json!({"type": "InternalIP", "address": ip})));
    let metadata = json!({"name": name, "creationTimestamp": "$TAKEN"});
    json!({"kind": "Node", "metadata": metadata, "spec": {"providerID": provider_id}, "status": {"addresses": addresses}})
}

#[test]
fn a_machine_is_given_only_a_node_that_can_be_its_own() {
    // The Machine has this providerID, the address 10.0.3.17 and the host name ip-cc47912e.
    let (id, ip) = ("aws:///eu-west-1a/i-cc47912e", Some("10.0.3.17"));
    let with = |key: &str, value: Value, mut node: Value| {
        node["metadata"][key] = value;
        node
    };
    let unplaced = registered("n", "", None);
    let sibling = json!({"kind": "Machine", "metadata": {"name": "m"}, "status": {"addresses": [{"type": "Hostname", "address": "n"}]}});
    let pool =
        json!({"kind": "MachinePool", "metadata": {"name": "p"}, "spec": {"providerIDList": ["x://1"]}});
    for (objects, expected) in [
        (vec![], ""),
        (vec![registered("n", "", ip)], "n NoProviderId Observed"),
        (vec![registered("ip-cc47912e.internal", "", None)], "ip-cc47912e.internal NoProviderId Observed"),
        (vec![registered("n", "aws:////i-cc47912e", None)], "n OtherProviderId Observed"),
        (vec![registered("n", "x://1", ip)], "n OtherProviderId Observed"),
        (vec![registered("own", id, None), unplaced.clone()], "own Registered Observed"),
        (vec![registered("own", "", ip), unplaced.clone()], "own NoProviderId Observed"),
        (vec![with("creationTimestamp", json!("$NOW"), registered("n", "", ip))], "n Initializing Observed"),
        (vec![unplaced.clone()], "n NoProviderId Inferred"),
        (vec![unplaced.clone(), sibling], ""),
        (vec![with("creationTimestamp", json!("2020-01-01T00:00:00Z"), unplaced)], ""),
        (vec![registered("n", "", Some("10.0.3.18"))], ""),
        (vec![registered("autoscaled", "aws:///eu-west-1a/i-00000000", None)], ""),
        (vec![registered("n", "x://1", ip), pool], ""),
        (
            vec![with(
                "annotations",
                json!({"cluster.x-k8s.io/cluster-name": "prod"}),
                registered("n", "x://1", ip),
            )],
            "",
        ),
    ] {
        let (nodes, message) = inspect_join("node-without-provider-id", &objects);
        assert_eq!(nodes.concat(), expected, "{objects:?}");
        assert_eq!(message.starts_with("No Node of it has registered"), nodes.is_empty(), "{message}");
    }
}

#[test]
fn a_pool_accounts_for_each_of_its_servers() {
    let joined = registered("a", "aws:///eu-west-1a/i-e4262bc0", None);
    let (_, message) = inspect_join("pool-nodes-never-join", std::slice::from_ref(&joined));
    assert!(
        message.ends_with("No Node has registered for 1 server; only the host can tell why"),
        "{message}"
    );
    let (nodes, message) =
        inspect_join("pool-nodes-never-join", &[joined, registered("b", "", Some("10.0.0.1"))]);
    assert_eq!(nodes, ["b NoProviderId Inferred", "a Registered Observed"]);
    assert!(message.starts_with("Node b (possibly its own) registered with no providerID"), "{message}");
}
