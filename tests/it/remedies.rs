//! Runs the remedies as they are printed, through `sh` and the real kubectl, against a real API server.

mod blocks;
mod changes;
mod workload_commands;

use std::collections::BTreeSet;

use capi_status::domain::answer::{Blocker, Cause, Deletion, Remedy};
use futures::future::join_all;
use serde_json::{Value, json};

use crate::{
    cases,
    offline::{deletions, diagnose},
    support::*,
    workload::{WorkloadCluster, secret},
};

const CONTROLLER: &str = "capi-kubeadm-control-plane-controller-manager";

const IN_WORKLOAD_CLUSTER: &str = "kubectl --kubeconfig";

fn all_causes() -> BTreeSet<Cause> {
    <Cause as async_graphql::resolver_utils::EnumType>::items().iter().map(|item| item.value).collect()
}

/// One blocker, in a namespace of its own.
struct Stall {
    namespace: String,
    objects: Vec<Value>,
    cause: Cause,
    /// The kubectl verb of each command, with a `!` where a risk is stated.
    verbs: &'static str,
}

impl Stall {
    fn new(namespace: &str, recording: &str, cause: Cause, verbs: &'static str) -> Self {
        let namespace = format!("remedy-{namespace}");
        Self {
            objects: Recording::named(recording).moved_to(&namespace).objects().to_vec(),
            namespace,
            cause,
            verbs,
        }
    }

    fn of(recording: &str, cause: Cause, verbs: &'static str) -> Self {
        Self::new(recording, recording, cause, verbs)
    }

    fn with(mut self, kind: &str, edit: impl Fn(&mut Value)) -> Self {
        self.objects.iter_mut().filter(|object| object["kind"] == kind).for_each(edit);
        self
    }

    async fn blockers(&self, service: &Service) -> Vec<Blocker> {
        let mut list =
            service.get(&format!("/api/v1/deletions?namespace={}", self.namespace)).await.success();
        let deletions: Vec<Deletion> = serde_json::from_value(list["items"].take()).unwrap();
        deletions
            .into_iter()
            .flat_map(|deletion| deletion.blockers.to_vec())
            .filter(|it| it.cause == self.cause)
            .collect()
    }

    async fn blocker(&self, service: &Service) -> Blocker {
        let what = format!("{:?} in {}", self.cause, self.namespace);
        eventually(&what, async || self.blockers(service).await.into_iter().next().ok_or("none")).await
    }

    /// Runs each command on the stall as it was. `then` plays a controller's part after a change.
    async fn try_remedies(&self, server: &ApiServer, service: &Service, then: impl AsyncFn(&str)) {
        let blocker = self.blocker(service).await;
        assert_eq!(marked_verbs(&blocker), self.verbs, "{blocker:#?}");
        for line in blocker.remedies.iter().filter_map(|remedy| remedy.command.as_deref()) {
            let output = run(server, line).await;
            if line.contains(IN_WORKLOAD_CLUSTER) {
                assert!(
                    ["ledger", "csi-pv-0"].iter().any(|name| output.stdout.contains(name)),
                    "{line}: {output:?}"
                );
            }
            if ["get", "describe", "logs"].contains(&verb(line)) {
                continue;
            }
            then(line).await;
            eventually(&format!("this to clear the blocker: {line}"), async || {
                let left = self
                    .blockers(service)
                    .await
                    .into_iter()
                    .find(|it| it.kind == blocker.kind && it.name == blocker.name);
                left.map_or(Ok(()), |left| Err(left.message))
            })
            .await;
            server.load(&self.objects).await;
            self.blocker(service).await;
        }
    }
}

/// Runs a remedy's command, which has to succeed.
async fn run(server: &ApiServer, line: &str) -> Output {
    let output =
        server.shell(&format!("export KUBE_EDITOR='sed -i s/--watch-filter=blue/--v=1/'; {line}")).await;
    // No kubelet serves logs here. kubectl finds the Pod and its container, and grep finds no line.
    let code = Some(i32::from(verb(line) == "logs"));
    assert!(output.code == code && !output.stderr.to_lowercase().contains("error"), "{line}: {output:?}");
    output
}

