//! Conditions, control planes, health and providers, on a real API server.

use serde_json::{Value, json};

use crate::{offline::crd, support::*};

const CONDITION: &str = "type status reason severity stale verdict polarity deprecated";

fn find<'a>(list: &'a Value, key: &str, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|entry| entry[key] == name).unwrap_or(&Value::Null)
}

async fn cluster(service: &Service, namespace: &str, fields: &str) -> Value {
    service.query(&format!(r#"{{ cluster(name: "prod", namespace: "{namespace}") {{ {fields} }} }}"#)).await["cluster"].take()
}

#[tokio::test]
async fn the_recordings_read_truthfully() {
    let service = Service::watching(Flavour::Current.server().await, &[]).await;
    let fields = format!(
        "health {{ verdict }} controlPlane {{ initialized available }} conditions {{ {CONDITION} }} topology {{ reconciled {{ {CONDITION} }} }} tree {{ conditions {{ {CONDITION} }} }}"
    );

    let healthy = cluster(&service, "clean-teardown", &fields).await;
    assert_eq!(
        (&healthy["health"]["verdict"], &healthy["controlPlane"]),
        (&json!("FINE"), &json!({"initialized": true, "available": true}))
    );
    let all = |cluster: &Value| {
        cluster["tree"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|member| member["conditions"].as_array().unwrap().clone())
            .collect::<Vec<_>>()
    };
    assert!(
        all(&healthy).iter().all(|condition| condition["verdict"] == "FINE" && condition["stale"] == false)
    );
    let deleting = find(&healthy["conditions"], "type", "Deleting");
    assert_eq!((&deleting["status"], &deleting["polarity"]), (&json!("FALSE"), &json!("NEGATIVE")));

    let paused = cluster(&service, "paused-cluster", &fields).await;
    let available: Vec<_> =
        all(&paused).into_iter().filter(|condition| condition["type"] == "Available").collect();
    assert!(
        available.len() > 3
            && available
                .iter()
                .all(|it| it["status"] == "TRUE" && it["stale"] == true && it["verdict"] == "UNKNOWN")
    );
    assert_eq!(paused["controlPlane"], json!({"initialized": true, "available": null}));

    for (namespace, verdict) in
        [("paused-cluster", "BUSY"), ("paused-machine", "BUSY"), ("before-cluster-delete-hook", "PROBLEM")]
    {
        let cluster = cluster(&service, namespace, &fields).await;
        let it = &cluster["topology"]["reconciled"];
        assert_eq!(
            json!([it["status"], it["reason"], it["severity"], it["verdict"]]),
            json!(["FALSE", "Deleting", "INFO", verdict]),
            "{namespace}"
        );
        assert_eq!(find(&cluster["conditions"], "type", "TopologyReconciled"), it);
    }

    let blocker = async |namespace| {
        service.get(&format!("/api/v1/deletions?namespace={namespace}")).await.success()["items"][0]["blockers"][0].take()
    };
    let volumes = blocker("volumes-not-detached").await["volumes"].take();
    let sizes = ["claims", "unclaimedVolumes", "unmatchedNodeVolumes", "unmatchedAttachments"]
        .map(|list| json!([volumes[list]["names"].as_array().unwrap().len(), volumes[list]["omitted"]]));
    assert_eq!(json!(sizes), json!([[5, 3], [1, 0], [1, 0], [1, 0]]));
    assert!(volumes["clock"]["startedAt"].is_string() && volumes["clock"]["timeoutSeconds"].is_null());
    let drain = blocker("drain-blocked-by-pdb").await["drain"].take();
    assert_eq!(
        drain["disruptionBudgets"],
        json!([{"name": "ledger", "namespace": "payments", "needsHealthy": 5, "hasHealthy": 5}])
    );
    assert_eq!(
        find(&drain["pods"], "reason", "TERMINATING")["pods"],
        json!({"names": ["batch/report-7d9f"], "omitted": 0})
    );
    assert_eq!(find(&drain["pods"], "reason", "DISRUPTION_BUDGET")["pods"]["omitted"], 2);
}

#[tokio::test]
async fn a_control_plane_in_an_outage_is_initialized_and_not_available() {
    let recording = Recording::named("clean-teardown").moved_to("conditions-outage");
    let server = recording.shared_server().await;
    let mut control_plane =
        recording.objects().iter().find(|object| object["kind"] == "KubeadmControlPlane").unwrap().clone();
    let conditions = control_plane["status"]["conditions"].as_array_mut().unwrap();
    let available = conditions.iter_mut().find(|condition| condition["type"] == "Available").unwrap();
    (available["status"], available["reason"], available["message"]) =
        (json!("False"), json!("NotAvailable"), json!("etcd has no quorum"));
    server.load(recording.objects()).await;
    server.load([&control_plane]).await;
    let service = Service::watching(server, &["-n", "conditions-outage"]).await;

    let fields = format!(
        "health {{ verdict message }} controlPlane {{ initialized available legacyConditions {{ {CONDITION} }} }}"
    );
    let cluster = cluster(&service, "conditions-outage", &fields).await;
    assert_eq!(
        (&cluster["controlPlane"]["initialized"], &cluster["controlPlane"]["available"]),
        (&json!(true), &json!(false))
    );
    let latch = find(&cluster["controlPlane"]["legacyConditions"], "type", "Available");
    assert!(latch["status"] == "TRUE" && latch["deprecated"].is_string(), "{latch}");
    let message = format!(
        "Some members have problems\n* KubeadmControlPlane {}: Available is False: etcd has no quorum",
        text(&control_plane, "/metadata/name")
    );
    assert_eq!(cluster["health"], json!({"verdict": "PROBLEM", "message": message}));
    let counts = service.query("{ sick: clusters(health: PROBLEM) { totalCount } well: clusters(health: FINE) { totalCount } summary { clusters { problem } } }").await;
    assert_eq!(
        counts,
        json!({"sick": {"totalCount": 1}, "well": {"totalCount": 0}, "summary": {"clusters": {"problem": 1}}})
    );
}

fn deployment(namespace: &str, name: &str, provider: &str, replicas: u32, status: &Value) -> Value {
    let labels = json!({"cluster.x-k8s.io/provider": provider});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "manager", "image": "example.com/manager:v1.2.3"}]}});
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": {"name": name, "namespace": namespace, "generation": 2, "labels": labels},
        "spec": {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template},
        "status": status,
    })
}

