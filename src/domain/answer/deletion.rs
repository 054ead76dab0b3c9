//! The answer to "why is this deletion not done?".

use std::sync::Arc;

use async_graphql::{Enum, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    blocker::{Blocker, BlockerState},
    message_parts::MessageParts,
    risk::Risk,
    wording::in_words,
};
use crate::domain::object::ObjectRef;

/// One deletion under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deletion {
    /// What is being deleted: a Cluster, or a member with nothing deleting above it.
    pub target: ObjectRef,
    /// The name of the target's Cluster, which may be gone. Null if nothing ties the target to a cluster.
    pub cluster: Option<String>,
    /// The target's deletionTimestamp.
    pub since: Timestamp,
    /// Whether it needs a person.
    pub state: DeletionState,
    /// When the first blocker became stuck. Null unless the state is STUCK.
    pub stuck_since: Option<Timestamp>,
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
    /// One message for the whole tree, with the underlying reasons.
    pub message: String,
    /// The same message in parts, for laying it out.
    pub message_parts: MessageParts,
    /// The step that the target has reached.
    pub phase: Phase,
    /// All the steps of such a target, in order. Some may be skipped.
    pub phases: Vec<Phase>,
    /// How many objects still have to go, by kind, the target included.
    pub remaining: Vec<KindCount>,
    /// Root causes, worst first. Empty while the controllers are simply at work.
    #[schema(value_type = Vec<Blocker>)]
    pub blockers: Arc<[Blocker]>,
    /// What will block when its turn comes.
    pub upcoming: Vec<Risk>,
    /// The objects being worked on now.
    pub waiting_on: Vec<ObjectRef>,
}

/// Whether a deletion needs a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum DeletionState {
    /// No blockers.
    Progressing,
    /// Blockers that may still clear by themselves.
    Waiting,
    /// At least one blocker needs a person.
    Stuck,
    /// Part of the tree cannot be seen, and nothing visible is stuck.
    Unknown,
}

impl DeletionState {
    pub fn of(blockers: &[Blocker]) -> Self {
        match blockers.iter().map(|blocker| blocker.state).min() {
            Some(BlockerState::Stuck) => Self::Stuck,
            Some(BlockerState::Unknown) => Self::Unknown,
            Some(BlockerState::Waiting) => Self::Waiting,
            None => Self::Progressing,
        }
    }
}

/// A step in the deletion of one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Phase {
    /// A Cluster waits for its BeforeClusterDelete hook.
    BeforeDeleteHook,
    /// It waits for the cluster's workers to go.
    Workers,
    /// A Cluster waits for its control plane to go.
    ControlPlane,
    /// A MachineDeployment waits for its MachineSets to go.
    MachineSets,
    /// It waits for its own Machines to go.
    Machines,
    /// A Machine waits for its pre-drain hooks.
    PreDrainHook,
    /// A Machine's Node is being drained.
    Drain,
    /// A Machine waits for volumes to detach from its Node.
    VolumeDetach,
    /// A Machine waits for its pre-terminate hooks.
    PreTerminateHook,
    /// It waits for its infrastructure object to go.
    Infrastructure,
    /// A Machine waits for its bootstrap config to go.
    Bootstrap,
    /// It waits for other objects that it owns or uses.
    Dependents,
    /// It waits for no other object, and its controller is finishing.
    Cleanup,
    /// Its controller has finished, and others' finalizers remain.
    Finalizers,
}

impl Phase {
    pub fn in_words(self) -> String {
        in_words(self).replace("pre ", "pre-")
    }
}

/// A number of objects of one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct KindCount {
    /// Such as Machine.
    pub kind: String,
    /// Such as cluster.x-k8s.io.
    pub api_group: String,
    /// How many exist.
    pub count: usize,
}
