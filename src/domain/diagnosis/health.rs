//! A Cluster's overall health, from the conditions of all its members.

use std::sync::Arc;

use super::{conditions::Conditions, context::DiagnosisContext};
use crate::domain::{
    answer::{Deletion, DeletionState, Health, MessageParts, Verdict, one_line},
    object::{MACHINE, MACHINE_DEPLOYMENT, MACHINE_POOL, MACHINE_SET, ObjectRef, RawCondition, Tone},
    providers::Outage,
    store::{GapReason, Lookup, Position, Role, Scope, TreeEntry},
};

struct Remark {
    verdict: Verdict,
    object: ObjectRef,
    text: String,
}

fn remark(verdict: Verdict, id: &ObjectRef, text: String) -> Remark {
    Remark { verdict, object: id.clone(), text }
}

fn of_deletion(deletion: &Deletion) -> Verdict {
    match deletion.state {
        DeletionState::Stuck => Verdict::Problem,
        DeletionState::Unknown => Verdict::Unknown,
        DeletionState::Progressing | DeletionState::Waiting => Verdict::Busy,
    }
}

/// The health of a tree that has its Cluster.
pub fn health(context: &DiagnosisContext, cluster: Position, deletions: &[Arc<Deletion>]) -> Health {
    if let Some(deletion) = deletions.first().filter(|_| context.object(cluster).is_deleting()) {
        return Health::new(of_deletion(deletion), deletion.message_parts.clone());
    }
    let mut remarks = from_conditions(context);
    remarks.extend(blind_spots(context, cluster));
    remarks.extend(deletions.iter().map(|deletion| {
        let why = deletion.blockers.first().map_or(String::new(), |blocker| format!(": {}", blocker.message));
        remark(of_deletion(deletion), &deletion.target, format!("is being deleted{why}"))
    }));
    let verdict = remarks.iter().map(|remark| remark.verdict).max().unwrap_or(Verdict::Fine);
    remarks.retain(|remark| remark.verdict > Verdict::Busy || verdict == Verdict::Busy);
    remarks.sort_by_key(|remark| std::cmp::Reverse(remark.verdict));
    let header = match verdict {
        Verdict::Fine => "All members are fine",
        Verdict::Busy => "Changes are under way",
        Verdict::Unknown => "Health cannot be told",
        Verdict::Problem => "Some members have problems",
    };
    Health::new(
        verdict,
        MessageParts::of_objects(header, remarks.iter().map(|remark| (&remark.object, &*remark.text))),
    )
}

/// The most telling condition of each member, unless it only repeats what one below it says.
fn from_conditions(context: &DiagnosisContext) -> Vec<Remark> {
    let entries = &context.tree.entries;
    let mut worst_below = vec![Verdict::Fine; entries.len()];
    let mut remarks = Vec::new();
    for (at, entry) in entries.iter().enumerate().rev() {
        let conditions = Conditions::of(entry);
        let unusual = conditions
            .reported()
            .filter(|c| c.tone != Tone::Normal && !entry.object.is_deleting() && !conditions.is_stale(c));
        let telling = unusual
            .map(|condition| (conditions.verdict(condition), condition))
            .filter(|(verdict, condition)| {
                !is_roll_up(entry, condition)
                    || worst_below[at] < *verdict && !explains(worst_below[at], condition)
            })
            .min_by_key(|(verdict, condition)| {
                (std::cmp::Reverse(*verdict), condition.is_summary(), condition.message().is_empty())
            });
        let mut worst =
            if entry.object.is_deleting() { worst_below[at].max(Verdict::Busy) } else { worst_below[at] };
        if let Some((verdict, condition)) = telling {
            let words =
                Some(condition.message()).filter(|message| !message.is_empty()).unwrap_or(condition.reason());
            let words = if words.is_empty() { String::new() } else { format!(": {}", one_line(words)) };
            remarks.push(remark(
                verdict,
                &entry.object.id,
                format!("{} is {}{words}", condition.r#type, condition.status.as_str()),
            ));
            worst = worst.max(verdict);
        }
        if let Some(parent) = entry.parent.map(Position::index) {
            worst_below[parent] = worst_below[parent].max(worst);
        }
    }
    remarks.reverse();
    remarks
}

/// A control plane's availability is news of its own, since it tells whether quorum holds.
fn is_roll_up(entry: &TreeEntry, condition: &RawCondition) -> bool {
    let repeats = condition.r#type.ends_with("Ready")
        || condition.r#type.ends_with("Available")
        || condition.r#type.ends_with("UpToDate");
    entry.object.class.is_core()
        && repeats
        && !(entry.role == Role::ControlPlane && condition.r#type == "Available")
}

/// A Machine that is starting or going is not ready, and that is no problem of its parents.
fn explains(below: Verdict, condition: &RawCondition) -> bool {
    below == Verdict::Busy && condition.r#type.ends_with("MachinesReady")
}

/// Reasons why conditions that look fine prove nothing.
fn blind_spots(context: &DiagnosisContext, cluster: Position) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut unknown = |id: &ObjectRef, text: String| remarks.push(remark(Verdict::Unknown, id, text));
    let top = &context.tree[cluster];
    let conditions = Conditions::of(top);
    match conditions.reported().find(|condition| condition.is_summary()) {
        _ if top.situation.paused => unknown(&top.object.id, "paused, so its conditions are frozen".into()),
        Some(summary) if conditions.is_stale(summary) => {
            unknown(&top.object.id, "its conditions are for an earlier generation".into())
        }
        Some(_) => {}
        None => unknown(&top.object.id, "reports neither Available nor Ready".into()),
    }
    let mut down = Vec::new();
    for entry in context.tree.entries.iter().filter(|entry| entry.role != Role::Bystander) {
        let object = &entry.object;
        if let Some(flaw) = &object.malformed {
            unknown(&object.id, format!("cannot decode all of it: {flaw}"));
        }
        if entry.role != Role::Cluster && object.pause_annotation().is_some() {
            unknown(&object.id, "paused, so its conditions are frozen".into());
        }
        let controller = context.controller(object);
        if let Some(outage) = controller.outage(object).filter(|_| !down.contains(&controller.provider)) {
            let state = if matches!(outage, Outage::Ignoring(..)) { "ignores it" } else { "is down" };
            unknown(&object.id, format!("its controller {state}, so its conditions are frozen"));
            down.push(controller.provider.clone());
        }
        for link in object.children() {
            if let Lookup::Unobserved(gap) = context.index.lookup(&link.target) {
                unknown(&link.target, format!("cannot be read: {}", gap.reason.in_words()));
            }
        }
    }
    let namespace = Some(context.tree.id.namespace.clone());
    for kind in [&*MACHINE_DEPLOYMENT, &MACHINE_SET, &MACHINE_POOL, &MACHINE] {
        if let Lookup::Unobserved(gap) = context.index.absence(&Scope::within(kind, namespace.clone()))
            && gap.reason != GapReason::NotRead
        {
            unknown(
                &kind.named(namespace.clone(), "*".into()),
                format!("cannot be read: {}", gap.reason.in_words()),
            );
        }
    }
    remarks
}
