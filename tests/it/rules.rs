//! The rules at their edges, each shown by one edit to a recording.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{
    offline::*,
    support::{Recording, text},
};

const PAUSED: &str = "cluster.x-k8s.io/paused";
const NONE: [&str; 0] = [];

/// Objects to edit and then diagnose at a fixed time.
#[derive(Clone)]
pub struct Case {
    pub objects: Vec<Value>,
    pub now: Timestamp,
}

impl Case {
    pub fn of(name: &str) -> Self {
        let recording = Recording::named(name);
        Self { objects: recording.objects().into(), now: recording.expected.taken_at.parse().unwrap() }
    }

    /// Edits the objects of a kind whose names contain `name`.
    pub fn edit(mut self, kind: &str, name: &str, edit: impl Fn(&mut Value)) -> Self {
        let chosen = self
            .objects
            .iter_mut()
            .filter(|it| it["kind"] == kind && text(it, "/metadata/name").contains(name));
        assert_ne!(chosen.map(edit).count(), 0, "no {kind} {name}");
        self
    }

    pub fn without(mut self, kind: &str) -> Self {
        self.objects.retain(|object| object["kind"] != kind);
        self
    }

    pub fn with(mut self, object: Value) -> Self {
        self.objects.push(object);
        self
    }

    pub fn with_all(self, objects: impl IntoIterator<Item = Value>) -> Self {
        objects.into_iter().fold(self, Self::with)
    }

    pub fn deleting(self, kind: &str, name: &str) -> Self {
        let now = self.now;
        self.edit(kind, name, |object| object["metadata"]["deletionTimestamp"] = json!(now))
    }

    fn container(self, deployment: &str, key: &str, value: Value) -> Self {
        self.edit("Deployment", deployment, |it| {
            it["spec"]["template"]["spec"]["containers"][0][key] = value.clone()
        })
    }

    pub fn down(self, deployment: &str) -> Self {
        self.edit("Deployment", deployment, |it| it["spec"]["replicas"] = json!(0))
    }

    pub fn later(self) -> Self {
        Self { now: self.now + SignedDuration::from_hours(2), ..self }
    }

    pub fn answers(&self) -> Value {
        answers(&diagnose(&self.objects, Some(self.now)).fleet())
    }

    /// Each as `Kind CAUSE`, with `!` if it is stuck.
    pub fn listed(&self, pointer: &str) -> Vec<String> {
        let answers = self.answers();
        let describe = |it: &Value| {
            format!(
                "{} {}{}",
                text(it, "/kind"),
                text(it, "/cause"),
                if it["stuck"] == true { "!" } else { "" }
            )
        };
        answers.pointer(pointer).unwrap().as_array().unwrap().iter().map(describe).collect()
    }

    pub fn blockers(&self) -> Vec<String> {
        self.listed("/deletions/0/blockers")
    }
}

fn drop_finalizers(object: &mut Value) {
    object["metadata"]["finalizers"] = json!([]);
}

fn annotate(key: &str) -> impl Fn(&mut Value) {
    move |object| object["metadata"]["annotations"][key] = json!("")
}

#[test]
fn a_cause_applies_only_while_it_holds_the_object() {
    let held = Case::of("control-plane-infra-finalizer");
    assert_eq!(
        held.clone().edit("DevMachine", "", annotate(PAUSED)).blockers(),
        ["DevMachine FOREIGN_FINALIZER"]
    );
    assert_eq!(held.clone().down("capd").blockers(), ["DevMachine FOREIGN_FINALIZER"]);
    assert_eq!(
        held.clone().down("capd").listed("/deletions/0/upcoming"),
        ["DevCluster CONTROLLER_UNAVAILABLE"]
    );
    assert_eq!(held.edit("KubeadmConfig", "", annotate(PAUSED)).listed("/deletions/0/upcoming"), NONE);
    assert_eq!(Case::of("paused-machine").edit("Machine", "md-0", drop_finalizers).blockers(), NONE);
}

