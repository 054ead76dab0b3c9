//! A control plane Machine whose etcd member or static Pod is not healthy. Its control plane takes no step meanwhile.

use crate::domain::{
    answer::{Cause, Evidence, Remedy},
    diagnosis::{
        finding::Finding, gate::GateKind, machine_state::control_plane_faults, subject::Subject,
        workload_command::in_workload_cluster,
    },
    object::facts,
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (machine, gate) = (subject.object, subject.gate_of_kind(GateKind::ControlPlaneHealth)?);
    let on_node =
        format!("--field-selector=spec.nodeName={}", machine.fact(facts::NODE).unwrap_or(&machine.id.name));
    let looks = [
        in_workload_cluster(
            subject,
            "In the workload cluster, see the state of the Node's static Pods.",
            &["-n", "kube-system", "get", "pods", &on_node],
        ),
        Remedy::new(
            "If a Pod is missing or etcd has no member for it, only the host can tell why: read /var/log/cloud-init-output.log for kubeadm's output, and run journalctl -u kubelet and crictl ps -a.",
        ),
    ];
    Some(Finding {
        evidence: control_plane_faults(machine).map(|fault| Evidence::condition(machine, fault)).collect(),
        remedies: looks.into_iter().chain(subject.last_resort()).collect(),
        ..Finding::new(Cause::ControlPlaneUnhealthy, "ControlPlaneUnhealthy", &gate.message)
    })
}
