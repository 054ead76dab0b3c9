//! A Cluster's overall health, from the change that it is in and the conditions of all its members.

use std::{cmp::Reverse, sync::Arc};

use super::{
    conditions::{Conditions, describe_condition},
    context::DiagnosisContext,
    delay::Delay,
    expected_in_change::{is_expected_in_change, lost_pool_nodes},
};
use crate::domain::{
    answer::{Blocker, BlockerState, Deletion, DeletionState, Health, MessageParts, Reconciliation, Verdict},
    diagnosis::reconciliation::cluster_progress::ClusterProgress,
    object::{ObjectRef, RawCondition, Tone},
    store::{Position, Role, TreeEntry},
};

/// What one object adds to the verdict.
struct Remark {
    verdict: Verdict,
    object: ObjectRef,
    text: String,
}

/// A change under way.
#[derive(Clone, Copy)]
pub struct Changing<'a> {
    pub progress: &'a ClusterProgress,
    pub answer: &'a Reconciliation,
}

pub fn health_while_deleting(deletion: &Deletion) -> Health {
    Health::new(of_deletion(deletion), deletion.message_parts.clone())
}

/// The health of a Cluster that stays. `deletions` are those of its members.
pub fn health(
    context: &DiagnosisContext,
    changing: Option<Changing>,
    deletions: &[Arc<Deletion>],
    blind_spots: Vec<(ObjectRef, String)>,
) -> Health {
    let mut remarks = from_conditions(context, changing.map(|it| it.progress));
    remarks.extend(blind_spots.into_iter().map(|(object, text)| Remark {
        verdict: Verdict::Unknown,
        object,
        text,
    }));
    remarks.extend(deletions.iter().map(|deletion| {
        let why = deletion.blockers.first().map_or(String::new(), |blocker| format!(": {}", blocker.message));
        Remark {
            verdict: of_deletion(deletion),
            object: deletion.target.clone(),
            text: format!("is being deleted{why}"),
        }
    }));
    let verdict = remarks.iter().map(|remark| remark.verdict).max().unwrap_or(Verdict::Fine);
    if let Some(Changing { answer, .. }) = changing
        && of_change(answer) >= verdict
    {
        return Health::new(of_change(answer), answer.message_parts.clone());
    }
    remarks.retain(|remark| remark.verdict > Verdict::Busy || verdict == Verdict::Busy);
    remarks.sort_by_key(|remark| Reverse(remark.verdict));
    let headline = match verdict {
        Verdict::Fine => "All members are fine",
        Verdict::Busy => "Changes are under way",
        Verdict::Unknown => "Health cannot be told",
        Verdict::Problem => "Some members have problems",
    };
    Health::new(
        verdict,
        MessageParts::of_objects(headline, remarks.iter().map(|remark| (&remark.object, &*remark.text))),
    )
}

fn of_deletion(deletion: &Deletion) -> Verdict {
    match deletion.state {
        DeletionState::Stuck => Verdict::Problem,
        DeletionState::Unknown => Verdict::Unknown,
        DeletionState::Progressing | DeletionState::Waiting => Verdict::Busy,
    }
}

fn of_change(change: &Reconciliation) -> Verdict {
    let of_blocker = |blocker: &Blocker| match blocker.state {
        BlockerState::Unknown => Verdict::Unknown,
        BlockerState::Waiting if blocker.cause.is_routine() => Verdict::Busy,
        BlockerState::Waiting | BlockerState::Stuck => Verdict::Problem,
    };
    change.blockers.iter().map(of_blocker).max().unwrap_or(Verdict::Busy)
}

/// The most telling condition of each member, unless it only repeats what one below it says.
fn from_conditions(context: &DiagnosisContext, change: Option<&ClusterProgress>) -> Vec<Remark> {
    let mut worst_below = vec![Verdict::Fine; context.tree.entries.len()];
    let mut remarks = Vec::new();
    for at in context.tree.positions().rev() {
        let (entry, below) = (&context.tree[at], worst_below[at.index()]);
        let is_news = |(verdict, condition): &(Verdict, &RawCondition)| {
            !is_roll_up(entry, condition) || below < *verdict && !explains(below, condition)
        };
        let telling = complaints(context, at, change).filter(is_news).min_by_key(|(verdict, condition)| {
            (Reverse(*verdict), condition.is_summary(), condition.message().is_empty())
        });
        let mut worst = if entry.object.is_deleting() { below.max(Verdict::Busy) } else { below };
        if let Some((verdict, condition)) = telling {
            remarks.push(Remark {
                verdict,
                object: entry.object.id.clone(),
                text: describe_condition(&entry.object, condition),
            });
            worst = worst.max(verdict);
        }
        if let Some(parent) = entry.parent.map(Position::index) {
            worst_below[parent] = worst_below[parent].max(worst);
        }
    }
    remarks.reverse();
    remarks
}

/// A member's current conditions that are not as they should be, and that the change does not explain.
fn complaints<'a>(
    context: &DiagnosisContext<'a>,
    at: Position,
    change: Option<&ClusterProgress>,
) -> impl Iterator<Item = (Verdict, &'a RawCondition)> {
    let entry = &context.tree[at];
    let conditions = Conditions::of(entry);
    let unusual = conditions
        .reported()
        .filter(move |it| it.tone != Tone::Normal && !entry.object.is_deleting() && !conditions.is_stale(it));
    let unexplained = unusual
        .filter(move |it| change.is_none_or(|progress| !is_expected_in_change(context, progress, at, it)));
    let lost_nodes = (entry.role == Role::MachinePool).then(|| lost_pool_nodes(&entry.object)).flatten();
    // Members falter for a moment as their neighbours are replaced.
    let counts = move |(_, it): &(Verdict, &RawCondition)| {
        change.is_none() || it.time().is_none_or(|time| context.has_lasted(at, time, Delay::Brief))
    };
    unexplained
        .map(move |it| (conditions.verdict(it), it))
        .filter(counts)
        .chain(lost_nodes.map(|it| (Verdict::Problem, it)))
}

/// Whether a condition only sums up those of the members below. A control plane's availability is
/// news of its own, since it tells whether quorum holds.
fn is_roll_up(entry: &TreeEntry, condition: &RawCondition) -> bool {
    let sums_up = ["Ready", "Available", "UpToDate"].iter().any(|ending| condition.r#type.ends_with(ending));
    let tells_of_quorum = entry.role == Role::ControlPlane && condition.r#type == "Available";
    entry.object.class.is_core() && sums_up && !tells_of_quorum
}

/// A Machine that is starting or going is not ready, and that is no problem of its parents.
fn explains(below: Verdict, condition: &RawCondition) -> bool {
    below == Verdict::Busy && condition.r#type.ends_with("MachinesReady")
}
