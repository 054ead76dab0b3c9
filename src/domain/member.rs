//! One object of a cluster, as callers see it.

use async_graphql::{ID, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    condition::Condition,
    deletion::{Deletion, Phase},
    drain::Drain,
    facts,
    family::{Family, Role},
    ids::ObjectRef,
    order::node_phase,
    volumes::Volumes,
};

/// One object in a cluster's tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
#[graphql(complex)]
pub struct Member {
    /// Such as Machine.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
    /// Such as cluster.x-k8s.io.
    pub api_group: String,
    /// Tells this object from an earlier or later one of the same name.
    #[schema(value_type = String)]
    pub uid: ID,
    /// The name of its Cluster, which may be gone. Null if nothing leads to one.
    pub cluster: Option<String>,
    /// The part that it plays.
    pub role: Role,
    /// Its owner, else what refers to it or counts it. Null at the top of the tree.
    pub parent: Option<ObjectRef>,
    /// How many parents it has above it.
    pub depth: usize,
    /// When it was created. Null if a file does not say.
    pub created_at: Option<Timestamp>,
    /// Its deletionTimestamp. Null unless it is being deleted.
    pub deleting_since: Option<Timestamp>,
    /// What has to be removed before it can go.
    pub finalizers: Vec<String>,
    /// It or its Cluster is paused, whatever its Paused condition says.
    pub paused: bool,
    /// Its status.phase. Null for kinds that have none.
    pub phase: Option<String>,
    /// A Machine's Node. Null for other kinds, and until it has one.
    pub node_name: Option<String>,
    /// Its conditions in one list, whichever format they were written in.
    pub conditions: Vec<Condition>,
    /// Its conditions in the v1beta1 format, as written.
    pub legacy_conditions: Vec<Condition>,
    /// Null unless it is a Machine whose Node is being drained.
    pub drain: Option<Drain>,
    /// Null unless it is a Machine that waits for volumes to detach.
    pub volumes: Option<Volumes>,
    /// Which of its fields we could not decode. Null if we read it all.
    pub malformed: Option<String>,
}

/// A member that was asked for by kind and name, with its own deletion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ObjectStatus {
    #[serde(flatten)]
    #[graphql(flatten)]
    pub member: Member,
    /// Its deletion with itself as the target, even if that is part of a larger one. Null unless it is being deleted.
    pub deleting: Option<Deletion>,
    /// Null while our view is current; else when we lost sight of something this answer rests on.
    pub stale_since: Option<Timestamp>,
}

impl Member {
    pub fn at(family: &Family, at: usize) -> Self {
        let node = &family.nodes[at];
        let object = &*node.object;
        let text = |fact| object.fact(fact).map(|text| text.to_string());
        let phase = (node.role == Role::Machine).then(|| node_phase(family, at)).flatten();
        Self {
            kind: object.id.kind.to_string(),
            name: object.id.name.to_string(),
            namespace: family.id.namespace.to_string(),
            api_group: object.id.api_group.to_string(),
            uid: (*object.uid).into(),
            cluster: family.id.cluster.as_deref().map(String::from),
            role: node.role,
            parent: node.parent().map(|parent| family.nodes[parent].object.id.clone()),
            depth: family.ancestors(at).count(),
            created_at: object.created_at(),
            deleting_since: object.deleted,
            finalizers: object.finalizers.iter().map(|finalizer| finalizer.name.to_string()).collect(),
            paused: node.situation.paused,
            phase: text(facts::PHASE),
            node_name: text(facts::NODE),
            conditions: node.conditions().unified(),
            legacy_conditions: node.conditions().legacy(),
            drain: (phase == Some(Phase::Drain)).then(|| Drain::of(object)),
            volumes: (phase == Some(Phase::VolumeDetach)).then(|| Volumes::of(object)),
            malformed: object.malformed.as_deref().map(String::from),
        }
    }

    /// The members with this role, or all of them, each after its parent.
    pub fn list(family: &Family, role: Option<Role>) -> Vec<Self> {
        let chosen = |&at: &usize| role.is_none_or(|role| family.nodes[at].role == role);
        (0..family.nodes.len()).filter(chosen).map(|at| Self::at(family, at)).collect()
    }
}
