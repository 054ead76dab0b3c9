//! Which Deployments count as an object's controller.

use capi_status::fleet::Audience;
use serde_json::{Value, json};

use super::fixture;
use crate::{
    offline::{crd, diagnose},
    rules::Case,
    support::{ApiServer, Cli, Service, eventually, text},
};

const LABEL: &str = "cluster.x-k8s.io/provider";
const PROVIDER: &str = "infrastructure-aws";
const DOWN: [&str; 1] = ["AWSManagedMachinePool CONTROLLER_UNAVAILABLE!"];
const SILENT: [&str; 1] = ["AWSManagedMachinePool NO_PROGRESS!"];

fn deployment(namespace: &str, name: &str, replicas: u32, args: &[&str]) -> Value {
    let labels = json!({LABEL: PROVIDER});
    let container = json!({"name": "manager", "image": "example.com/manager:v2.11.0", "args": args});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": {"name": name, "namespace": namespace, "labels": labels},
        "spec": {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template},
        "status": {"availableReplicas": replicas, "conditions": [{"type": "Available", "status": "True"}]},
    })
}

/// A node group in the namespace `team` that has been deleting silently for an hour, and no Deployments.
fn stalled() -> Case {
    let case = fixture("eks-foreground-is-healthy")
        .without("Deployment")
        .edit("AWSManagedMachinePool", "", |pool| pool["status"] = json!({}))
        .edit("AWSManagedControlPlane", "", |it| it["metadata"]["deletionTimestamp"] = Value::Null)
        .edit("Cluster", "", |it| it["metadata"]["finalizers"] = json!(["cluster.cluster.x-k8s.io"]));
    Case { now: "2026-03-04T11:00:00Z".parse().unwrap(), ..case }
}

/// The stalled node group, once for each thing that can point to the namespace `providers`.
fn with_each_pointer() -> [Case; 4] {
    let client_config = json!({"service": {"namespace": "providers", "name": "webhook"}});
    let on_crds = |edit: &dyn Fn(&mut Value)| {
        stalled().edit("CustomResourceDefinition", "", |crd| {
            if crd["metadata"]["labels"][LABEL] == PROVIDER {
                edit(crd);
            }
        })
    };
    [
        on_crds(&|crd| {
            crd["metadata"]["annotations"] = json!({"cert-manager.io/inject-ca-from": "providers/cert"})
        }),
        on_crds(&|crd| {
            crd["spec"]["conversion"] =
                json!({"strategy": "Webhook", "webhook": {"clientConfig": client_config}});
        }),
        stalled().with_all([json!({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": "capa", "labels": {LABEL: PROVIDER}},
            "webhooks": [{"name": "a.example.com", "clientConfig": client_config}],
        })]),
        stalled().with_all([json!({
            "apiVersion": "clusterctl.cluster.x-k8s.io/v1alpha3", "kind": "Provider",
            "metadata": {"name": PROVIDER, "namespace": "providers"},
        })]),
    ]
}

#[test]
fn a_tenants_deployment_changes_no_answer() {
    for case in with_each_pointer() {
        for (replicas, expected) in [(0, DOWN), (1, SILENT)] {
            let case = case.clone().with_all([deployment("providers", "capa", replicas, &[])]);
            assert_eq!(case.blockers(), expected);
            for namespace in ["a-system", "team"] {
                let with_decoy = case.clone().with_all([deployment(namespace, "decoy", 1 - replicas, &[])]);
                assert_eq!(with_decoy.answers(), case.answers(), "{namespace}");
            }
        }
    }
}

#[test]
fn a_snapshot_keeps_what_points_to_the_provider() {
    for case in with_each_pointer() {
        let case =
            case.with_all([deployment("providers", "capa", 0, &[]), deployment("a-system", "decoy", 1, &[])]);
        let fleet = diagnose(&case.objects, Some(case.now)).fleet();
        let whole =
            serde_json::from_str::<Value>(&crate::offline::snapshot(&fleet, None, Audience::Operator))
                .unwrap();
        let objects = whole["items"].as_array().unwrap().clone();
        assert_eq!(Case { objects, ..case }.blockers(), DOWN);
        assert!(!crate::offline::snapshot(&fleet, Some("team"), Audience::Operator).contains("decoy"));
    }
}

