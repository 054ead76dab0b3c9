//! Which conditions have to wait for a change to finish.
//!
//! `Available` stays true all through an upgrade. `RollingOut` is false for seconds after the patch, and again between
//! the control plane and the workers. Whoever waits for one of these means "once the change is done". Other
//! conditions, such as `ControlPlaneInitialized`, are steps on the way, and count as soon as they are current.

use crate::domain::{
    answer::{Cause, Condition, Gate, Operation, OperationType, Reconciliation},
    diagnosis::Report,
    object::{CLUSTER, ConditionStatus, ObjectRef, facts, is_earlier_version},
    store::{Role, TreeEntry},
};

/// A condition of a Cluster, a control plane or a worker group that reads as "the change is done".
pub struct ChangeCondition<'a> {
    report: &'a Report,
    condition: &'a Condition,
    claim: Claim,
    part: Part<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Works,
    IsIdle,
    IsUpToDate,
}

/// What the condition is about.
#[derive(Clone, Copy, PartialEq)]
enum Part<'a> {
    Cluster,
    ControlPlane,
    Workers,
    WorkerGroup(&'a ObjectRef),
}

impl<'a> ChangeCondition<'a> {
    /// `None` for any other condition, and for one that does not have its good status.
    pub fn new(report: &'a Report, id: &'a ObjectRef, condition: &'a Condition) -> Option<Self> {
        let r#type = &*condition.r#type;
        let of_workers = r#type.strip_prefix("Workers").or(r#type.strip_prefix("Worker"));
        let (part, r#type) = match (
            report.tree[report.tree.position(id)?].role,
            r#type.strip_prefix("ControlPlane"),
            of_workers,
        ) {
            (Role::Cluster, Some(rest), _) => (Part::ControlPlane, rest),
            (Role::Cluster, _, Some(rest)) => (Part::Workers, rest),
            (Role::Cluster, ..) => (Part::Cluster, r#type),
            (Role::ControlPlane, ..) => (Part::ControlPlane, r#type),
            (role, ..) if role.is_worker_group() => (Part::WorkerGroup(id), r#type),
            _ => return None,
        };
        let claim = match (r#type, condition.status) {
            ("Available" | "Ready" | "MachinesReady" | "ReplicasReady", ConditionStatus::True) => {
                Claim::Works
            }
            ("RollingOut" | "ScalingUp" | "ScalingDown", ConditionStatus::False) => Claim::IsIdle,
            ("MachinesUpToDate" | "MachinesSpecUpToDate", ConditionStatus::True) => Claim::IsUpToDate,
            _ => return None,
        };
        Some(Self { report, condition, claim, part })
    }

    /// Whether a change to its part of the cluster is still to be carried out.
    pub fn is_early(&self) -> bool {
        let Some(change) = self.report.reconciling() else { return false };
        let is_unobserved = |entry: &TreeEntry| {
            let object = &entry.object;
            object.has_unobserved_spec()
                && (entry.role == Role::Cluster || self.is_about(&object.id, entry.role))
        };
        // With no operation, we cannot tell yet what a new spec changes.
        change.operations.is_empty()
            || self.report.tree.entries.iter().any(is_unobserved)
            || change
                .operations
                .iter()
                .any(|operation| self.is_affected(operation, change) && self.is_unfinished(operation, change))
    }

    fn is_about(&self, id: &ObjectRef, role: Role) -> bool {
        match self.part {
            Part::Cluster => role.is_worker_group() || matches!(role, Role::Cluster | Role::ControlPlane),
            Part::ControlPlane => role == Role::ControlPlane,
            Part::Workers => role.is_worker_group(),
            Part::WorkerGroup(group) => group == id,
        }
    }

    fn is_affected(&self, operation: &Operation, change: &Reconciliation) -> bool {
        let tree = &self.report.tree;
        let is_its_part = tree
            .position(&operation.target)
            .is_some_and(|at| self.is_about(&operation.target, tree[at].role));
        is_its_part
            && match (operation.r#type, self.claim) {
                // Nobody has asked for a repair, and the conditions tell the truth about it.
                (OperationType::Remediation, _) => false,
                // A pipeline may have to act on this, as by installing a network plugin, for the rest to follow.
                (OperationType::Provisioning, Claim::Works) => false,
                (OperationType::Scaling, Claim::Works) => {
                    self.condition.last_transition_time.is_none_or(|time| time < change.since)
                }
                _ => true,
            }
    }

    fn is_unfinished(&self, operation: &Operation, change: &Reconciliation) -> bool {
        let mut held =
            change.blockers.iter().filter(|it| it.cause == Cause::Held).filter_map(|it| it.path.last());
        // A group that is held on purpose has come as far as it was asked to, but it is not up to date.
        if self.claim != Claim::IsUpToDate
            && held.any(|id| *id == operation.target || operation.target.is(&CLUSTER))
        {
            return false;
        }
        // A group that has finished stays in the list only under the whole Cluster's operation.
        let is_listed_anyway = change.operations[0].target.is(&CLUSTER) && !operation.target.is(&CLUSTER);
        let has_arrived = match operation.total {
            Some(_) => operation.done == operation.total,
            None => self.has_version(operation),
        };
        let tree = &self.report.tree;
        let is_in_group = |gate: &Gate| {
            let positions = tree.position(&gate.object).zip(tree.position(&operation.target));
            positions.is_some_and(|(at, group)| tree.is_in_subtree(at, group))
        };
        !is_listed_anyway || !has_arrived || change.waiting_on.iter().any(is_in_group)
    }

    /// For a group with no Machines to count, such as a hosted control plane.
    fn has_version(&self, operation: &Operation) -> bool {
        let tree = &self.report.tree;
        let wanted = tree.cluster().and_then(|cluster| cluster.fact(facts::TOPOLOGY_VERSION));
        let running =
            tree.position(&operation.target).and_then(|at| tree[at].object.fact(facts::RUNNING_VERSION));
        running.zip(wanted).is_some_and(|(running, wanted)| !is_earlier_version(running, wanted))
    }
}
