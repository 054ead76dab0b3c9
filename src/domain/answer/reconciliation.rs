//! The answer to "why is this cluster not yet as its spec asks?".

use std::sync::Arc;

use async_graphql::{Enum, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{blocker::Blocker, message_parts::MessageParts};
use crate::domain::object::ObjectRef;

/// What stands between a Cluster and its spec: a creation, a scaling, a rollout, an upgrade or a repair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reconciliation {
    /// What is under way: the Cluster's own operation, then those of its control plane and worker groups.
    /// While the whole Cluster is created or upgraded, groups that have finished stay in the list.
    /// Empty while we cannot yet tell what a new spec changes, and while the status catches up at the end.
    pub operations: Vec<Operation>,
    /// When it began, by the objects' own times.
    pub since: Timestamp,
    /// Whether it needs a person.
    pub state: ReconciliationState,
    /// When the first blocker became stuck. Null unless the state is STUCK.
    pub stuck_since: Option<Timestamp>,
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
    /// One message for the whole tree, with the underlying reasons.
    pub message: String,
    /// The same message in parts, for laying it out.
    pub message_parts: MessageParts,
    /// How many Machines are as they should be, over all operations. Null if there are none to count.
    pub done: Option<u32>,
    /// How many Machines those operations want. Null if there are none to count.
    pub total: Option<u32>,
    /// Root causes, worst first. Empty while the controllers are simply at work.
    #[schema(value_type = Vec<Blocker>)]
    pub blockers: Arc<[Blocker]>,
    /// The objects being worked on now, each with the gate that it is at.
    pub waiting_on: Vec<Gate>,
}

/// Whether a reconciliation needs a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[graphql(remote = "super::deletion::DeletionState")]
pub enum ReconciliationState {
    /// No blockers.
    Progressing,
    /// It has blockers that may still clear by themselves, or that hold it on purpose.
    Waiting,
    /// At least one blocker needs a person.
    Stuck,
    /// Part of the tree cannot be seen, and nothing visible is stuck.
    Unknown,
}

/// One change to a Cluster, its control plane or one of its worker groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Operation {
    /// What kind of change it is.
    pub r#type: OperationType,
    /// The Cluster, its control plane, a MachineDeployment, a MachineSet without one, or a MachinePool.
    pub target: ObjectRef,
    /// How many Machines are up to date, at the wanted version and ready. Null if there are none to count.
    pub done: Option<u32>,
    /// How many Machines are wanted. Null if there are none to count.
    pub total: Option<u32>,
}

/// A kind of change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum OperationType {
    /// The cluster is being created.
    Provisioning,
    /// Machines are being moved to a newer Kubernetes version.
    Upgrade,
    /// Machines are being replaced by ones with a new spec.
    Rollout,
    /// A Machine that failed its health check is being replaced or repaired.
    Remediation,
    /// Machines are being added or removed.
    Scaling,
}

/// The step that one object has not passed yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Gate {
    /// The object that is being worked on.
    pub object: ObjectRef,
    /// What it waits for, in its own words where it has any.
    pub message: String,
    /// When it reached this step.
    pub since: Timestamp,
}
