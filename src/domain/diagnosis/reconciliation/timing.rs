//! When things last moved. A long rollout that keeps moving is never overdue.

use jiff::Timestamp;

use crate::domain::{
    diagnosis::{context::DiagnosisContext, machine_state::failed_health_check},
    object::{Class, Object, RawCondition, Tone, facts},
    store::{Position, Role},
};

/// The conditions that say that a Cluster, a control plane or a worker group is changing.
const ACTIVITIES: [&str; 4] = ["RollingOut", "ScalingUp", "ScalingDown", "Remediating"];

pub fn activities(object: &Object) -> impl Iterator<Item = &RawCondition> {
    ACTIVITIES.into_iter().filter_map(|r#type| object.standard(r#type)).filter(|it| it.is_true())
}

/// When a condition turned true, if it is.
pub fn true_since(object: &Object, r#type: &str) -> Option<Timestamp> {
    object.condition(r#type).filter(|it| it.is_true())?.time()
}

/// When an object, or one of the groups or Machines just below it, last changed.
pub fn last_progress(context: &DiagnosisContext, at: Position) -> Option<Timestamp> {
    let of_child = |child: Position| {
        let object = context.object(child);
        match context.role(child) {
            Role::Machine => {
                let judged = failed_health_check(object).and_then(RawCondition::time);
                object.created_at().max(object.deleted).max(true_since(object, "Ready")).max(judged)
            }
            role if role == Role::ControlPlane || role.is_worker_group() => last_change(object),
            _ => None,
        }
    };
    context.tree.children(at).map(of_child).fold(last_change(context.object(at)), Ord::max)
}

pub fn last_change(object: &Object) -> Option<Timestamp> {
    // A legacy condition's time moves with its message, and so with every retry that fails in new words.
    let has_standard = !object.standard.is_empty() && object.class != Class::MachinePool;
    let conditions = if has_standard { &object.standard } else { &object.legacy };
    let transitions =
        conditions.iter().filter(|it| has_standard || it.tone != Tone::Failure).map(RawCondition::time);
    // A topology that fails can rewrite its Cluster at every retry, which is no progress.
    let is_retrying = !object.is_behind_its_spec()
        && object.standard("TopologyReconciled").is_some_and(|it| it.tone == Tone::Failure);
    let written = object.parsed(facts::SPEC_WRITTEN).filter(|_| !is_retrying);
    transitions.chain([object.created_at(), written]).max().flatten()
}
