//! The answer about a Cluster that is not yet as its spec asks.
//!
//! ```text
//! ClusterTree ─count→ ClusterProgress ─order→ ClosedGates ─walk, causes→ Reconciliation
//! ```

pub(super) mod cluster_progress;
mod gate_finder;
pub(super) mod group;
mod group_gates;
mod holds;
mod machine_gates;
mod next_step;
mod operations;
mod order;
mod pool_gates;
mod status_lag;
pub(super) mod timing;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use self::{
    cluster_progress::ClusterProgress,
    operations::{change_headline, operations, overall_counts},
    order::closed_gates,
    timing::activities,
};
use super::{
    context::DiagnosisContext,
    like_blockers::add_commands_for_all,
    machine_state::{MachineState, update_in_place},
    walk::Walk,
};
use crate::domain::{
    answer::{Blocker, Deletion, DeletionState, Gate, MessageParts, Reconciliation},
    object::{EVENT, Object, ObjectRef, RawCondition},
    store::{Position, Scope},
};

/// `None` once the Cluster is as its spec asks. `deletions` are those of its members.
pub fn reconciliation(
    context: &DiagnosisContext,
    progress: &ClusterProgress,
    deletions: &[Arc<Deletion>],
) -> Option<Reconciliation> {
    let gates = closed_gates(context, progress);
    gates.get(&progress.cluster)?;
    context.want(Scope::within(&EVENT, Some(context.tree.id.namespace.clone())));
    let walk = Walk::change(context, progress.cluster, &gates);
    let mut blockers = walk.blockers();
    let gate_at = |at: Position| Gate {
        object: context.object(at).id.clone(),
        message: gates[&at].message.clone(),
        since: gates[&at].since,
    };
    let mut waiting_on: Vec<_> = walk.leaves().into_iter().map(gate_at).collect();

    let by_target: HashMap<_, _> = deletions.iter().map(|deletion| (&deletion.target, deletion)).collect();
    let mut blocked: HashSet<_> =
        blockers.iter().filter_map(|blocker| blocker.path.last().cloned()).collect();
    for at in walk.awaited_deletions() {
        let Some(deletion) = by_target.get(&context.object(at).id) else { continue };
        let message = format!("deleting, at the step {}", deletion.phase.in_words());
        waiting_on.push(Gate { object: deletion.target.clone(), message, since: deletion.since });
        for blocker in deletion
            .blockers
            .iter()
            .filter(|blocker| blocker.path.last().is_some_and(|id| blocked.insert(id.clone())))
        {
            blockers
                .push(Blocker { path: path_from_cluster(&walk.path(at), &blocker.path), ..blocker.clone() });
        }
    }
    Blocker::sort(&mut blockers);
    add_commands_for_all(context, &mut blockers);

    let operations = operations(context, progress);
    let (done, total) = overall_counts(&operations);
    let headline = change_headline(context, &operations);
    let message_parts = if blockers.is_empty() {
        MessageParts::of_objects(&headline, waiting_on.iter().map(|gate| (&gate.object, &*gate.message)))
    } else {
        MessageParts::of_blockers(&headline, &blockers)
    };
    Some(Reconciliation {
        since: start(context, progress, &waiting_on).unwrap_or(gates[&progress.cluster].since),
        operations,
        state: DeletionState::of(&blockers).into(),
        stuck_since: Blocker::stuck_since(&blockers),
        stale_since: context.stale_since,
        message: message_parts.to_string(),
        message_parts,
        done,
        total,
        blockers: blockers.into(),
        waiting_on,
    })
}

/// Joins the path to a deleting member with a blocker's path from there, which can lead back up to an owner.
fn path_from_cluster(to_target: &[ObjectRef], from_target: &[ObjectRef]) -> Vec<ObjectRef> {
    let last_shared = from_target.iter().rposition(|id| to_target.contains(id)).unwrap_or(0);
    let above = to_target.iter().take_while(|id| **id != from_target[last_shared]);
    above.chain(&from_target[last_shared..]).cloned().collect()
}

/// The earliest sign of the change.
fn start(context: &DiagnosisContext, progress: &ClusterProgress, waiting_on: &[Gate]) -> Option<Timestamp> {
    let cluster = context.object(progress.cluster);
    if progress.is_provisioning(context) {
        return cluster.created_at();
    }
    let owners = progress.groups.iter().map(|group| context.object(group.at)).chain([cluster]);
    let conditions =
        owners.flat_map(activities).chain(cluster.condition("TopologyReconciled").filter(|it| !it.is_true()));
    let machines = progress.groups.iter().flat_map(|group| &group.machines).map(|&at| context.object(at));
    let starting =
        machines.filter(|it| MachineState::of(it) == MachineState::Starting && update_in_place(it).is_none());
    conditions
        .filter_map(RawCondition::time)
        .chain(starting.filter_map(Object::created_at))
        .chain(waiting_on.iter().map(|gate| gate.since))
        .min()
}
