//! The rules for creations, scalings, upgrades and repairs at their edges, each shown by an edit to a recording.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{rules::Case, support::text};

const PAUSED: &str = "cluster.x-k8s.io/paused";
const NONE: [&str; 0] = [];

/// Sets or adds a condition. `words` is `Status Reason message`.
fn set_condition(object: &mut Value, pointer: &str, r#type: &str, words: &str, time: Timestamp) {
    let mut parts = words.splitn(3, ' ');
    let condition = json!({"type": r#type, "status": parts.next(), "reason": parts.next(), "message": parts.next(), "lastTransitionTime": time});
    let list = pointer.split('/').fold(object, |value, key| &mut value[key]);
    let others = list.as_array().into_iter().flatten().filter(|it| it["type"] != r#type).cloned();
    *list = others.chain([condition]).collect();
}

impl Case {
    /// A cluster of three control plane Machines and two workers that has been at rest for a day.
    fn settled() -> Self {
        Self::of("clean-provisioning").after(24 * 3600)
    }

    fn after(self, seconds: i64) -> Self {
        Self { now: self.now + SignedDuration::from_secs(seconds), ..self }
    }

    fn says(self, kind: &str, name: &str, r#type: &str, words: &str) -> Self {
        let now = self.now;
        self.edit(kind, name, |it| set_condition(it, "status/conditions", r#type, words, now))
    }

    fn says_in_legacy(self, kind: &str, name: &str, r#type: &str, words: &str) -> Self {
        let now = self.now;
        self.edit(kind, name, |it| {
            set_condition(it, "status/deprecated/v1beta1/conditions", r#type, words, now)
        })
    }

    /// Changes a spec now, as a write that no controller has seen yet.
    fn patch(self, kind: &str, edit: impl Fn(&mut Value)) -> Self {
        let now = self.now;
        self.edit(kind, "", |it| {
            edit(&mut it["spec"]);
            it["metadata"]["generation"] = json!(it["metadata"]["generation"].as_u64().unwrap() + 1);
            it["metadata"]["managedFields"] = json!([{"manager": "kubectl", "time": now}]);
        })
    }

    fn plain(self) -> Self {
        self.edit("Cluster", "", |it| it["spec"]["topology"] = Value::Null)
    }

    fn name_of(&self, kind: &str, part: &str) -> String {
        let mut names =
            self.objects.iter().filter(|it| it["kind"] == kind).map(|it| text(it, "/metadata/name"));
        names.find(|name| name.contains(part)).unwrap().into()
    }

    fn loses_a_node(self) -> Self {
        let worker = self.name_of("Machine", "md-0");
        self.says(
            "Machine",
            &worker,
            "NodeReady",
            "Unknown NodeReadyUnknown * Node.Ready: Kubelet stopped posting node status.",
        )
        .says("Machine", &worker, "Available", "False NotReady")
    }

    fn cluster(&self) -> Value {
        self.answers()["clusters"][0].clone()
    }

    /// Such as `BUSY false`: its health, and whether it is ready.
    fn standing(&self) -> String {
        let cluster = self.cluster();
        format!("{} {}", text(&cluster, "/health/verdict"), cluster["ready"])
    }

    fn change_blockers(&self) -> Vec<String> {
        self.listed("/clusters/0/reconciling/blockers")
    }

    fn change_message(&self) -> String {
        text(&self.cluster(), "/reconciling/message").into()
    }
}

#[test]
fn a_settled_cluster_that_loses_a_node_or_quorum_has_a_problem_and_no_change() {
    assert_eq!(Case::settled().standing(), "FINE true");
    let just_settled = Case::of("clean-provisioning").after(5);
    for settled in [Case::settled(), just_settled] {
        let no_quorum = settled.clone().says(
            "KubeadmControlPlane",
            "",
            "Available",
            "False NotAvailable Etcd has no quorum",
        );
        for case in [settled.loses_a_node(), no_quorum] {
            assert_eq!(
                (case.standing(), &case.cluster()["reconciling"]),
                ("PROBLEM false".into(), &Value::Null)
            );
        }
    }
}

#[test]
fn a_failure_that_the_change_does_not_explain_is_a_problem_after_half_a_minute() {
    let upgrading = Case::settled().patch("Cluster", |spec| spec["topology"]["version"] = json!("v1.35.0"));
    assert_eq!((upgrading.standing(), upgrading.change_blockers()), ("BUSY false".into(), vec![]));
    assert!(
        upgrading.change_message().starts_with("Upgrading Cluster prod to v1.35.0: 0 of 5 Machines done")
    );
    assert_eq!(upgrading.clone().loses_a_node().standing(), "BUSY false");
    assert_eq!(upgrading.loses_a_node().after(30).standing(), "PROBLEM false");
}

#[test]
fn a_new_spec_is_overdue_from_when_it_was_written() {
    let edited = Case::settled().patch("Cluster", |spec| spec["topology"]["variables"] = json!([]));
    assert_eq!((edited.standing(), edited.change_blockers()), ("BUSY false".into(), vec![]));
    assert_eq!(edited.after(900).change_blockers(), ["Cluster NO_PROGRESS!"]);
    let scaled = Case::settled().plain().patch("MachineDeployment", |spec| spec["replicas"] = json!(3));
    let undated = scaled.edit("MachineDeployment", "", |it| {
        it["metadata"]["managedFields"] = json!([{"subresource": "scale"}])
    });
    assert_eq!((undated.standing(), undated.change_blockers()), ("BUSY false".into(), vec![]));
    assert_eq!(
        undated.down("capi-controller").change_blockers(),
        ["MachineDeployment CONTROLLER_UNAVAILABLE!"]
    );
}

#[test]
fn writes_that_leave_the_spec_alone_are_no_progress() {
    let written = |case: Case, parts: Value| {
        let write = json!({"time": case.now, "fieldsV1": parts});
        case.edit("Cluster", "", |it| {
            it["metadata"]["managedFields"].as_array_mut().unwrap().push(write.clone())
        })
    };
    let edited = || Case::settled().patch("Cluster", |spec| spec["topology"]["version"] = json!("v1.99.0"));
    assert_eq!(
        written(edited().after(900), json!({"f:metadata": {}})).change_blockers(),
        ["Cluster NO_PROGRESS!"]
    );
    assert_eq!(written(edited().after(900), json!({"f:spec": {"f:paused": {}}})).change_blockers(), NONE);

    let denied = "False ReconcileFailed error reconciling the Cluster topology: ValidatingAdmissionPolicy 'p' denied request";
    let failing = edited()
        .edit("Cluster", "", |it| it["status"]["observedGeneration"] = it["metadata"]["generation"].clone())
        .says("Cluster", "", "TopologyReconciled", denied);
    assert_eq!(
        written(failing.after(900), json!({"f:spec": {}})).change_blockers(),
        ["Cluster WRITE_REJECTED!"]
    );
}

#[test]
fn a_template_that_the_class_lacks_is_named() {
    let waiting = "False ReconcileFailed ClusterClass is not successfully reconciled: ClusterClass.status.observedGeneration must be 2, but is 1";
    let with_template = |name: &str| {
        Case::settled()
            .patch("ClusterClass", |spec| {
                spec["workers"]["machineDeployments"][0]["infrastructure"]["templateRef"]["name"] =
                    json!(name)
            })
            .says("Cluster", "", "TopologyReconciled", waiting)
            .later()
    };
    let misspelt = with_template("misspelt");
    assert_eq!(misspelt.change_blockers(), ["Cluster MISSING_REFERENCE!"]);
    assert!(misspelt.change_message().contains("names DevMachineTemplate misspelt, which does not exist"));
    assert_eq!(
        with_template("in-memory-default-worker-machinetemplate").change_blockers(),
        ["Cluster PROVIDER_ERROR!"]
    );
}

#[test]
fn a_scale_down_never_counts_more_machines_than_it_wants() {
    let case = Case::settled()
        .patch("Cluster", |spec| spec["topology"]["workers"]["machineDeployments"][0]["replicas"] = json!(1));
    assert!(case.change_message().contains(": 1 of 1 Machine done"), "{}", case.change_message());
}

#[test]
fn a_pause_blocks_only_an_object_that_has_to_act() {
    let paused = Case::settled().patch("Cluster", |spec| spec["paused"] = json!(true));
    assert_eq!((paused.standing(), &paused.cluster()["reconciling"]), ("UNKNOWN null".into(), &Value::Null));
    assert_eq!(
        paused.patch("Cluster", |spec| spec["topology"]["version"] = json!("v1.35.0")).change_blockers(),
        ["Cluster PAUSED!"]
    );

    let joining = Case::of("workers-never-join");
    let pause = |it: &mut Value| it["metadata"]["annotations"][PAUSED] = json!("");
    assert_eq!(joining.clone().edit("MachineDeployment", "", pause).change_blockers(), NONE);
    assert_eq!(
        joining.patch("Cluster", |spec| spec["paused"] = json!(true)).change_blockers(),
        ["Cluster PAUSED!"]
    );

    let class_changed = Case::settled().patch("ClusterClass", |_| ()).says(
        "Cluster",
        "",
        "TopologyReconciled",
        "False ClusterClassNotReconciled",
    );
    assert_eq!(class_changed.edit("ClusterClass", "", pause).change_blockers(), ["ClusterClass PAUSED!"]);
}

#[test]
fn a_rollout_can_be_paused_or_left_to_deletions() {
    let rolling = |edit: fn(&mut Value)| {
        let case = Case::settled().plain().patch("MachineDeployment", |spec| {
            spec["template"]["spec"]["infrastructureRef"]["name"] =
                json!("in-memory-default-worker-machinetemplate");
            edit(spec);
        });
        case.edit("MachineDeployment", "", |it| {
            it["status"]["observedGeneration"] = it["metadata"]["generation"].clone()
        })
    };
    assert_eq!(rolling(|_| ()).change_blockers(), NONE);
    assert_eq!(rolling(|spec| spec["paused"] = json!(true)).change_blockers(), ["MachineDeployment PAUSED!"]);
    let on_delete = rolling(|spec| spec["rollout"]["strategy"]["type"] = json!("OnDelete")).later();
    assert_eq!(
        (on_delete.standing(), on_delete.change_blockers()),
        ("BUSY false".into(), vec!["MachineDeployment HELD".into()])
    );
    let without_template = rolling(|spec| {
        spec["rollout"]["strategy"]["type"] = json!("OnDelete");
        spec["template"]["spec"]["infrastructureRef"]["name"] = json!("misspelt");
    });
    assert_eq!(without_template.later().change_blockers(), ["MachineDeployment MISSING_REFERENCE!"]);
}

#[test]
fn a_dead_controller_blocks_what_it_has_to_act_on_next() {
    let first_server = Case::of("first-server-never-starts");
    assert_eq!(first_server.change_blockers(), NONE);
    assert_eq!(first_server.clone().down("capd").change_blockers(), ["DevMachine CONTROLLER_UNAVAILABLE"]);
    assert_eq!(
        first_server.clone().down("control-plane").change_blockers(),
        ["KubeadmControlPlane CONTROLLER_UNAVAILABLE"]
    );
    assert_eq!(first_server.down("bootstrap").change_blockers(), NONE);
}

#[test]
fn a_gate_shows_in_its_objects_own_words_long_before_it_blocks() {
    let case = Case::of("no-network-plugin");
    assert_eq!((case.standing(), case.change_blockers()), ("BUSY false".into(), vec![]));
    let message = case.change_message();
    assert!(message.starts_with("Scaling MachineDeployment prod-md-0: 2 of 3 Machines done\n* Machine prod-md-0-4pfgb-fvd7k: its Node is not ready: "), "{message}");
    assert!(message.ends_with("cni plugin not initialized"), "{message}");
}

#[test]
fn a_missing_secret_is_named_from_the_legacy_condition() {
    let first = Case::of("first-server-never-starts").name_of("Machine", "nc58h");
    let case = Case::of("first-server-never-starts")
        .edit("Machine", &first, |it| it["status"]["initialization"] = Value::Null)
        .edit("KubeadmConfig", &first, |it| it["status"]["initialization"] = Value::Null)
        .says("KubeadmConfig", &first, "DataSecretAvailable", "False NotAvailable Failed to read content from secrets for spec.files")
        .says_in_legacy("KubeadmConfig", &first, "DataSecretAvailable", r#"False DataSecretGenerationFailed failed to resolve file source: secret not found: a/files: Secret "files" not found"#);
    assert_eq!(case.change_blockers(), ["KubeadmConfig MISSING_REFERENCE"]);
    assert!(case.change_message().contains("a/files"));
    assert_eq!(case.after(120).change_blockers(), ["KubeadmConfig MISSING_REFERENCE!"]);
}

#[test]
fn a_held_upgrade_is_the_root_cause_of_the_scaling_that_it_stalls() {
    let key = "before-upgrade.hook.cluster.cluster.x-k8s.io/backup";
    let held = Case::settled()
        .edit("Cluster", "", |it| {
            it["spec"]["topology"]["version"] = json!("v1.35.0");
            it["metadata"]["annotations"][key] = json!("");
        })
        .says("Cluster", "", "TopologyReconciled", &format!("False ClusterUpgrading Cluster is upgrading to v1.35.0\n  * Following hooks are blocking upgrade: BeforeClusterUpgrade: annotation [{key}] is set\n  * KubeadmControlPlane pending upgrade to version v1.35.0"))
        .edit("MachineSet", "", |it| it["spec"]["replicas"] = json!(3))
        .says("MachineSet", "", "ScalingUp", "True ScalingUp Scaling up is blocked because:\n* it has a pending version upgrade (\"ControlPlaneIsStable\" preflight check failed)");
    assert_eq!(
        (held.standing(), held.change_blockers()),
        ("BUSY false".into(), vec!["Cluster LIFECYCLE_HOOK".into()])
    );
    assert!(
        text(&held.cluster(), "/reconciling/blockers/0/remedies/0/command").ends_with(&format!("{key}-"))
    );
    assert_eq!(held.later().change_blockers(), ["Cluster LIFECYCLE_HOOK!"]);
}

#[test]
fn a_control_plane_can_refuse_a_repair_or_repeat_it() {
    let settled = Case::settled();
    let name = settled
        .objects
        .iter()
        .find(|it| it["kind"] == "Machine" && !text(it, "/metadata/name").contains("md-0"))
        .map(|it| text(it, "/metadata/name").to_string())
        .unwrap();
    let marked = settled.says("Machine", &name, "HealthCheckSucceeded", "False HasRemediateAnnotation").says(
        "Machine",
        &name,
        "Available",
        "False NotReady",
    );
    let waiting =
        marked.clone().says("Machine", &name, "OwnerRemediated", "False WaitingForRemediation").after(60);
    assert_eq!((waiting.standing(), waiting.change_blockers()), ("BUSY false".into(), vec![]));
    let refused = marked
        .says(
            "Machine",
            &name,
            "OwnerRemediated",
            "False CannotBeRemediated this could result in etcd quorum loss",
        )
        .after(30);
    assert_eq!(refused.change_blockers(), ["Machine REMEDIATION_BLOCKED"]);

    let external =
        Case::settled().says("Machine", &name, "HealthCheckSucceeded", "False HasRemediateAnnotation").says(
            "Machine",
            &name,
            "ExternallyRemediated",
            "False RemediationTemplateNotFound Error retrieving remediation template",
        );
    assert_eq!(external.after(30).change_blockers(), ["Machine MISSING_REFERENCE"]);

    let retried = |count: u32| {
        let record =
            json!({"machine": "old", "timestamp": "2027-01-02T14:57:00Z", "retryCount": count}).to_string();
        Case::of("first-server-never-starts").edit("Machine", "nc58h", |it| {
            it["metadata"]["annotations"]["controlplane.cluster.x-k8s.io/remediation-for"] = json!(record)
        })
    };
    assert_eq!(retried(1).change_blockers(), NONE);
    assert_eq!(retried(2).change_blockers(), ["KubeadmControlPlane REPLACEMENT_LOOP!"]);
}

#[test]
fn machines_that_a_scale_down_removed_are_no_loop() {
    let case = Case::of("replacement-loop");
    let is_creation =
        |it: &&Value| it["reason"] == "SuccessfulCreate" && it["involvedObject"]["kind"] == "MachineSet";
    let deletions: Vec<_> = case
        .objects
        .iter()
        .filter(is_creation)
        .cloned()
        .map(|mut event| {
            event["metadata"]["name"] = json!(format!("{}-deleted", text(&event, "/metadata/name")));
            event["reason"] = json!("SuccessfulDelete");
            event
        })
        .collect();
    assert_eq!(case.with_all(deletions).change_blockers(), NONE);
}

#[test]
fn a_pool_is_judged_by_its_nodes() {
    let with_nodes = |ready: u32| {
        Case::of("pool-nodes-never-join").edit("MachinePool", "", |it| {
            it["status"]["nodeRefs"] = json!([{"name": "a"}, {"name": "b"}]);
            it["status"]["deprecated"]["v1beta1"]["readyReplicas"] = json!(ready);
        })
    };
    assert_eq!(Case::of("pool-nodes-never-join").standing(), "BUSY false");
    assert_eq!(with_nodes(2).standing(), "FINE true");
    let unready =
        |case: Case| case.says_in_legacy("MachinePool", "", "ReplicasReady", "False WaitingForReplicasReady");
    assert_eq!(unready(with_nodes(1)).standing(), "BUSY false");
    assert_eq!(unready(with_nodes(1)).later().change_blockers(), ["MachinePool NODE_NOT_READY!"]);
    assert_eq!(unready(with_nodes(1).later()).standing(), "PROBLEM false");
}

#[test]
fn what_a_dump_leaves_out_is_not_visible_and_never_ready() {
    let without = |case: Case, kind: &str| {
        let mut case = case.without(kind);
        case.objects.retain(|it| it["spec"]["names"]["kind"] != kind);
        case
    };
    let hidden_server = without(Case::of("first-server-never-starts"), "DevMachine")
        .without("CustomResourceDefinition")
        .later();
    assert_eq!(hidden_server.change_blockers(), ["DevMachine NOT_VISIBLE"]);
    assert_eq!(
        without(Case::settled(), "KubeadmControlPlane").without("CustomResourceDefinition").standing(),
        "UNKNOWN null"
    );
}