/// The kubectl verb of each command, with a `!` where a risk is stated.
fn marked_verbs(blocker: &Blocker) -> String {
    let marked = |remedy: &Remedy| {
        Some(format!("{}{}", verb(remedy.command.as_ref()?), if remedy.risk.is_some() { "!" } else { "" }))
    };
    blocker.remedies.iter().filter_map(marked).collect::<Vec<_>>().join(" ")
}

/// Installs these recordings' providers, each with a Pod, and gives their Deployments.
async fn load_controllers(server: &ApiServer, recordings: &[&str]) -> Vec<&'static Value> {
    let mut deployments = Vec::new();
    for name in recordings {
        let installation = Recording::named(name).installation();
        server.load(installation.iter().copied()).await;
        deployments.extend(installation.into_iter().filter(|object| object["kind"] == "Deployment"));
    }
    for deployment in &deployments {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": deployment["metadata"]["namespace"]}});
        server.load([namespace, pod_of(deployment)]).await;
    }
    deployments
}

/// Of the last kubectl in the line.
fn verb(line: &str) -> &str {
    let last = line.rsplit_once(IN_WORKLOAD_CLUSTER).map_or(line, |(_, last)| last);
    let verbs =
        ["annotate", "delete", "describe", "edit", "get", "label", "logs", "patch", "restart", "scale"];
    last.split(' ').find(|word| verbs.contains(word)).unwrap_or_else(|| panic!("no known verb in {line}"))
}

/// A Pod of the Deployment that is on no Node, so its log is empty.
fn pod_of(deployment: &Value) -> Value {
    let mut pod = deployment["spec"]["template"].clone();
    (pod["apiVersion"], pod["kind"]) = ("v1".into(), "Pod".into());
    for field in ["namespace", "name"] {
        pod["metadata"][field] = deployment["metadata"][field].clone();
    }
    pod
}

fn unpause(object: &mut Value) {
    object["metadata"]["annotations"] = json!({});
}

