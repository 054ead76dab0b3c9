//! Which complaints a change explains. Those of a new Machine are normal; those of one that used to be ready are not.

use jiff::SignedDuration;

use super::{
    context::DiagnosisContext,
    delay::Delay,
    machine_state::{MachineState, control_plane_faults, failed_health_check, node_fault},
};
use crate::domain::{
    diagnosis::reconciliation::{
        cluster_progress::ClusterProgress,
        group::{Group, PoolCounts},
        timing::true_since,
    },
    object::{Class, Object, RawCondition, facts},
    store::{Position, Role},
};

pub fn is_expected_in_change(
    context: &DiagnosisContext,
    progress: &ClusterProgress,
    at: Position,
    condition: &RawCondition,
) -> bool {
    let tree = context.tree;
    if let Some(machine) =
        [at].into_iter().chain(tree.ancestors(at)).find(|&it| tree[it].role == Role::Machine)
    {
        return is_machine_changing(context, machine);
    }
    let is_being_created = || progress.is_provisioning(context);
    match tree[at].role {
        // These two are news of their own. The owners' other conditions only repeat those of their Machines.
        Role::Cluster => condition.r#type != "RemoteConnectionProbe" || is_being_created(),
        Role::ControlPlane => {
            condition.r#type != "Available" || is_being_created() || has_one_settled_machine(context, at)
        }
        role if role.is_worker_group() => true,
        // A health check counts new Machines as unhealthy.
        _ if tree[at].object.class == Class::MachineHealthCheck => true,
        _ => {
            let is_owner_changing = |group: &Group| {
                group.at != progress.cluster && group.is_changing() && tree.is_in_subtree(at, group.at)
            };
            is_being_created() || progress.groups.iter().any(is_owner_changing)
        }
    }
}

/// A single etcd member has no quorum from when a second is added until that one works, and likewise on the way back.
fn has_one_settled_machine(context: &DiagnosisContext, control_plane: Position) -> bool {
    let machines = context.tree.children_with(control_plane, Role::Machine);
    let states: Vec<_> = machines.map(|at| MachineState::of(context.object(at))).collect();
    states.len() == 2
        && states.iter().any(|state| matches!(state, MachineState::Starting | MachineState::Deleting))
}

fn is_machine_changing(context: &DiagnosisContext, at: Position) -> bool {
    let machine = context.object(at);
    match MachineState::of(machine) {
        MachineState::Starting | MachineState::Deleting => true,
        // Its provider's objects can be a moment behind.
        MachineState::Ready => {
            true_since(machine, "Ready").is_some_and(|time| !context.has_lasted(at, time, Delay::Brief))
                || failed_health_check(machine).is_some()
        }
        // It was marked for repair, and nothing else is wrong with it.
        MachineState::Degraded => {
            failed_health_check(machine).is_some()
                && node_fault(machine).is_none()
                && control_plane_faults(machine).next().is_none()
        }
    }
}

/// The condition of a pool without Machines whose Nodes have stopped being ready. A pool keeps no history,
/// so that is told from new Nodes only by how long after its last change it began.
pub fn lost_pool_nodes(pool: &Object) -> Option<&RawCondition> {
    const START_UP: SignedDuration = SignedDuration::from_mins(10);
    let counts = PoolCounts::of(pool);
    let unready = pool
        .legacy("ReplicasReady")
        .filter(|it| !it.is_true() && counts.nodes == counts.servers && counts.ready_nodes < counts.nodes)?;
    let changed = pool
        .created_at()
        .max(pool.parsed(facts::SPEC_WRITTEN))
        .max(true_since(pool, "InfrastructureReady"))?;
    (unready.time()?.duration_since(changed) > START_UP).then_some(unready)
}
