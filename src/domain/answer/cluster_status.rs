//! The one word for a Cluster in a list.

use async_graphql::Enum;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// How a Cluster stands, from its deletion, its reconciliation and its health. The values are in order, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ClusterStatus {
    /// A blocker needs a person.
    Stuck,
    /// Something is wrong, and no blocker is stuck.
    Problem,
    /// Part of it cannot be seen, or its conditions are frozen.
    Unknown,
    /// It has blockers that may still clear by themselves, or that hold it on purpose.
    Waiting,
    /// It is being deleted, and nothing blocks that.
    Deleting,
    /// It is being created or changed, and nothing blocks that.
    Busy,
    /// It is as it should be.
    Fine,
}
