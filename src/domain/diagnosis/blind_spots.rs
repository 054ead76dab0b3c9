//! Reasons why conditions that look fine prove nothing.

use super::{conditions::Conditions, context::DiagnosisContext, step::Awaited};
use crate::domain::{
    object::{MACHINE, MACHINE_DEPLOYMENT, MACHINE_POOL, MACHINE_SET, ObjectRef},
    providers::Outage,
    store::{Gap, GapReason, Lookup, Position, Role},
};

/// Each with the object that it is about. While a cluster changes, its own conditions are expected to lag.
pub fn blind_spots(
    context: &DiagnosisContext,
    cluster: Position,
    is_changing: bool,
) -> Vec<(ObjectRef, String)> {
    const PAUSED: &str = "paused, so its conditions are frozen";
    let mut spots = Vec::new();
    let mut add = |id: &ObjectRef, text: &str| spots.push((id.clone(), text.to_string()));
    let cannot_be_read = |gap: &Gap| format!("cannot be read: {}", gap.reason.in_words());

    let top = &context.tree[cluster];
    let conditions = Conditions::of(top);
    match conditions.reported().find(|condition| condition.is_summary()) {
        _ if top.situation.paused => add(&top.object.id, PAUSED),
        _ if is_changing => {}
        Some(summary) if conditions.is_stale(summary) => {
            add(&top.object.id, "its conditions are for an earlier generation")
        }
        Some(_) => {}
        None => add(&top.object.id, "reports neither Available nor Ready"),
    }
    let mut providers_down = Vec::new();
    for entry in context.tree.entries.iter().filter(|entry| entry.role != Role::Bystander) {
        let object = &entry.object;
        if let Some(flaw) = &object.malformed {
            add(&object.id, &format!("cannot decode all of it: {flaw}"));
        }
        if entry.role != Role::Cluster && object.pause_annotation().is_some() {
            add(&object.id, PAUSED);
        }
        let controller = context.controller(object);
        if let Some(outage) = controller.outage(object)
            && !providers_down.contains(&controller.provider)
        {
            let state = if matches!(outage, Outage::Ignoring(..)) { "ignores it" } else { "is down" };
            add(&object.id, &format!("its controller {state}, so its conditions are frozen"));
            providers_down.push(controller.provider.clone());
        }
        for link in object.children() {
            if let Lookup::Unobserved(gap) = context.index.lookup(&link.target) {
                add(&link.target, &cannot_be_read(gap));
            }
        }
    }
    for kind in [&*MACHINE_DEPLOYMENT, &MACHINE_SET, &MACHINE_POOL, &MACHINE] {
        // A dump of a few kinds is no reason to suspect the others.
        if let Some(Awaited::Unseen(all, gap)) = context.unseen(kind)
            && gap.reason != GapReason::NotRead
        {
            add(&all, &cannot_be_read(gap));
        }
    }
    spots
}