fn status(available: u32, is_available: &str, progress: &str, observed: u32) -> Value {
    let conditions = json!([{"type": "Available", "status": is_available}, {"type": "Progressing", "status": "True", "reason": progress}]);
    json!({"availableReplicas": available, "observedGeneration": observed, "conditions": conditions})
}

#[tokio::test]
async fn legacy_control_planes_and_every_kind_of_provider_are_right_from_the_initial_list() {
    const OPERATOR: &str = "operator.cluster.x-k8s.io";
    let server = ApiServer::start().await;
    let unlabelled = |group, kind| {
        let mut definition = crd(group, kind, "");
        definition["metadata"]["labels"] = json!({});
        definition
    };
    let object = |group: &str, kind: &str, namespace: &str, name: &str, rest: Value| {
        let mut object = json!({"apiVersion": format!("{group}/v1beta2"), "kind": kind, "metadata": {"name": name, "namespace": namespace}});
        object.as_object_mut().unwrap().extend(rest.as_object().unwrap().clone());
        object
    };
    let prefixes = [
        ("Core", ""),
        ("Bootstrap", "bootstrap-"),
        ("ControlPlane", "control-plane-"),
        ("Infrastructure", "infrastructure-"),
        ("IPAM", "ipam-"),
        ("Addon", "addon-"),
        ("RuntimeExtension", "runtime-extension-"),
    ];
    let kinds = prefixes.map(|(kind, _)| format!("{kind}Provider"));
    let mut objects: Vec<_> = kinds.iter().map(|kind| unlabelled(OPERATOR, kind)).collect();
    objects.extend([
        unlabelled("clusterctl.cluster.x-k8s.io", "Provider"),
        unlabelled("turtles-capi.cattle.io", "CAPIProvider"),
    ]);
    let up = status(1, "True", "NewReplicaSetAvailable", 2);
    for (kind, (_, prefix)) in kinds.iter().zip(prefixes) {
        objects.extend([
            object(OPERATOR, kind, "seven", "x", json!({})),
            deployment("seven", &kind.to_lowercase(), &format!("{prefix}x"), 1, &up),
        ]);
    }
    objects.extend([
        object("clusterctl.cluster.x-k8s.io", "Provider", "ctl", "infrastructure-gcp", json!({"version": "v1.9.0"})),
        object("turtles-capi.cattle.io", "CAPIProvider", "turtles", "mine", json!({"spec": {"type": "controlPlane", "name": "rke2", "version": "v2"}, "status": {"installedVersion": "v1"}})),
        deployment("turtles", "rke2", "control-plane-rke2", 1, &up),
    ]);

    // Each Azure installation has its own namespace, with the fault on the first or the second Deployment.
    let faults = [
        ("down", 1, status(0, "False", "", 2), "has no available replica"),
        ("zero", 0, status(0, "True", "", 2), "is scaled to zero"),
        ("silent", 1, json!({}), "has never reported being available"),
        ("stalled", 1, status(1, "True", "ProgressDeadlineExceeded", 2), "is stalled in a rollout"),
        ("behind", 1, status(1, "True", "", 1), "has not taken up its latest spec"),
    ];
    let names = ["azureserviceoperator-controller-manager", "capz-controller-manager"];
    let azure = |namespace: &str, conditions: Value| {
        object(
            OPERATOR,
            "InfrastructureProvider",
            namespace,
            "azure",
            json!({"status": {"conditions": conditions}}),
        )
    };
    for (namespace, conditions) in [
        ("says-false", json!([{"type": "Ready", "status": "False", "severity": "Warning"}])),
        ("says-nothing", json!([])),
    ] {
        objects.push(azure(namespace, conditions));
        objects.extend(names.map(|name| deployment(namespace, name, "infrastructure-azure", 1, &up)));
    }
    for ((fault, replicas, status, _), broken) in faults.iter().flat_map(|fault| [(fault, 0), (fault, 1)]) {
        let namespace = format!("{fault}-{broken}");
        objects.extend([
            azure(&namespace, json!([{"type": "Ready", "status": "True", "reason": "DeploymentAvailable", "observedGeneration": 1}])),
            deployment(&namespace, names[broken], "infrastructure-azure", *replicas, status),
            deployment(&namespace, names[1 - broken], "infrastructure-azure", 1, &up),
        ]);
    }

    let legacy = |group, kind, rest| {
        let (mut definition, mut object) =
            (unlabelled(group, kind), object(group, kind, "old", "prod", rest));
        (definition["spec"]["versions"][0]["name"], object["apiVersion"]) =
            (json!("v1beta1"), json!(format!("{group}/v1beta1")));
        [definition, object]
    };
    let reference = json!({"apiVersion": "controlplane.cluster.x-k8s.io/v1beta1", "kind": "KubeadmControlPlane", "name": "prod"});
    objects.extend(legacy("cluster.x-k8s.io", "Cluster", json!({"spec": {"controlPlaneRef": reference}})));
    objects.extend(legacy(
        "controlplane.cluster.x-k8s.io",
        "KubeadmControlPlane",
        json!({"status": {"conditions": [{"type": "Available", "status": "True"}]}}),
    ));
    server.load(&objects).await;
    let service = Service::watching(&server, &[]).await;

    let control_plane = cluster(
        &service,
        "old",
        "controlPlane { initialized available conditions { type status } }",
    )
    .await["controlPlane"]
        .take();
    assert_eq!(
        control_plane,
        json!({"initialized": true, "available": null, "conditions": [{"type": "Initialized", "status": "TRUE"}]})
    );

    let providers = service.get("/api/v1/providers").await.success()["items"].take();
    let of = |namespace: &str, fields: &[&str]| {
        fields.iter().map(|field| find(&providers, "namespace", namespace)[field].clone()).collect::<Value>()
    };
    let verdict = ["healthy", "reportedReady", "disagrees"];
    assert_eq!(of("says-false", &verdict), json!([true, "FALSE", true]));
    assert_eq!(of("says-nothing", &verdict), json!([true, null, false]));
    for ((fault, _, _, words), broken) in faults.iter().flat_map(|fault| [(fault, 0), (fault, 1)]) {
        let namespace = format!("{fault}-{broken}");
        assert_eq!(of(&namespace, &verdict), json!([false, "TRUE", true]), "{namespace}");
        assert_eq!(
            of(&namespace, &["message"]),
            json!([format!("Deployment {namespace}/{} {words}", names[broken])])
        );
    }
    for (_, prefix) in prefixes {
        let provider = find(&providers, "name", &format!("{prefix}x"));
        assert_eq!(
            (&provider["installer"], &provider["healthy"]),
            (&json!("OPERATOR"), &json!(true)),
            "{prefix}"
        );
    }
    let versions = ["name", "installer", "healthy", "wantedVersion", "installedVersion"];
    assert_eq!(of("ctl", &versions), json!(["infrastructure-gcp", "CLUSTERCTL", false, null, "v1.9.0"]));
    assert_eq!(of("turtles", &versions), json!(["control-plane-rke2", "TURTLES", true, "v2", "v1"]));

    let mut updates = service.graphql_sse("subscription { providers { namespace healthy } }").await;
    assert_eq!(find(&updates.next_json().await["data"]["providers"], "namespace", "ctl")["healthy"], false);
    server.load([deployment("ctl", "capg", "infrastructure-gcp", 1, &up)]).await;
    assert_eq!(find(&updates.next_json().await["data"]["providers"], "namespace", "ctl")["healthy"], true);
}

#[tokio::test]
async fn a_dead_controller_lists_the_deletions_that_it_holds_up() {
    let service = Service::watching(Flavour::ControllerDown.server().await, &["-n", "controller-down"]).await;
    let answer = service.query("{ providers { name healthy blockedDeletions { name } } commonCauses { cause culprit deletions { name } } }").await;
    let provider =
        json!({"name": "control-plane-kubeadm", "healthy": false, "blockedDeletions": [{"name": "prod"}]});
    assert_eq!(*find(&answer["providers"], "name", "control-plane-kubeadm"), provider);
    let culprit =
        "Deployment capi-kubeadm-control-plane-system/capi-kubeadm-control-plane-controller-manager";
    assert_eq!(
        answer["commonCauses"],
        json!([{"cause": "CONTROLLER_UNAVAILABLE", "culprit": culprit, "deletions": [{"name": "prod"}]}])
    );
}
