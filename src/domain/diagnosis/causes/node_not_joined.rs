//! A server that is provisioned, and for which Cluster API finds no Node.

use crate::domain::{
    answer::{Cause, Evidence, Remedy, count},
    diagnosis::{finding::Finding, gate::GateKind, subject::Subject, workload_command::in_workload_cluster},
    object::facts,
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (context, object, gate) =
        (subject.context, subject.object, subject.gate_of_kind(GateKind::NodeJoin)?);
    let on_host = Remedy::new(
        "If no Node has registered, only the host can tell why: read its console, /var/log/cloud-init-output.log and journalctl -u kubelet. \
         The usual causes are no route to the API endpoint, an expired join token and a bad image.",
    );
    let is_initialized =
        context.tree.cluster()?.condition("ControlPlaneInitialized").is_none_or(|it| it.is_true());
    let first_look = match context.control_plane.map(|at| context.object(at)) {
        // With no API server yet, only the control plane's log tells a failed start from an unreachable endpoint.
        Some(control_plane) if !is_initialized => {
            context.controller(control_plane).read_logs(control_plane, control_plane)
        }
        _ => in_workload_cluster(
            subject,
            "In the workload cluster, look for its Node. One that is there with no providerID, or with another, means that the cloud controller manager is missing or wrong.",
            &[
                "get",
                "nodes",
                "-o",
                "custom-columns=NAME:.metadata.name,PROVIDER_ID:.spec.providerID,CREATED:.metadata.creationTimestamp",
            ],
        ),
    };
    let evidence = match object.fact(facts::PROVIDER_ID) {
        Some(id) => Evidence::field(object, "spec.providerID", format!("no Node has the providerID {id}")),
        None => Evidence::field(
            object,
            "status.nodeRefs",
            format!("lists {}", count(object.node_ref_count() as usize, "Node")),
        ),
    };
    Some(Finding {
        evidence: vec![evidence],
        remedies: [first_look, on_host].into_iter().chain(subject.last_resort()).collect(),
        ..Finding::new(Cause::NodeNotJoined, "NodeNotJoined", &gate.message)
    })
}
