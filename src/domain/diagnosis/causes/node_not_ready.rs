//! A Node that has joined, and does not get ready.

use crate::domain::{
    answer::{Cause, Evidence},
    diagnosis::{
        finding::Finding, gate::GateKind, machine_state::node_fault, subject::Subject,
        workload_command::in_workload_cluster,
    },
    object::{facts, mentions},
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (object, gate) = (subject.object, subject.gate_of_kind(GateKind::NodeReady)?);
    let lacks_network = mentions(&gate.message, &["networkpluginnotready", "cni "]);
    let node = object.fact(facts::NODE).map(|name| format!("node/{name}"));
    let arguments = node.as_deref().map_or(["get", "nodes"], |node| ["describe", node]);
    let mut remedies = vec![in_workload_cluster(
        subject,
        "In the workload cluster, read what the kubelet reports.",
        &arguments,
    )];
    if lacks_network {
        remedies.push(in_workload_cluster(
            subject,
            "Install a network plugin (CNI), which Cluster API does not do. If there is one, see why its Pod does not run on this Node.",
            &["get", "daemonsets", "-A"],
        ));
    } else {
        remedies.extend(subject.last_resort());
    }
    Some(Finding {
        culprit: lacks_network.then(|| "network plugin".into()),
        evidence: node_fault(object)
            .or(object.legacy("ReplicasReady"))
            .map(|fault| Evidence::condition(object, fault))
            .into_iter()
            .collect(),
        remedies,
        ..Finding::new(Cause::NodeNotReady, "NodeNotReady", &gate.message)
    })
}