#[test]
fn a_deleting_cluster_skips_the_drain_and_its_hooks() {
    for name in ["drain-blocked-by-pdb", "volumes-not-detached", "pre-drain-hook"] {
        assert_eq!(Case::of(name).deleting("Cluster", "").blockers(), NONE, "{name}");
    }
}

#[test]
fn a_paused_cluster_above_the_target_comes_last_on_the_path() {
    let answers =
        Case::of("pre-drain-hook").edit("Cluster", "", |it| it["spec"]["paused"] = json!(true)).answers();
    let deletion = &answers["deletions"][0];
    let path: Vec<_> =
        deletion["blockers"][0]["path"].as_array().unwrap().iter().map(|step| text(step, "/kind")).collect();
    assert_eq!(
        (path, text(deletion, "/state"), text(deletion, "/upcoming/0/cause")),
        (vec!["Machine", "Cluster"], "STUCK", "LIFECYCLE_HOOK")
    );
    assert_eq!(deletion["blockers"].as_array().unwrap().len(), 1);
}

#[test]
fn a_gone_machine_set_counts_only_from_v1_12() {
    let case = Case::of("drain-blocked-by-pdb").without("MachineSet");
    let on = |tag: &str| {
        case.clone()
            .container("capi-controller", "image", json!(format!("example.com:5000/capi:{tag}")))
            .blockers()
    };
    assert_eq!(on("v1.12.0"), ["Machine MISSING_REFERENCE!"]);
    assert_eq!(on("v1.11.3"), ["Machine DRAIN"]);
    assert_eq!(on("dev"), ["Machine MISSING_REFERENCE"]);
    assert_eq!(Case::of("v1.10-drain-blocked-by-pdb").without("MachineSet").blockers(), ["Machine DRAIN"]);
}

#[test]
fn a_topology_needs_its_cluster_class() {
    assert_eq!(
        Case::of("before-cluster-delete-hook").without("ClusterClass").blockers(),
        ["Cluster MISSING_REFERENCE!"]
    );
}

#[test]
fn a_silent_delete_hook_blocks_only_by_age() {
    let silent = Case::of("before-cluster-delete-hook").edit("Cluster", "", |cluster| {
        cluster["status"]["deprecated"].take();
        cluster["status"]["conditions"]
            .as_array_mut()
            .unwrap()
            .retain(|it| it["type"] != "TopologyReconciled");
    });
    assert_eq!(silent.blockers(), NONE);
    assert_eq!(silent.later().blockers(), ["Cluster LIFECYCLE_HOOK!"]);
}

#[test]
fn a_controller_can_be_set_to_ignore_an_object() {
    let case = Case::of("infra-cluster-error");
    let with = |args: Value| case.clone().container("aws", "args", args);
    assert_eq!(with(json!(["--namespace", "other"])).blockers(), ["AWSCluster CONTROLLER_UNAVAILABLE"]);
    assert_eq!(with(json!(["--namespace=infra-cluster-error"])).blockers(), ["AWSCluster PROVIDER_ERROR"]);
    assert_eq!(with(json!(["--watch-filter=a"])).blockers(), ["AWSCluster CONTROLLER_UNAVAILABLE"]);
    let labelled = with(json!(["--watch-filter=a"]))
        .edit("AWSCluster", "", |it| it["metadata"]["labels"]["cluster.x-k8s.io/watch-filter"] = json!("a"));
    assert_eq!(labelled.blockers(), ["AWSCluster PROVIDER_ERROR"]);
}

