//! The steps of a Machine's deletion that concern its Node.

use crate::domain::{
    answer::{DRAIN_CONDITION, Phase, VOLUMES_CONDITION},
    object::{HookStage, LinkRole, Object, facts, keys},
    store::{ClusterTree, Position, Role},
};

/// The pre-drain hook, drain or volume wait that a deleting Machine is in. `None` if it is past them, or skips them.
pub fn node_phase(tree: &ClusterTree, at: Position) -> Option<Phase> {
    let machine = &tree[at].object;
    if !machine.is_deleting() || !machine.has_own_finalizer() || skips_node_phases(tree) {
        return None;
    }
    let reported = match machine.deleting_condition().map(|condition| condition.reason()) {
        Some("WaitingForPreDrainHook") => Some(Phase::PreDrainHook),
        Some("DrainingNode") => Some(Phase::Drain),
        Some("WaitingForVolumeDetach") => Some(Phase::VolumeDetach),
        Some("Deleting") | None => legacy_phase(tree, at),
        Some(_) => Some(Phase::Infrastructure),
    };
    let has_pre_drain_hook =
        machine.has_hook(HookStage::PreDrain) || machine.has_hook(HookStage::ControlPlanePreDrain);
    match reported {
        Some(Phase::PreDrainHook) if has_pre_drain_hook => reported,
        Some(Phase::Drain) if !machine.annotations.has(keys::SKIP_DRAIN) => reported,
        Some(Phase::VolumeDetach) if !machine.annotations.has(keys::SKIP_VOLUME_WAIT) => reported,
        None if has_pre_drain_hook && will_drain(tree, machine) => Some(Phase::PreDrainHook),
        _ => None,
    }
}

/// A phase that was skipped or timed out leaves its legacy condition False for good. So the Machine
/// is in the latest phase for which it has a condition.
fn legacy_phase(tree: &ClusterTree, at: Position) -> Option<Phase> {
    let machine = &tree[at].object;
    let is_infrastructure_going =
        |child: Position| tree[child].role == Role::InfrastructureMachine && tree[child].object.is_deleting();
    if machine.legacy("PreTerminateDeleteHookSucceeded").is_some()
        || tree.children(at).any(is_infrastructure_going)
    {
        return Some(Phase::Infrastructure);
    }
    let latest_first = [
        (VOLUMES_CONDITION, Phase::VolumeDetach),
        (DRAIN_CONDITION, Phase::Drain),
        ("PreDrainDeleteHookSucceeded", Phase::PreDrainHook),
    ];
    let (condition, phase) =
        latest_first.into_iter().find_map(|(r#type, phase)| Some((machine.legacy(r#type)?, phase)))?;
    Some(if condition.is_true() { Phase::Infrastructure } else { phase })
}

fn skips_node_phases(tree: &ClusterTree) -> bool {
    let control_plane = tree.linked(LinkRole::ControlPlane).map(|at| &tree[at].object);
    tree.cluster().into_iter().chain(control_plane).any(|object| object.is_deleting())
}

/// Whether Cluster API runs a Machine's pre-drain hooks, drain and volume wait.
pub fn will_drain(tree: &ClusterTree, machine: &Object) -> bool {
    let serves_the_api = |object: &Object| {
        object.is_control_plane_machine() && !object.is_deleting() || object.is(facts::EXTERNALLY_MANAGED)
    };
    machine.fact(facts::NODE).is_some()
        && !skips_node_phases(tree)
        && tree.entries.iter().any(|entry| serves_the_api(&entry.object))
}
