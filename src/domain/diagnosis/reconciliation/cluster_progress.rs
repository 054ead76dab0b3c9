//! How far a whole cluster has come towards its spec.

use std::collections::BTreeSet;

use super::group::{Group, is_unavailable};
use crate::domain::{
    diagnosis::{
        conditions::initialized, context::DiagnosisContext, machine_state::MachineState, topology::WorkerList,
    },
    object::{LinkRole, Object, facts},
    store::Position,
};

pub struct ClusterProgress {
    pub cluster: Position,
    pub has_infrastructure: bool,
    /// The control plane has come up, so that workers can join.
    pub is_initialized: bool,
    pub groups: Vec<Group>,
    /// The number of replicas of each worker group that the topology asks for and that does not exist yet.
    pub groups_to_create: Vec<Option<u32>>,
}

impl ClusterProgress {
    pub fn new(context: &DiagnosisContext, at: Position) -> Self {
        let cluster = context.object(at);
        let groups = Group::all(context, at);
        let is_true = |r#type| cluster.condition(r#type).is_some_and(|it| it.is_true());
        // The flags are set once and stay. Where a file lacks them, anything that comes later proves them.
        let has_run = is_true("Available")
            || is_true("Ready")
            || context.tree.entries.iter().any(|entry| entry.object.fact(facts::NODE).is_some());
        let is_uncreated =
            cluster.fact(facts::TOPOLOGY_CLASS).is_some() && cluster.children().next().is_none() && !has_run;
        let has_infrastructure = match cluster.link(LinkRole::Infrastructure) {
            Some(_) => {
                cluster.is(facts::INFRASTRUCTURE_DONE)
                    || is_true("InfrastructureReady")
                    || cluster.fact(facts::PHASE).is_some_and(|phase| *phase == "Provisioned")
                    || has_run
            }
            None => !is_uncreated,
        };
        let mut groups_to_create = Vec::new();
        for list in
            WorkerList::all(cluster).filter(|list| is_uncreated || context.unseen(list.kind).is_none())
        {
            let existing: BTreeSet<_> =
                groups.iter().filter_map(|group| list.index_of(context.object(group.at))).collect();
            let missing = list.workers.iter().enumerate().filter(|(index, _)| !existing.contains(index));
            groups_to_create.extend(missing.map(|(_, worker)| worker.replicas));
        }
        if is_uncreated {
            groups_to_create.push(cluster.parsed(facts::TOPOLOGY_CONTROL_PLANE_REPLICAS));
        }
        let is_initialized = !is_uncreated && has_come_up(context, cluster).unwrap_or(has_run);
        Self { cluster: at, has_infrastructure, is_initialized, groups, groups_to_create }
    }

    pub fn control_plane(&self, context: &DiagnosisContext) -> Option<&Group> {
        self.groups.first().filter(|group| Some(group.at) == context.control_plane)
    }

    pub fn is_changing(&self) -> bool {
        !self.has_infrastructure
            || !self.is_initialized
            || !self.groups_to_create.is_empty()
            || self.groups.iter().any(Group::is_changing)
    }

    /// Whether this is the cluster's creation, and not a later change.
    pub fn is_provisioning(&self, context: &DiagnosisContext) -> bool {
        let is_starting = |&at: &Position| MachineState::of(context.object(at)) == MachineState::Starting;
        let has_no_ready_machine = || {
            self.control_plane(context)
                .is_some_and(|it| !it.machines.is_empty() && it.machines.iter().all(is_starting))
        };
        let is_new =
            || context.object(self.cluster).was_never_available().unwrap_or_else(has_no_ready_machine);
        !self.has_infrastructure || !self.is_initialized || is_new()
    }

    /// Whether every replica that the cluster has is ready. `None` if we cannot tell.
    pub fn is_healthy(&self, context: &DiagnosisContext) -> Option<bool> {
        let is_unreachable = context
            .object(self.cluster)
            .standard("RemoteConnectionProbe")
            .is_some_and(|probe| !probe.is_true());
        if is_unreachable || self.groups.iter().any(|group| group.is_healthy == Some(false)) {
            return Some(false);
        }
        self.groups.iter().all(|group| group.is_healthy.is_some()).then_some(true)
    }
}

/// Whether the control plane has come up. `None` if nothing says.
fn has_come_up(context: &DiagnosisContext, cluster: &Object) -> Option<bool> {
    let has_own_machines =
        || context.tree.entries.iter().any(|entry| entry.object.is_control_plane_machine());
    if cluster.link(LinkRole::ControlPlane).is_none() && !has_own_machines() {
        return Some(true);
    }
    let control_plane = context.control_plane.map(|at| context.object(at));
    // A hosted control plane can count as initialized before its endpoint works.
    let is_hosted_and_starting = control_plane.is_some_and(|it| {
        it.is(facts::EXTERNALLY_MANAGED) && is_unavailable(it) && cluster.was_never_available() == Some(true)
    });
    let says_itself =
        || control_plane.filter(|it| it.fact(facts::INITIALIZED).is_some()).and_then(initialized);
    let is_initialized =
        cluster.condition("ControlPlaneInitialized").map(|it| it.is_true()).or_else(says_itself)?;
    Some(is_initialized && !is_hosted_and_starting)
}
