//! What an object's conditions have to be read against.

use super::index::Index;
use crate::domain::object::{Class, ConditionStatus, Object, Tone, facts};

/// What an object's conditions have to be read against.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Situation {
    pub paused: bool,
    /// It is being created or deleted, so that not being ready is expected.
    pub in_transition: bool,
}

impl Situation {
    pub fn of(object: &Object, cluster: Option<&Object>, index: &Index) -> Self {
        let moving = |object: &Object| object.is_deleting() || is_starting(object);
        let in_transition = object.standard.iter().chain(&object.legacy).any(|c| c.tone == Tone::Abnormal)
            && (moving(object)
                || cluster.is_some_and(moving)
                || object.owners.iter().filter_map(|owner| index.get(&owner.id)).any(|owner| moving(owner)));
        let paused = object.pause_annotation().is_some() || cluster.is_some_and(Object::pauses_cluster);
        Self { paused, in_transition }
    }
}

fn is_starting(object: &Object) -> bool {
    let phase = object.fact(facts::PHASE).map_or("", |phase| phase);
    let uninitialized = |r#type| object.condition(r#type).is_some_and(|c| c.status == ConditionStatus::False);
    matches!(phase, "Pending" | "Provisioning")
        || object.class == Class::Machine
            && (phase == "Provisioned" || object.was_never_available() == Some(true))
        || object.class == Class::Cluster && uninitialized("ControlPlaneInitialized")
        || object.class == Class::KubeadmControlPlane && uninitialized("Initialized")
}