#[test]
fn with_nothing_that_points_to_it_the_likeliest_namespace_counts() {
    let created = |mut deployment: Value, time| {
        deployment["metadata"]["creationTimestamp"] = json!(time);
        deployment
    };
    let decoy = created(deployment("a", "decoy", 1, &[]), "2026-02-01T00:00:00Z");
    let conventional = deployment("capa-system", "capa", 0, &[]);
    let older = created(deployment("providers", "capa", 0, &[]), "2026-01-01T00:00:00Z");
    for real in [conventional, older] {
        assert_eq!(stalled().with_all([real, decoy.clone()]).blockers(), DOWN);
    }
}

#[test]
fn a_controller_in_a_clusters_namespace_counts_only_there() {
    let [case, ..] = with_each_pointer();
    let case = case.with_all([deployment("providers", "capa", 0, &[])]);
    let own = |namespace| deployment(namespace, "own", 1, &["--namespace", "$(MY_NAMESPACE)"]);
    assert_eq!(case.clone().with_all([own("other")]).blockers(), DOWN);
    let case = case.with_all([own("team")]);
    assert_eq!(case.blockers(), SILENT);
    let logs = text(&case.answers(), "/deletions/0/blockers/0/remedies/0/command").to_owned();
    assert!(logs.contains("own") && logs.contains("-n team"), "{logs}");

    let elsewhere =
        fixture("hypershift-controllers-down")
            .without("Namespace")
            .edit("Deployment", "", |deployment| deployment["metadata"]["namespace"] = json!("other"));
    assert_eq!(elsewhere.blockers(), ["AzureMachine NO_PROGRESS!", "HostedControlPlane NO_PROGRESS!"]);
}

#[test]
fn no_remedy_names_another_controller() {
    let azure = fixture("azure-operator-unlabelled").answers();
    assert!(!azure["deletions"].to_string().contains("capz-controller-manager"));

    let sidero = |names: &[&str]| {
        stalled()
            .with_all([crd("infrastructure.cluster.x-k8s.io", "MetalMachine", PROVIDER)])
            .with_all(
                names
                    .iter()
                    .map(|name| deployment("sidero-system", name, u32::from(name.starts_with("caps")), &[])),
            )
            .edit("MachinePool", "", |it| {
                it["spec"]["template"]["spec"]["infrastructureRef"]["kind"] = json!("MetalMachine")
            })
            .edit("AWSManagedMachinePool", "", |it| it["kind"] = json!("MetalMachine"))
            .answers()["deletions"][0]["blockers"]
            .to_string()
    };
    let both = sidero(&["caps-controller-manager", "sidero-controller-manager"]);
    assert!(
        both.contains("caps-controller-manager") && !both.contains("sidero-controller-manager"),
        "{both}"
    );
    assert!(!sidero(&["sidero-controller-manager"]).contains("sidero-controller-manager"));
}

#[tokio::test]
async fn a_direct_question_and_the_service_find_the_same_controllers() {
    let [by_certificate, ..] = with_each_pointer();
    let case = by_certificate
        .with_all([deployment("providers", "capa", 0, &[]), deployment("a-system", "decoy", 1, &[])])
        .with_all(fixture("hypershift-controllers-down").objects)
        .with_all([crd("controlplane.cluster.x-k8s.io", "AWSManagedControlPlane", PROVIDER)]);
    let server = ApiServer::start().await;
    let (mut crds, objects): (Vec<_>, Vec<_>) =
        case.objects.into_iter().partition(|it| it["kind"] == "CustomResourceDefinition");
    crds.sort_by_key(|crd| text(crd, "/metadata/name").to_owned());
    crds.dedup_by_key(|crd| text(crd, "/metadata/name").to_owned());
    server.load(crds).await;
    server.load(objects).await;
    let service = Service::watching(&server, &[]).await;

    for (cluster, outage) in [
        ("team/prod", "providers/capa is scaled to zero"),
        ("team-a/alpha", "team-a/capi-provider has no available replica"),
    ] {
        let (namespace, name) = cluster.split_once('/').unwrap();
        let why = async |more: &[&str]| {
            Cli::new([&["why", name, "-n", namespace], more].concat())
                .kubeconfig(server.kubeconfig())
                .run()
                .await
                .stdout
        };
        let direct = why(&[]).await;
        assert!(direct.contains(outage) && !direct.contains("decoy"), "{direct}");
        eventually("the outage", async || {
            let served = why(&["--url", service.url()]).await;
            if served.contains(outage) { Ok(()) } else { Err(served) }
        })
        .await;
    }
}