#[test]
fn an_error_from_before_the_deletion_is_inferred_once_overdue_and_one_before_a_success_is_not() {
    let old = Case::of("infra-cluster-error").edit("AWSCluster", "", |it| {
        for condition in it["status"]["conditions"].as_array_mut().unwrap() {
            condition["lastTransitionTime"] = json!("2026-01-01T00:00:00Z");
        }
    });
    assert_eq!(old.blockers(), NONE);
    assert_eq!(old.clone().later().blockers(), ["AWSCluster PROVIDER_ERROR!"]);
    let blocker = old.later().answers()["deletions"][0]["blockers"][0].take();
    assert!(blocker["evidence"].to_string().contains("DependencyViolation"));
    assert_eq!(blocker["basis"], "INFERRED");
    assert!(text(&blocker, "/remedies/1/command").starts_with(
        "kubectl -n infrastructure-aws logs deployment.apps/infrastructure-aws-controller-manager"
    ));

    let case = Case::of("control-plane-without-conditions");
    let mut success =
        case.objects.iter().find(|it| it["reason"] == "FailedDeleteControlPlane").unwrap().clone();
    (success["type"], success["reason"], success["message"]) =
        (json!("Normal"), json!("SuccessfulDelete"), json!(""));
    (success["metadata"]["name"], success["lastTimestamp"]) = (json!("later"), json!(case.now));
    assert_eq!(case.with(success).blockers(), NONE);
}

#[test]
fn a_control_planes_own_hook_is_a_wait_for_the_control_plane() {
    let healthy = Case::of("clean-teardown");
    let machine = healthy.objects.iter().find(|it| {
        it["kind"] == "Machine" && it["metadata"]["labels"]["cluster.x-k8s.io/control-plane"] == ""
    });
    let name = text(machine.unwrap(), "/metadata/name");
    let case = healthy.clone().deleting("Machine", name);
    assert_eq!(
        (case.blockers(), text(&case.answers(), "/deletions/0/waitingOn/0/kind")),
        (vec![], "KubeadmControlPlane")
    );
    assert_eq!(
        case.clone().edit("KubeadmControlPlane", "", annotate(PAUSED)).blockers(),
        ["KubeadmControlPlane PAUSED!"]
    );
    assert_eq!(case.clone().down("control-plane").blockers(), ["KubeadmControlPlane CONTROLLER_UNAVAILABLE"]);
    assert_eq!(case.later().blockers(), ["Machine LIFECYCLE_HOOK!"]);
}

#[test]
fn what_nothing_will_delete_is_orphaned_unless_the_garbage_collector_will() {
    let case = Case::of("machine-that-nobody-deletes");
    let owned_by = |kind: &str, name: &str| {
        let owner = json!([{"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": kind, "name": name, "controller": true}]);
        case.clone().edit("Machine", "restored", move |it| it["metadata"]["ownerReferences"] = owner.clone())
    };
    assert_eq!(owned_by("MachineSet", "gone").blockers(), NONE);
    assert_eq!(owned_by("Cluster", "prod").blockers(), NONE);
    let cycle = owned_by("Machine", "prod-restored-x7k2p");
    assert_eq!(cycle.blockers(), ["Machine ORPHANED!"]);
    assert!(text(&cycle.answers(), "/deletions/0/message").contains("ownerReferences form a cycle"));

    // The control plane counts this one, and shows an empty list of what it waits for.
    let stray = case.edit("Machine", "restored", |it| {
        it["metadata"]["labels"]["cluster.x-k8s.io/control-plane"] = json!("")
    });
    assert_eq!(stray.listed("/deletions/0/upcoming"), ["Machine ORPHANED"]);
    let deadlock = stray.deleting("KubeadmControlPlane", "");
    assert_eq!(deadlock.blockers(), ["Machine ORPHANED!"]);
    assert_eq!(text(&deadlock.answers(), "/deletions/0/blockers/0/path/1/kind"), "KubeadmControlPlane");
}

#[test]
fn a_live_cluster_shows_what_would_block_its_deletion() {
    let healthy = Case::of("clean-teardown");
    assert_eq!(healthy.listed("/clusters/0/deletionRisks"), NONE);
    let risky = healthy
        .edit("DevCluster", "", annotate(PAUSED))
        .edit("Machine", "", annotate("pre-drain.delete.hook.machine.cluster.x-k8s.io/skipped"))
        .edit("Cluster", "", |it| {
            it["metadata"]["finalizers"].as_array_mut().unwrap().push(json!("example.com/x"))
        })
        .down("control-plane");
    let risks =
        ["DevCluster PAUSED", "KubeadmControlPlane CONTROLLER_UNAVAILABLE", "Cluster FOREIGN_FINALIZER"];
    assert_eq!(risky.listed("/clusters/0/deletionRisks"), risks);
    assert_eq!(text(&risky.answers(), "/clusters/0/health/verdict"), "UNKNOWN");
}

