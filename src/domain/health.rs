//! A Cluster's overall health, from the conditions of all its members.

use std::sync::Arc;

use async_graphql::SimpleObject;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    condition::Verdict,
    controller::Outage,
    deletion::{Deletion, DeletionState},
    family::{Node, Role},
    ids::{MACHINE, MACHINE_DEPLOYMENT, MACHINE_POOL, MACHINE_SET, ObjectRef},
    message::{Item, compose, one_line},
    reported::{Reported, Tone},
    scene::Scene,
    sight::{GapReason, Lookup, Scope},
};

/// How a whole cluster is doing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct Health {
    /// The worst of its members. FINE only if its conditions are current and their controllers run.
    pub verdict: Verdict,
    /// The members behind the verdict, with their own words.
    pub message: String,
}

struct Remark {
    verdict: Verdict,
    kind: String,
    name: String,
    text: String,
}

fn remark(verdict: Verdict, id: &ObjectRef, text: String) -> Remark {
    Remark { verdict, kind: id.kind.to_string(), name: id.name.to_string(), text }
}

fn of_deletion(deletion: &Deletion) -> Verdict {
    match deletion.state {
        DeletionState::Stuck => Verdict::Problem,
        DeletionState::Unknown => Verdict::Unknown,
        DeletionState::Progressing | DeletionState::Waiting => Verdict::Busy,
    }
}

/// The health of a family that has its Cluster.
pub fn health(scene: &Scene, deletions: &[Arc<Deletion>]) -> Health {
    let cluster = scene.object(0);
    if let Some(deletion) = deletions.first().filter(|_| cluster.is_deleting()) {
        return Health { verdict: of_deletion(deletion), message: deletion.message.clone() };
    }
    let mut remarks = from_conditions(scene);
    remarks.extend(blind_spots(scene));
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
    let items = remarks.iter().map(|remark| Item {
        kind: &remark.kind,
        name: &remark.name,
        text: &remark.text,
        topic: None,
    });
    Health { verdict, message: compose(header, items) }
}

/// The most telling condition of each member, unless it only repeats what one below it says.
fn from_conditions(scene: &Scene) -> Vec<Remark> {
    let nodes = &scene.family.nodes;
    let mut worst_below = vec![Verdict::Fine; nodes.len()];
    let mut remarks = Vec::new();
    for (at, node) in nodes.iter().enumerate().rev() {
        let conditions = node.conditions();
        let unusual = conditions
            .reported()
            .filter(|c| c.tone != Tone::Normal && !node.object.is_deleting() && !conditions.is_stale(c));
        let telling = unusual
            .map(|condition| (conditions.verdict(condition), condition))
            .filter(|(verdict, condition)| {
                !is_roll_up(node, condition)
                    || worst_below[at] < *verdict && !explains(worst_below[at], condition)
            })
            .min_by_key(|(verdict, condition)| {
                (std::cmp::Reverse(*verdict), condition.is_summary(), condition.message().is_empty())
            });
        let mut worst =
            if node.object.is_deleting() { worst_below[at].max(Verdict::Busy) } else { worst_below[at] };
        if let Some((verdict, condition)) = telling {
            let words =
                Some(condition.message()).filter(|message| !message.is_empty()).unwrap_or(condition.reason());
            let words = if words.is_empty() { String::new() } else { format!(": {}", one_line(words)) };
            remarks.push(remark(
                verdict,
                &node.object.id,
                format!("{} is {}{words}", condition.r#type, condition.status.as_str()),
            ));
            worst = worst.max(verdict);
        }
        if let Some(parent) = node.parent() {
            worst_below[parent] = worst_below[parent].max(worst);
        }
    }
    remarks.reverse();
    remarks
}

/// A control plane's availability is news of its own, since it tells whether quorum holds.
fn is_roll_up(node: &Node, condition: &Reported) -> bool {
    let repeats = condition.r#type.ends_with("Ready")
        || condition.r#type.ends_with("Available")
        || condition.r#type.ends_with("UpToDate");
    node.object.class.is_core()
        && repeats
        && !(node.role == Role::ControlPlane && condition.r#type == "Available")
}

/// A Machine that is starting or going is not ready, and that is no problem of its parents.
fn explains(below: Verdict, condition: &Reported) -> bool {
    below == Verdict::Busy && condition.r#type.ends_with("MachinesReady")
}

/// Reasons why conditions that look fine prove nothing.
fn blind_spots(scene: &Scene) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut unknown = |id: &ObjectRef, text: String| remarks.push(remark(Verdict::Unknown, id, text));
    let top = &scene.family.nodes[0];
    let conditions = top.conditions();
    match conditions.reported().find(|condition| condition.is_summary()) {
        _ if top.situation.paused => unknown(&top.object.id, "paused, so its conditions are frozen".into()),
        Some(summary) if conditions.is_stale(summary) => {
            unknown(&top.object.id, "its conditions are for an earlier generation".into())
        }
        Some(_) => {}
        None => unknown(&top.object.id, "reports neither Available nor Ready".into()),
    }
    let mut down = Vec::new();
    for node in scene.family.nodes.iter().filter(|node| node.role != Role::Bystander) {
        let object = &node.object;
        if let Some(flaw) = &object.malformed {
            unknown(&object.id, format!("cannot decode all of it: {flaw}"));
        }
        if node.role != Role::Cluster && object.pause_annotation().is_some() {
            unknown(&object.id, "paused, so its conditions are frozen".into());
        }
        let controller = scene.controller(object);
        if let Some(outage) = controller.outage(object).filter(|_| !down.contains(&controller.provider)) {
            let state = if matches!(outage, Outage::Ignoring(..)) { "ignores it" } else { "is down" };
            unknown(&object.id, format!("its controller {state}, so its conditions are frozen"));
            down.push(controller.provider.clone());
        }
        for link in object.children() {
            if let Lookup::Unobserved(gap) = scene.index.lookup(&link.target) {
                unknown(&link.target, format!("cannot be read: {}", gap.reason.in_words()));
            }
        }
    }
    let namespace = Some(scene.family.id.namespace.clone());
    for kind in [&*MACHINE_DEPLOYMENT, &MACHINE_SET, &MACHINE_POOL, &MACHINE] {
        if let Lookup::Unobserved(gap) = scene.index.absence(&Scope::within(kind, namespace.clone()))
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
