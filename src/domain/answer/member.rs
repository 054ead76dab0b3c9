//! One object of a cluster, as callers see it.

use std::sync::Arc;

use async_graphql::{ID, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    blocker::Blocker, condition::Condition, deletion::Deletion, drain::Drain, label::Label,
    reconciliation::Gate, volumes::Volumes,
};
use crate::domain::{object::ObjectRef, store::Role};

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
    /// The name of its Cluster, which may be gone. Null if nothing ties it to a cluster.
    pub cluster: Option<String>,
    /// The part that it plays.
    pub role: Role,
    /// Its owner. Without one, the object that refers to it or waits for it. Null at the top of the tree.
    pub parent: Option<ObjectRef>,
    /// How many parents it has above it.
    pub depth: usize,
    /// When it was created. Null if a file does not say.
    pub created_at: Option<Timestamp>,
    /// Its labels, by key.
    pub labels: Vec<Label>,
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
    /// A Machine's spec.providerID, by which its cloud knows the server. Null for other kinds, and until it has one.
    #[serde(rename = "providerID")]
    #[graphql(name = "providerID")]
    pub provider_id: Option<String>,
    /// A Machine's failure domain, such as an availability zone. Null for other kinds, and if it has none.
    pub failure_domain: Option<String>,
    /// The Kubernetes version in the spec of a Machine, a control plane or a worker group. Null for other kinds, and if it names none.
    pub version: Option<String>,
    /// The version that a Machine's Node reports. Null for other kinds, and until it has reported one.
    pub kubelet_version: Option<String>,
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
    /// Its own deletion, even if that is part of a larger one. Null unless it is being deleted.
    pub deleting: Option<Arc<Deletion>>,
    /// The blockers of other objects' deletions that are this object or below it. Empty while it is being deleted.
    pub deletion_blockers: Vec<Blocker>,
    /// The blockers of its Cluster's change that are this object or below it, or that stand for it.
    pub change_blockers: Vec<Blocker>,
    /// What its Cluster's change is working on, at this object or below it.
    pub waiting_on: Vec<Gate>,
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
}