#[tokio::test]
async fn every_remedy_runs_and_each_change_clears_its_blocker() {
    use Cause::*;
    let (server, workload) = tokio::join!(ApiServer::start(), WorkloadCluster::shared());
    let deployments = load_controllers(&server, &["paused-machine", "infra-cluster-error"]).await;

    let opening = |mut stall: Stall| {
        stall.objects.retain(|object| object["metadata"]["name"] != "prod-kubeconfig");
        stall.objects.push(secret(&stall.namespace, &workload.kubeconfig()));
        stall
    };
    let plain = [
        Stall::of("paused-machine", Paused, "annotate"),
        Stall::of("paused-cluster", Paused, "patch!"),
        Stall::of("machine-that-nobody-deletes", Orphaned, "delete"),
        Stall::of("credentials-deleted-first", MissingReference, "patch!"),
        Stall::new("unowned", "paused-control-plane", MissingReference, "patch").with(
            "KubeadmControlPlane",
            |it| {
                unpause(it);
                it["metadata"].as_object_mut().unwrap().remove("ownerReferences");
            },
        ),
        Stall::of("pre-drain-hook", LifecycleHook, "annotate!"),
        Stall::of("pre-terminate-hook", LifecycleHook, "annotate!"),
        Stall::of("before-cluster-delete-hook", LifecycleHook, "get logs annotate!"),
        Stall::of("infra-cluster-error", ProviderError, "logs patch!"),
        Stall::of("control-plane-infra-finalizer", ForeignFinalizer, "patch!"),
        Stall::new("undecodable", "infra-cluster-error", NotVisible, "get")
            .with("AWSCluster", |it| it["status"]["conditions"] = 7.into()),
    ];
    let inside = [
        opening(Stall::of("drain-blocked-by-pdb", Drain, "describe get annotate!")),
        opening(Stall::of("volumes-not-detached", VolumeDetach, "get annotate!")),
    ];
    let mut hung = Stall::new("hung", "infra-cluster-error", NoProgress, "logs restart patch!")
        .with("AWSCluster", |it| it["status"] = json!({}));
    hung.objects.retain(|object| object["kind"] != "Event");
    for stall in plain.iter().chain(&inside).chain([&hung]) {
        server.load(&stall.objects).await;
    }
    let service = Service::watching(&server, &["--stuck-after", "1s"]).await;
    let unaided = async |stall: &Stall| stall.try_remedies(&server, &service, async |_| ()).await;
    let in_workload_cluster = async {
        let _turn = workload.holding("drain-blocked-by-pdb").await;
        join_all(inside.iter().map(unaided)).await;
    };
    // A restarted controller finishes its work.
    let restarted = hung.try_remedies(&server, &service, async |line| {
        if verb(line) == "restart" {
            let aws = deployments.iter().find(|it| text(it, "/metadata/name").contains("aws")).unwrap();
            assert!(server.get(&server.path_of(aws)).await.to_string().contains("restartedAt"));
            server.remove(hung.objects.iter().filter(|object| object["kind"] == "AWSCluster")).await;
        }
    });
    tokio::join!(join_all(plain.iter().map(unaided)), in_workload_cluster, restarted);

    // These share a Deployment, so they take turns.
    let healthy = *deployments.iter().find(|it| it["metadata"]["name"] == CONTROLLER).unwrap();
    let outages: [(_, _, fn(&mut Value)); 3] = [
        ("scaled", "scale", |it| {
            (it["spec"]["replicas"], it["status"]["availableReplicas"]) = (0.into(), 0.into())
        }),
        ("crashing", "describe restart", |it| it["status"]["availableReplicas"] = 0.into()),
        ("filtered", "label edit!", |it| {
            it["spec"]["template"]["spec"]["containers"][0]["args"] = json!(["--watch-filter=blue"])
        }),
    ];
    for (name, verbs, fault) in outages {
        let mut stall = Stall::new(name, "controller-down", ControllerUnavailable, verbs);
        stall.objects.push(healthy.clone());
        let stall = stall.with("Deployment", fault);
        server.load(&stall.objects).await;
        let pods_come_up = async |line: &str| {
            let deployment = server.get(&server.path_of(healthy)).await.to_string();
            assert_eq!(deployment.contains("restartedAt"), verb(line) == "restart");
            server
                .patch(&format!("{}/status", server.path_of(healthy)), &json!({"status": healthy["status"]}))
                .await;
        };
        stall.try_remedies(&server, &service, pods_come_up).await;
        server.load([healthy]).await;
        eventually_eq(0, async || stall.blockers(&service).await.len()).await;
    }

    let tried =
        plain.iter().chain(&inside).map(|stall| stall.cause).chain([hung.cause, ControllerUnavailable]);
    let in_changes = changes::STALLS.map(|(_, cause, _)| cause);
    assert_eq!(tried.chain(in_changes).collect::<BTreeSet<_>>(), all_causes());
}

#[tokio::test]
async fn a_finalizer_is_removed_only_from_the_list_and_the_object_that_were_seen() {
    let server = Flavour::Current.server().await;
    let stall = Stall::new("guard", "cluster-finalizer", Cause::ForeignFinalizer, "")
        .with("Cluster", |it| it["metadata"]["finalizers"] = json!(["a.example.com/x", "b.example.com/y"]));
    server.load(&stall.objects).await;
    let service = Service::watching(server, &["-n", &stall.namespace]).await;
    let line = stall.blocker(&service).await.remedies.pop().unwrap().command.unwrap();
    let seen = stall.objects.iter().find(|object| object["kind"] == "Cluster").unwrap();
    let finalizers = async || server.get(&server.path_of(seen)).await["metadata"]["finalizers"].take();

    for (field, value) in [
        ("finalizers", json!(["b.example.com/y"])),
        ("finalizers", json!(["a.example.com/x", "c.example.com/z"])),
        ("uid", json!("00000000-0000-0000-0000-000000000001")),
    ] {
        let mut changed = seen.clone();
        changed["metadata"][field] = value;
        server.load([&changed]).await;
        assert_eq!(server.shell(&line).await.code, Some(1), "{line}");
        assert_eq!(finalizers().await, changed["metadata"]["finalizers"]);
    }
    server.load([seen]).await;
    server.shell(&line).await.success();
    assert_eq!(finalizers().await, json!(["b.example.com/y"]));
}

