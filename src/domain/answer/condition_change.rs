//! One entry in the feed of condition changes.

use async_graphql::SimpleObject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::condition::Condition;
use crate::domain::object::ObjectRef;

/// One condition of one object, before and after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConditionChange {
    /// The object that has the condition.
    pub object: ObjectRef,
    /// The name of its Cluster.
    pub cluster: String,
    /// The condition's type.
    pub r#type: String,
    /// Null for a new condition, in the initial state, and when its Cluster begins to match the labelSelector.
    pub previous: Option<Condition>,
    /// Null when the condition or its object is gone, and when its Cluster stops matching the labelSelector.
    pub current: Option<Condition>,
    /// True if this is the state at the start of the stream, and not a change.
    pub initial: bool,
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
}
