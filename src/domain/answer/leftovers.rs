//! What still exists of a Cluster that is gone.

use std::sync::Arc;

use async_graphql::SimpleObject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{deletion::Deletion, remedy::Remedy};
use crate::domain::{
    object::ObjectRef,
    store::{ClusterTree, Role},
};

/// What still exists of a Cluster that is gone. The servers among it keep running and billing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Leftovers {
    /// The name of the Cluster that is gone.
    pub cluster: String,
    /// Its namespace.
    pub namespace: String,
    /// Every object that is left, each after its parent.
    pub objects: Vec<Leftover>,
    /// The deletions under way among them.
    pub deletions: Vec<Arc<Deletion>>,
    /// How to be rid of them all, in the order to follow.
    pub remedies: Vec<Remedy>,
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
}

/// One object that has outlived its Cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Leftover {
    /// Which one.
    pub object: ObjectRef,
    /// The part that it played.
    pub role: Role,
    /// Its deletionTimestamp. Null if nothing has deleted it yet.
    pub deleting_since: Option<Timestamp>,
}

impl Leftover {
    pub fn all(tree: &ClusterTree) -> impl Iterator<Item = Self> {
        let entries = tree.entries.iter().filter(|entry| !entry.object.rules.inventory);
        entries.map(|entry| Self {
            object: entry.object.id.clone(),
            role: entry.role,
            deleting_since: entry.object.deleted,
        })
    }
}
