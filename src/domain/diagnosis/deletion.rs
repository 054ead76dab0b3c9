//! The answer about one deletion.

pub(super) mod order;
pub(super) mod risks;

use std::collections::BTreeMap;

use self::{order::phases, risks::upcoming};
use super::{context::DiagnosisContext, like_blockers::add_commands_for_all, step::Awaited, walk::Walk};
use crate::domain::{
    answer::{Blocker, Deletion, DeletionState, KindCount, MessageParts, Phase, named},
    object::EVENT,
    store::{Position, Role, Scope},
};

/// The deleting members with nothing deleting above them.
pub fn deletion_targets(context: &DiagnosisContext) -> impl Iterator<Item = Position> {
    let is_target =
        |&at: &Position| context.object(at).is_deleting() && context.deleting_ancestor(at).is_none();
    context.tree.positions().filter(is_target)
}

/// The deletion of the member at `target`, if it is deleting.
pub fn deletion(context: &DiagnosisContext, target: Position) -> Option<Deletion> {
    let object = context.object(target);
    let since = object.deleted?;
    context.want(Scope::within(&EVENT, object.id.namespace.clone()));
    let walk = Walk::deletion(context, target, since);
    let mut blockers = walk.blockers();
    add_commands_for_all(context, &mut blockers);
    let phase = walk.phase()?;
    let message_parts = MessageParts::of_blockers(&headline(context, &walk, target, phase), &blockers);
    let leaves = walk.leaves().into_iter().map(|at| &context.object(at).id);
    Some(Deletion {
        target: object.id.clone(),
        cluster: context.tree.id.cluster.as_deref().map(String::from),
        since,
        state: DeletionState::of(&blockers),
        stuck_since: Blocker::stuck_since(&blockers),
        stale_since: context.stale_since,
        message: message_parts.to_string(),
        message_parts,
        phase,
        phases: phases(context.role(target), object, phase),
        remaining: remaining(context, target),
        upcoming: upcoming(context, target, &blockers),
        waiting_on: leaves.chain(walk.unseen().into_keys()).cloned().collect(),
        blockers: blockers.into(),
    })
}

fn headline(context: &DiagnosisContext, walk: &Walk, target: Position, phase: Phase) -> String {
    let (waits, is_frozen) = (walk.waits_of(target), walk.is_frozen(target));
    let target = &context.object(target).id;
    let mut by_kind: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for wait in waits {
        let id = match wait {
            Awaited::Member(at) | Awaited::Deletion(at) => &context.object(*at).id,
            Awaited::Unseen(id, _) => id,
            Awaited::Uninstalled => continue,
        };
        by_kind.entry(&id.kind).or_default().push(&id.name);
    }
    let awaited = by_kind
        .iter()
        .map(|(kind, names)| named(kind, names.iter().copied()))
        .collect::<Vec<_>>()
        .join(" and ");
    match phase {
        _ if is_frozen => {
            format!("Deletion of {target} cannot go on")
        }
        Phase::PreDrainHook | Phase::PreTerminateHook if !awaited.is_empty() => {
            format!("Waiting for {awaited} to release its hook")
        }
        _ if !awaited.is_empty() => format!("Waiting for {awaited} to be deleted"),
        Phase::BeforeDeleteHook => "Waiting for the BeforeClusterDelete hook".into(),
        Phase::PreDrainHook => format!("Waiting for the pre-drain hooks of {target}"),
        Phase::Drain => format!("Waiting for the Node of {target} to be drained"),
        Phase::VolumeDetach => format!("Waiting for volumes to be detached from the Node of {target}"),
        Phase::PreTerminateHook => format!("Waiting for the pre-terminate hooks of {target}"),
        Phase::Finalizers => format!("Waiting for the last finalizers of {target} to be removed"),
        _ => format!("Waiting for the controller of {target} to finish"),
    }
}

fn remaining(context: &DiagnosisContext, target: Position) -> Vec<KindCount> {
    let mut counts = BTreeMap::new();
    for at in context.tree.subtree(target) {
        let (object, role) = (context.object(at), context.role(at));
        if at == target || role != Role::Bystander && !object.rules.inventory {
            *counts.entry((role, &object.id.kind, &object.id.api_group)).or_default() += 1;
        }
    }
    counts
        .into_iter()
        .map(|((_, kind, group), count)| KindCount {
            kind: kind.to_string(),
            api_group: group.to_string(),
            count,
        })
        .collect()
}
