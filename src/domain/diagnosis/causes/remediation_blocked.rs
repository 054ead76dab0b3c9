//! An unhealthy Machine that its health check may not act on, or that its owner cannot replace.

use crate::domain::{
    answer::{Cause, Evidence, Remedy, kubectl},
    diagnosis::{finding::Finding, gate::GateKind, machine_state::failed_health_check, subject::Subject},
    object::keys,
};

pub fn find(subject: Subject) -> Option<Finding> {
    let (object, gate) = (subject.object, subject.gate()?);
    let (reason, condition, remedies) = match gate.kind {
        GateKind::ShortCircuit => {
            let look = Remedy::new("Many unhealthy Machines at once usually have one cause, such as the network or a bad image. Find that first.")
                .run(subject.list_machines(keys::CLUSTER_NAME, subject.context.tree.id.cluster.as_deref()?));
            let (place, edited) = match subject.topology_owner(object) {
                Some(cluster) => (
                    " Its ClusterClass would undo a direct edit, so copy the whole health check into the Cluster's topology, and raise it there.",
                    cluster,
                ),
                None => ("", object),
            };
            let raise = Remedy::new(format!(
                "If replacing them will help, raise the health check's threshold.{place}"
            ))
            .run(kubectl("edit", &edited.id, &[]))
            .risking("All of its unhealthy Machines can then be replaced at once.");
            ("TooManyUnhealthy", object.condition("RemediationAllowed"), vec![look, raise])
        }
        GateKind::CannotRemediate => {
            let repair = Remedy::new(
                "Repair its server on the host. If other control plane Machines are unhealthy too, repair those first, so that one can be spared.",
            );
            let delete = Remedy::new("As a last resort, back up etcd and delete the Machine.")
                .run(kubectl("delete", &object.id, &["--wait=false"]))
                .risking("If it is the only control plane Machine, or etcd needs it for quorum, the cluster is lost.");
            ("CannotBeRemediated", object.condition("OwnerRemediated"), vec![repair, delete])
        }
        _ => return None,
    };
    Some(Finding {
        evidence: condition
            .into_iter()
            .chain(failed_health_check(object))
            .map(|it| Evidence::condition(object, it))
            .collect(),
        remedies,
        ..Finding::new(Cause::RemediationBlocked, reason, &gate.message)
    })
}