#[test]
fn a_machine_needs_its_infrastructure_clusters_credentials() {
    let identity = json!({"kind": "AWSClusterStaticIdentity", "name": "gone"});
    let unresolved = |case: Case| {
        let definition =
            crd("infrastructure.cluster.x-k8s.io", "AWSClusterStaticIdentity", "infrastructure-aws");
        case.with(definition).edit("AWSCluster", "", |it| {
            it["spec"]["identityRef"] = identity.clone();
            it["metadata"]["finalizers"] = json!(["awscluster.infrastructure.cluster.x-k8s.io"]);
        })
    };
    let now = unresolved(Case::of("v1.10-infra-machine-error"));
    assert_eq!(
        (now.blockers(), now.listed("/deletions/0/upcoming")),
        (vec!["AWSMachine MISSING_REFERENCE".into()], vec![])
    );
    assert_eq!(text(&now.answers(), "/deletions/0/blockers/0/evidence/1/source"), "FINDING");
    let later = unresolved(Case::of("v1.8-legacy-paused-machine"));
    assert_eq!(later.listed("/deletions/0/upcoming"), ["AWSCluster MISSING_REFERENCE"]);
}

#[test]
fn a_finalizer_in_cluster_apis_domain_is_not_for_that_its_own() {
    let held = Case::of("control-plane-infra-finalizer").without("DevMachine").deleting("KubeadmConfig", "");
    let held =
        held.edit("KubeadmConfig", "", |it| it["metadata"]["finalizers"] = json!(["audit.cluster.x-k8s.io"]));
    assert_eq!(held.blockers(), ["KubeadmConfig FOREIGN_FINALIZER"]);
}

#[test]
fn a_timeout_reads_the_same_in_both_versions() {
    let clock = |name, edit: fn(&mut Value)| {
        Case::of(name).edit("Machine", "", edit).answers()["deletions"][0]["blockers"][0]["drain"]["clock"]
            .take()
    };
    let newer =
        clock("drain-blocked-by-pdb", |it| it["spec"]["deletion"]["nodeDrainTimeoutSeconds"] = json!(3900));
    let older = clock("v1.10-drain-blocked-by-pdb", |it| it["spec"]["nodeDrainTimeout"] = json!("1h5m0s"));
    for clock in [newer, older] {
        let time = |field| text(&clock, field).parse::<Timestamp>().unwrap();
        assert_eq!(time("/expiresAt").duration_since(time("/startedAt")).as_secs(), 3900);
    }
    assert_eq!(
        clock("v1.10-drain-blocked-by-pdb", |it| it["spec"]["nodeDrainTimeout"] = json!("0s"))["timeoutSeconds"],
        Value::Null
    );
}

#[test]
fn a_users_provider_table_adds_to_the_built_in_one() {
    use capi_status::{
        domain::{object::decode::Decoder, providers::ProviderTable},
        source::files::Dump,
    };
    let entry = "- {name: mine, foreignFinalizers: [{name: backup.example.com/*, owner: the backup team}]}";
    let decoder = Decoder::new(std::sync::Arc::new(ProviderTable::built_in().extended(entry).unwrap()));
    let mut dump = Dump::default();
    dump.add(Recording::named("control-plane-infra-finalizer").snapshot_yaml().as_bytes(), &decoder).unwrap();
    assert!(
        deletions(&dump.diagnose(Default::default()).unwrap().fleet())[0]
            .message
            .ends_with("snapshot of the backup team")
    );
    assert!(
        ProviderTable::built_in()
            .extended("- {name: mine, finalisers: []}")
            .unwrap_err()
            .to_string()
            .contains("finalisers")
    );
}