#[tokio::test]
async fn hostile_text_stays_one_argument() {
    const HOSTILE: &str = r#"x'; touch ran; '$(touch ran)`touch ran`"\ !* #"#;
    let server = Flavour::Current.server().await;
    let stalls = [
        Stall::new("hostile-finalizer", "cluster-finalizer", Cause::ForeignFinalizer, "patch!")
            .with("Cluster", |it| it["metadata"]["finalizers"] = json!([format!("example.com/{HOSTILE}")])),
        Stall::new("hostile-hook", "pre-drain-hook", Cause::LifecycleHook, "annotate!").with(
            "Machine",
            |it| {
                if it["metadata"]["deletionTimestamp"].is_string() {
                    it["metadata"]["annotations"] =
                        json!({format!("pre-drain.delete.hook.machine.cluster.x-k8s.io/{HOSTILE}"): HOSTILE});
                }
            },
        ),
    ];
    for stall in stalls {
        server.load(&stall.objects).await;
        let service = Service::watching(server, &["-n", &stall.namespace]).await;
        stall.try_remedies(server, &service, async |_| ()).await;
    }
    server.shell("test ! -e ran").await.success();
}

/// A webhook in the workload cluster chooses part of the drain message.
#[test]
fn a_name_from_a_message_cannot_become_a_flag() {
    let dump = json!(Recording::named("drain-blocked-by-pdb").objects()).to_string();
    let objects: Vec<Value> =
        serde_json::from_str(&dump.replace("budget ledger", "budget --token=x")).unwrap();
    let remedy = &deletions(&diagnose(&objects, None).fleet())[0].blockers[0].remedies[0];
    let words = shlex::split(remedy.command.as_ref().unwrap().trim_end_matches(')')).unwrap();
    assert_eq!(words.last().unwrap(), "poddisruptionbudget/--token=x");
}

#[test]
fn deleting_a_machine_of_a_living_cluster_is_a_risk() {
    let mut objects = Recording::named("machine-that-nobody-deletes").objects().to_vec();
    objects.iter_mut().for_each(|object| object["metadata"]["deletionTimestamp"] = Value::Null);
    let fleet = diagnose(&objects, None).fleet();
    let view = fleet.view();
    let published = view.cluster(None, None, &capi_status::fleet::Visible::All).unwrap().unwrap();
    let risk = &published.report.cluster.as_ref().unwrap().deletion_risks[0];
    assert!(risk.cause == Cause::Orphaned && risk.remedies[0].risk.is_some(), "{risk:#?}");
}

#[test]
fn safe_remedies_come_first_and_one_finalizer_last() {
    let recorded = Recording::all().iter().map(|recording| diagnose(recording.objects(), None));
    let written = cases::names()
        .into_iter()
        .map(|name| cases::load(&name))
        .map(|(expected, objects)| diagnose(&objects, Some(expected.now)));
    for deletion in recorded.chain(written).flat_map(|engine| deletions(&engine.fleet())) {
        for Blocker { remedies, .. } in deletion.blockers.iter() {
            let (last, others) = remedies.split_last().expect("every blocker has a remedy");
            let removes = |remedy: &Remedy| {
                remedy.command.as_ref().is_some_and(|line| line.contains("/metadata/finalizers"))
            };
            assert!(remedies.is_sorted_by_key(|remedy| remedy.risk.is_some()), "{remedies:#?}");
            assert!(!others.iter().any(removes), "{remedies:#?}");
            assert!(!removes(last) || last.risk.is_some() && !others.is_empty(), "{remedies:#?}");
        }
    }
}

#[test]
fn every_cause_has_its_section_in_the_manual() {
    for link in all_causes().into_iter().map(Cause::docs) {
        let (page, anchor) = link.split_once('#').unwrap();
        let page = std::fs::read_to_string(format!("{}/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert!(page.lines().any(|line| line.to_lowercase() == format!("### {anchor}")), "{link}");
    }
}
