//! What keeps workers back while an upgrade or a creation goes on: preflight checks, and holds in the topology.

use super::{
    gate_finder::GateFinder,
    group::{Group, wanted_machines},
    timing::last_progress,
};
use crate::domain::{
    answer::{OperationType, one_line},
    diagnosis::{
        gate::{ClosedGate, GateKind},
        topology::UpgradeHold,
    },
    store::{Position, Role},
};

impl<'a> GateFinder<'_, 'a> {
    /// The hold on a worker group's upgrade, once that is all that keeps the upgrade from it.
    pub fn deferred_upgrade(&self, group: &Group) -> Option<ClosedGate<'a>> {
        let (context, cluster) = (self.context, self.context.object(self.progress.cluster));
        if group.pending != Some(OperationType::Upgrade) {
            return None;
        }
        let hold = UpgradeHold::on(cluster, context.object(group.at))?;
        // In an upgrade over several versions, the control plane stops short of the last one for these workers.
        let is_said = cluster
            .condition("TopologyReconciled")
            .is_some_and(|it| it.reason().ends_with("UpgradeDeferred"));
        let message = format!(
            "its upgrade is held by the annotation {} on {} in the Cluster's topology",
            hold.annotation, hold.worker.name
        );
        let since = self.since(last_progress(context, self.progress.cluster));
        (is_said || !self.is_control_plane_upgrading())
            .then(|| ClosedGate::new(GateKind::UpgradeDeferred, message, since))
    }

    fn is_control_plane_upgrading(&self) -> bool {
        self.progress
            .control_plane(self.context)
            .is_some_and(|it| [it.work, it.pending].contains(&Some(OperationType::Upgrade)))
    }

    /// Whether a preflight check fails only until a creation or an upgrade that is under way has got further.
    pub fn awaits_upgrade(&self, group: &Group, failure: &str) -> bool {
        let is_control_plane_busy = self.context.control_plane.is_some_and(|at| self.gates.contains_key(&at));
        group.pending == Some(OperationType::Upgrade)
            || self.is_control_plane_upgrading()
            || is_control_plane_busy && failure.contains("ControlPlaneIsStable")
    }

    /// What a set says of the preflight checks that keep it from creating or replacing a Machine.
    pub fn failed_preflight(&self, at: Position) -> Option<String> {
        let (context, set) = (self.context, self.context.object(at));
        let machines = || context.tree.children_with(at, Role::Machine).map(|at| context.object(at));
        let lacks_machines = wanted_machines(set) > Some(machines().count() as u32);
        let of_creating =
            if lacks_machines { set.standard("ScalingUp").or(set.legacy("MachinesCreated")) } else { None };
        let of_replacing =
            machines().filter(|it| !it.is_deleting()).filter_map(|it| it.condition("OwnerRemediated"));
        let failure =
            of_creating.into_iter().chain(of_replacing).find(|it| it.message().contains("\" preflight"))?;
        Some(one_line(failure.message()))
    }
}
