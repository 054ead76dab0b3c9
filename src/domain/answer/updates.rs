//! The messages of the state streams.

use std::sync::Arc;

use async_graphql::SimpleObject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{cluster::Cluster, deletion::Deletion, summary::Summary};
use crate::domain::object::ObjectRef;

/// The state of one Cluster.
#[derive(Clone, Debug, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct ClusterUpdate {
    /// True once the Cluster is confirmed gone. That is the stream's last message.
    pub gone: bool,
    /// Null once it is gone.
    pub cluster: Option<Arc<Cluster>>,
}

/// What has changed in the list of Clusters since the previous message.
#[derive(Clone, Debug, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct ClustersUpdate {
    /// True in the stream's first message. Discard any entries from an earlier stream.
    pub initial: bool,
    /// True if this update was too large for one message, and continues in the next.
    pub more: bool,
    /// Clusters that are new to the list, or have changed. In GraphQL, only a change in what you select counts.
    pub changed: Vec<Arc<Cluster>>,
    /// Clusters that are gone, or no longer match the labelSelector.
    pub removed: Vec<ObjectRef>,
    /// The counts now, and whether the data is current.
    pub summary: Summary,
}

/// What has changed in the list of deletions since the previous message.
#[derive(Clone, Debug, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeletionsUpdate {
    /// True in the stream's first message. Discard any entries from an earlier stream.
    pub initial: bool,
    /// True if this update was too large for one message, and continues in the next.
    pub more: bool,
    /// Deletions that are new to the list, or have changed. In GraphQL, only a change in what you select counts.
    pub changed: Vec<Arc<Deletion>>,
    /// The targets of deletions that have ended, have become part of a larger one, or no longer match the labelSelector.
    pub removed: Vec<ObjectRef>,
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
}
