//! Whether a Machine is ready, still starting, or has broken since it was ready.

use jiff::{SignedDuration, Timestamp};

use crate::domain::{
    object::{ConditionStatus, LinkRole, Object, RawCondition, Text, facts, is_earlier_version, keys},
    store::{ClusterTree, Position, Role},
};

/// The conditions that a control plane checks on each of its Machines before every step.
const CONTROL_PLANE_CONDITIONS: [&str; 5] = [
    "EtcdMemberHealthy",
    "EtcdPodHealthy",
    "APIServerPodHealthy",
    "ControllerManagerPodHealthy",
    "SchedulerPodHealthy",
];

/// Before Cluster API v1.9, a Machine is new if it has been unready since this soon after its Node joined.
const LEGACY_START_UP: SignedDuration = SignedDuration::from_mins(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MachineState {
    /// It has not been ready yet, or is being updated in place.
    Starting,
    Ready,
    /// It was ready once, and is not now.
    Degraded,
    Deleting,
}

impl MachineState {
    pub fn of(machine: &Object) -> Self {
        if machine.is_deleting() {
            return Self::Deleting;
        }
        if !has_node(machine) || update_in_place(machine).is_some() {
            return Self::Starting;
        }
        let summaries = [machine.standard("Available"), machine.condition("Ready")].into_iter().flatten();
        let mut unmet = summaries
            .filter(|summary| !summary.is_true())
            .chain(node_fault(machine))
            .chain(control_plane_faults(machine))
            .peekable();
        if unmet.peek().is_none() {
            return Self::Ready;
        }
        let is_new = machine.was_never_available().or_else(|| {
            let joined: Timestamp = machine.parsed(facts::PHASE_CHANGED)?;
            Some(unmet.filter_map(RawCondition::time).min()?.duration_since(joined) <= LEGACY_START_UP)
        });
        if is_new == Some(true) { Self::Starting } else { Self::Degraded }
    }
}

/// A trimmed dump may keep only the phase, or only the conditions.
pub fn has_node(machine: &Object) -> bool {
    let is_running = match machine.fact(facts::PHASE) {
        Some(phase) => *phase == "Running",
        None => machine.condition("Ready").is_some_and(|ready| ready.is_true()),
    };
    machine.fact(facts::NODE).is_some() || is_running
}

pub fn update_in_place(machine: &Object) -> Option<&RawCondition> {
    machine.standard("Updating").filter(|updating| updating.is_true())
}

/// The condition that says what is wrong with a Machine's Node.
pub fn node_fault(machine: &Object) -> Option<&RawCondition> {
    ["NodeReady", "NodeHealthy"]
        .into_iter()
        .filter_map(|r#type| machine.condition(r#type))
        .find(|condition| !condition.is_true())
}

/// The conditions that say what is wrong with a Machine's etcd member and static Pods.
pub fn control_plane_faults(machine: &Object) -> impl Iterator<Item = &RawCondition> {
    let checked = if machine.is_control_plane_machine() { &CONTROL_PLANE_CONDITIONS[..] } else { &[] };
    checked.iter().filter_map(|r#type| machine.condition(r#type)).filter(|condition| !condition.is_true())
}

/// The verdict of a health check that wants a Machine replaced. Every Machine fails its check while it is
/// deleted, so then it counts only if it was the reason for the deletion.
pub fn failed_health_check(machine: &Object) -> Option<&RawCondition> {
    let failed =
        machine.condition("HealthCheckSucceeded").filter(|check| check.status == ConditionStatus::False)?;
    (!machine.is_deleting() || machine.condition("OwnerRemediated").is_some()).then_some(failed)
}

/// Whether a Machine is to be replaced by one with its owner's newer spec.
pub fn is_outdated(tree: &ClusterTree, at: Position) -> bool {
    let machine = &tree[at].object;
    let is_marked = machine.standard("UpToDate").is_some_and(|it| it.status == ConditionStatus::False);
    let is_left_behind = tree[at].parent.is_some_and(|owner| match tree[owner].role {
        Role::MachineSet => !is_current_set(tree, owner),
        Role::ControlPlane => has_earlier_version(machine, tree[owner].object.fact(facts::WANTED_VERSION)),
        _ => false,
    });
    is_marked || is_left_behind
}

/// Whether a MachineSet makes the Machines that its MachineDeployment now asks for.
pub fn is_current_set(tree: &ClusterTree, at: Position) -> bool {
    let Some(owner) = tree[at].parent.filter(|&owner| tree[owner].role == Role::MachineDeployment) else {
        return true;
    };
    // The revision changes only once the new set exists, which it never does in a paused rollout.
    let marks = |at: Position| {
        let object = &tree[at].object;
        let mut templates = object.links(LinkRole::Template).map(|template| &template.name);
        [
            object.annotations.get(keys::REVISION),
            object.fact(facts::WANTED_VERSION),
            templates.next(),
            templates.next(),
        ]
    };
    marks(at)
        .into_iter()
        .zip(marks(owner))
        .all(|(of_set, of_owner)| of_set.zip(of_owner).is_none_or(|(a, b)| a == b))
}

/// Whether an object's spec asks for an earlier Kubernetes version than this one.
pub fn has_earlier_version(object: &Object, wanted: Option<&Text>) -> bool {
    object
        .fact(facts::WANTED_VERSION)
        .zip(wanted)
        .is_some_and(|(own, wanted)| is_earlier_version(own, wanted))
}
