//! The state of a wait.

use std::sync::Arc;

use async_graphql::{Enum, ID, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    blocker::Blocker, condition::Condition, deletion::Deletion, leftovers::Leftover,
    reconciliation::Reconciliation,
};
use crate::domain::object::ObjectRef;

/// The state of a wait.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WaitUpdate {
    /// Whether the wait has ended, and how. Any value but WAITING is in the last message.
    pub outcome: WaitOutcome,
    /// What is waited for.
    pub object: ObjectRef,
    /// The UID of the object, so that a later one of the same name is not mistaken for it. Pass it when you retry. Null if it was never seen.
    #[schema(value_type = Option<String>)]
    pub uid: Option<ID>,
    /// True if the object did not exist when the wait began, and has not since.
    pub never_seen: bool,
    /// The state of the wait, in words.
    pub message: String,
    /// Null unless the object is being deleted.
    pub deleting: Option<Arc<Deletion>>,
    /// The change under way, with its progress. Null unless the wait is for a Cluster to be ready or to have a condition.
    pub reconciling: Option<Arc<Reconciliation>>,
    /// What holds the object, its change or its leftovers, with remedies.
    #[schema(value_type = Vec<Blocker>)]
    pub blockers: Arc<[Blocker]>,
    /// The condition that is waited for. Null if the object does not have it.
    pub condition: Option<Condition>,
    /// The objects that remain after the Cluster is gone.
    pub leftovers: Vec<Leftover>,
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
}

/// Whether a wait has ended, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum WaitOutcome {
    /// The wait has not ended.
    Waiting,
    /// The object is confirmed gone, is ready, or has the condition.
    Met,
    /// The time is up.
    TimedOut,
    /// A blocker has been stuck for 30 seconds, and failWhenStuck was set.
    Stuck,
    /// We cannot see the object, or it is being deleted or gone, and can no longer reach the goal.
    CannotTell,
}
