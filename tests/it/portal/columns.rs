//! The columns of `kubectl get`, on a Cluster, its worker groups and its Machines.

use capi_status::fleet::Audience;
use serde_json::{Value, json};

use crate::{offline::*, support::*};

const REPLICAS: &str = "{ wanted current ready available upToDate }";

/// Each row of `kubectl get` as an object with these JSON paths, and null for an empty cell.
async fn kubectl_rows(server: &ApiServer, kind: &str, namespace: &str, paths: &[(&str, &str)]) -> Vec<Value> {
    let columns: Vec<_> = paths.iter().map(|(name, path)| format!("{name}:{path}")).collect();
    let format = format!("-o=custom-columns={}", columns.join(","));
    let output = server.kubectl(&["get", kind, "-n", namespace, "--no-headers", &format]).await;
    let cell = |text: &str| match text.parse::<u32>() {
        Ok(number) => json!(number),
        Err(_) => json!((text != "<none>").then_some(text)),
    };
    let row =
        |line: &str| paths.iter().map(|(name, _)| *name).zip(line.split_whitespace().map(cell)).collect();
    output.success().lines().map(row).collect()
}

fn replica_paths(paths: [&str; 5]) -> Vec<(&str, &str)> {
    ["wanted", "current", "ready", "available", "upToDate"].into_iter().zip(paths).collect()
}

#[tokio::test]
async fn the_columns_are_those_of_kubectl_in_both_api_versions() {
    for (name, counts) in [("clean-teardown", ".status"), ("v1.10-drain-blocked-by-pdb", ".status.v1beta2")] {
        let recording = Recording::named(name);
        let (server, namespace) = (recording.shared_server().await, recording.namespace());
        let service = Service::watching(server, &["-n", namespace]).await;
        let machine_paths = [
            ("name", ".metadata.name"),
            ("nodeName", ".status.nodeRef.name"),
            ("providerID", ".spec.providerID"),
            ("phase", ".status.phase"),
            ("version", ".spec.version"),
        ];
        let query = format!(
            "{{ cluster {{ phase labels {{ key value }} wantedVersion actualVersion \
               controlPlaneReplicas {REPLICAS} workerReplicas {REPLICAS} \
               workerGroups {{ kind name topologyName phase wantedVersion actualVersion replicas {REPLICAS} }} \
               providers {{ infrastructure {{ kind name }} controlPlane {{ kind name }} bootstrap {{ kind name }} }} \
               machines {{ name nodeName providerID phase version }} }} }}"
        );
        let mut ours = service.query(&query).await["cluster"].take();
        let path = format!("/api/v1/namespaces/{namespace}/clusters/prod");
        let mut machines = ours.as_object_mut().unwrap().remove("machines").unwrap();
        let (rest, rest_machines) =
            (service.get(&path).await.json, service.get(&format!("{path}/machines")).await.json);
        for (field, value) in ours.as_object().unwrap() {
            assert_eq!(rest[field], *value, "{field}");
        }
        assert_eq!(rest_machines["items"][0]["providerID"], machines[0]["providerID"]);

        machines.as_array_mut().unwrap().sort_by_key(|machine| text(machine, "/name").to_owned());
        assert!(machines[0]["providerID"].is_string(), "{machines}");
        assert_eq!(machines, json!(kubectl_rows(server, "machines", namespace, &machine_paths).await));
        let paths = [("phase", ".status.phase"), ("wantedVersion", ".spec.topology.version")];
        let cluster = kubectl_rows(server, "clusters", namespace, &paths).await.remove(0);
        assert_eq!((&ours["phase"], &ours["wantedVersion"]), (&cluster["phase"], &cluster["wantedVersion"]));
        for (field, part) in [("controlPlaneReplicas", "controlPlane"), ("workerReplicas", "workers")] {
            let paths =
                ["desiredReplicas", "replicas", "readyReplicas", "availableReplicas", "upToDateReplicas"]
                    .map(|count| format!("{counts}.{part}.{count}"));
            let paths = replica_paths(paths.each_ref().map(String::as_str));
            assert_eq!(
                ours[field],
                kubectl_rows(server, "clusters", namespace, &paths).await[0],
                "{name} {field}"
            );
        }
    }
}

fn cluster_of(objects: &[Value]) -> Value {
    json!(cluster(&diagnose(objects, None).fleet()).unwrap())
}

/// A recording's objects, with one edit to those of a kind.
fn edited(name: &str, kind: &str, edit: impl Fn(&mut Value)) -> Vec<Value> {
    let mut objects = Recording::named(name).objects().to_vec();
    objects.iter_mut().filter(|object| object["kind"] == kind).for_each(edit);
    objects
}

