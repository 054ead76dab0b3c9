//! The provider table against what providers really report, and which Deployments count as a provider's.

use capi_status::domain::object::{Tone, decode::Decoder, tone_in_table};
use serde_json::json;

use crate::{cases, offline::*, rules::Case};

mod controllers;

/// One condition or Event a line: its tone, kind, `Type=Status` or `Event`, reason, severity and message.
const TONES: &str = include_str!("providers/tones.txt");

fn tone(kind: &str, what: &str, reason: &str, severity: &str, message: &str) -> Option<Tone> {
    let (kind, group) = kind.split_once('.').unwrap_or((kind, "infrastructure.cluster.x-k8s.io"));
    let group = if group.contains('.') { group.into() } else { format!("{group}.cluster.x-k8s.io") };
    let (r#type, status) = what.split_once('=').unwrap_or((what, "False"));
    let condition =
        json!({"type": r#type, "status": status, "reason": reason, "severity": severity, "message": message});
    let manifest = json!({
        "apiVersion": format!("{group}/v1beta2"), "kind": kind,
        "metadata": {"name": "a"}, "status": {"conditions": [condition]},
    });
    let object = Decoder::default().decode(&manifest).unwrap();
    if what == "Event" {
        tone_in_table(&object.rules, "", reason, message)
    } else {
        object.condition(r#type).map(|condition| condition.tone)
    }
}

#[test]
fn what_providers_report_has_the_right_tone() {
    let rows: Vec<_> = TONES.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    assert!(rows.len() > 80);
    let mut wrong = Vec::new();
    for row in rows {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let [expected, kind, what, reason, severity, message] = cells[..] else { panic!("bad row: {row}") };
        // A Warning Event that the table does not mention is a failure.
        let actual = tone(kind, what, reason, severity, message).unwrap_or(Tone::Failure);
        if format!("{actual:?}") != expected {
            wrong.push(format!("{actual:?}, not {row}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// A fixture of `tests/cases`.
fn fixture(name: &str) -> Case {
    let (expectation, objects) = cases::load(name);
    Case { objects, now: expectation.now }
}

#[test]
fn a_settled_metal3_cluster_is_fine() {
    let answers = fixture("metal3-settled").answers();
    assert_eq!(answers["clusters"][0]["health"]["verdict"], "FINE", "{}", answers["clusters"][0]["health"]);
}

#[test]
fn detaching_stops_a_host_only_between_operations() {
    let is_paused = |state: &str, operational_status: &str| {
        let case = fixture("metal3-healthy").edit("BareMetalHost", "", |host| {
            host["metadata"]["annotations"] = json!({"baremetalhost.metal3.io/detached": ""});
            host["status"] =
                json!({"provisioning": {"state": state}, "operationalStatus": operational_status});
        });
        case.blockers() == ["BareMetalHost PAUSED!"]
    };
    assert!(is_paused("provisioned", "OK"));
    assert!(!is_paused("deprovisioning", "OK"));
    assert!(is_paused("deprovisioning", "detached"), "a forced detach stops it in any state");
}

#[test]
fn each_machine_needs_only_what_its_controller_reads() {
    const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io";
    const CONTROL_PLANE: &str = "controlplane.cluster.x-k8s.io";
    // The machine or pool, the Cluster's infrastructure and control plane, and which of those it needs.
    let rows = [
        ("AWSMachinePool", "AWSCluster", "KubeadmControlPlane", [true, false]),
        ("AWSMachine", "AWSManagedCluster", "AWSManagedControlPlane", [false, true]),
        ("AWSManagedMachinePool", "AWSManagedCluster", "AWSManagedControlPlane", [false, true]),
        ("ROSAMachinePool", "ROSACluster", "ROSAControlPlane", [false, false]),
        ("AzureMachinePool", "AzureCluster", "KubeadmControlPlane", [true, false]),
        ("AzureMachinePool", "AzureManagedCluster", "AzureManagedControlPlane", [false, true]),
        ("AzureManagedMachinePool", "AzureManagedCluster", "AzureManagedControlPlane", [false, true]),
        (
            "AzureASOManagedMachinePool",
            "AzureASOManagedCluster",
            "AzureASOManagedControlPlane",
            [false, false],
        ),
        ("GCPManagedMachinePool", "GCPManagedCluster", "GCPManagedControlPlane", [true, true]),
        ("KubevirtMachine", "KubevirtCluster", "KubeadmControlPlane", [false, false]),
        ("RemoteMachine", "RemoteCluster", "K0sControlPlane", [false, false]),
        ("MetalMachine", "MetalCluster", "TalosControlPlane", [false, false]),
        ("AcmeMachine", "AcmeCluster", "AcmeControlPlane", [true, false]),
    ];
    for (machine, infrastructure, control_plane, expected) in rows {
        let in_infrastructure_group = control_plane.starts_with("Azure") || control_plane.starts_with("GCP");
        let control_plane_group = if in_infrastructure_group { INFRASTRUCTURE } else { CONTROL_PLANE };
        let references = [(INFRASTRUCTURE, infrastructure), (control_plane_group, control_plane)];
        let is_missed = |gone: (&str, &str)| {
            let reference = |(group, kind)| json!({"apiGroup": group, "kind": kind, "name": "prod"});
            let (group, kind) = references.into_iter().find(|it| *it != gone).unwrap();
            let metadata = json!({"name": "prod", "namespace": "team"});
            let case = fixture("eks-control-plane-gone")
                .without("AWSManagedCluster")
                .with(crd(gone.0, gone.1, "any"))
                .with(json!({"apiVersion": format!("{group}/v1beta2"), "kind": kind, "metadata": metadata}))
                .edit("Cluster", "", |it| {
                    it["spec"] = json!({"infrastructureRef": reference(references[0]), "controlPlaneRef": reference(references[1])});
                })
                .edit("MachinePool", "", |it| it["spec"]["template"]["spec"]["infrastructureRef"]["kind"] = json!(machine))
                .edit("AWSManagedMachinePool", "", |it| it["kind"] = json!(machine));
            case.blockers().contains(&format!("{machine} MISSING_REFERENCE!"))
        };
        assert_eq!(references.map(is_missed), expected, "{machine} on {infrastructure}");
    }
}