#[test]
fn in_an_upgrade_each_part_has_its_own_version() {
    let cluster = cluster_of(Recording::named("upgrade-deferred").objects());
    let group = &cluster["workerGroups"][0];
    assert_eq!(
        (&cluster["wantedVersion"], &cluster["actualVersion"]),
        (&json!("v1.35.0"), &json!("v1.35.0"))
    );
    assert_eq!((&group["wantedVersion"], &group["actualVersion"]), (&json!("v1.34.0"), &json!("v1.34.0")));
    assert_eq!((&group["kind"], &group["topologyName"]), (&json!("MachineDeployment"), &json!("md-0")));
    let providers = json!({
        "infrastructure": {"kind": "DevCluster", "name": "infrastructure-docker"},
        "controlPlane": {"kind": "KubeadmControlPlane", "name": "control-plane-kubeadm"},
        "bootstrap": [{"kind": "KubeadmConfig", "name": "bootstrap-kubeadm"}],
    });
    assert_eq!(cluster["providers"], providers);
}

#[test]
fn a_version_is_what_the_kubelet_or_the_provider_reports() {
    let older = |machine: &mut Value| machine["status"]["nodeInfo"]["kubeletVersion"] = json!("v1.9.1");
    assert_eq!(
        cluster_of(&edited("clean-teardown", "Machine", older))["workerGroups"][0]["actualVersion"],
        "v1.9.1"
    );

    // A hosted control plane in a Cluster without a class.
    let hosted =
        |edit: fn(&mut Value)| cluster_of(&edited("pool-nodes-never-join", "HostedControlPlane", edit));
    let silent = hosted(|_| {});
    assert_eq!((&silent["wantedVersion"], &silent["actualVersion"]), (&Value::Null, &Value::Null));
    assert!(silent["controlPlaneReplicas"].as_object().unwrap().values().all(Value::is_null));
    let upgrading = hosted(|it| {
        it["spec"]["version"] = json!("v1.34.0");
        it["status"]["versions"] = json!([{"version": "v1.33.2"}, {"version": "v1.34.0"}]);
    });
    assert_eq!(
        (&upgrading["wantedVersion"], &upgrading["actualVersion"]),
        (&json!("v1.34.0"), &json!("v1.33.2"))
    );
}

#[test]
fn a_pool_is_as_ready_as_its_nodes() {
    let cluster = cluster_of(Recording::named("pool-nodes-never-join").objects());
    let pool =
        cluster["workerGroups"].as_array().unwrap().iter().find(|it| it["kind"] == "MachinePool").unwrap();
    let counts = json!({"wanted": 2, "current": 2, "ready": 0, "available": null, "upToDate": null});
    assert_eq!((&pool["replicas"], &pool["actualVersion"]), (&counts, &Value::Null));
    assert_eq!(
        (&cluster["workerReplicas"]["wanted"], &cluster["workerReplicas"]["ready"]),
        (&json!(4), &json!(2))
    );
}

#[test]
fn workers_that_cannot_be_listed_are_null_and_not_zero() {
    let mut objects = Recording::named("clean-teardown").objects().to_vec();
    objects
        .retain(|it| it["kind"] != "MachineDeployment" && it["spec"]["names"]["kind"] != "MachineDeployment");
    let cluster = cluster_of(&objects);
    assert_eq!(
        (&cluster["workerGroups"], &cluster["workerReplicas"]["wanted"]),
        (&Value::Null, &Value::Null)
    );
    assert_eq!(cluster["controlPlaneReplicas"]["ready"], 3);
}

#[test]
fn machines_outside_any_group_are_counted() {
    let mut objects =
        edited("clean-teardown", "Machine", |machine| machine["metadata"]["ownerReferences"] = json!([]));
    objects.retain(|it| {
        !["MachineDeployment", "MachineSet", "KubeadmControlPlane"].contains(&text(it, "/kind"))
    });
    let cluster = cluster_of(&objects);
    let three = json!({"wanted": 3, "current": 3, "ready": 3, "available": 3, "upToDate": 3});
    assert_eq!((&cluster["controlPlaneReplicas"], &cluster["workerReplicas"]), (&three, &three));
    assert_eq!((&cluster["workerGroups"], &cluster["actualVersion"]), (&json!([]), &json!("v1.34.0")));
}

#[test]
fn the_columns_survive_a_snapshot() {
    let mut objects = edited("v1.10-pool-cannot-launch", "Machine", |machine| {
        machine["status"]["nodeInfo"]["kubeletVersion"] = json!("v1.31.4");
        machine["spec"]["failureDomain"] = json!("eu-west-1a");
    });
    for pool in objects.iter_mut().filter(|object| object["kind"] == "MachinePool") {
        pool["status"]["versions"] = json!([{"version": "v1.30.7", "replicas": 1}]);
    }
    let fleet = diagnose(&objects, None).fleet();
    let written: String = fleet.snapshot(&Default::default(), Audience::Operator).unwrap().pieces().collect();
    let snapshot: Value = serde_json::from_str(&written).unwrap();
    let again = diagnose(snapshot["items"].as_array().unwrap(), Some(fleet.now())).fleet();
    assert_eq!(answers(&again), answers(&fleet));
    let written = answers(&again).to_string();
    for field in
        [r#""kubeletVersion":"v1.31.4""#, r#""failureDomain":"eu-west-1a""#, r#""actualVersion":"v1.30.7""#]
    {
        assert!(written.contains(field), "{field}");
    }
}
