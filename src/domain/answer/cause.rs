//! The classes of problem.

use async_graphql::Enum;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::wording::spelled;

/// Why an object blocks. If several causes hold one object, the first in this list is given.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Enum, ToSchema,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Cause {
    /// Something waits for it, and we cannot read it.
    NotVisible,
    /// It, or its whole Cluster, is paused.
    Paused,
    /// A parent waits for it to go, and nothing will delete it.
    Orphaned,
    /// Its controller needs an object that does not exist.
    MissingReference,
    /// Its controller or a webhook is down, or the controller is set to ignore it.
    ControllerUnavailable,
    /// A lifecycle hook has not been released.
    LifecycleHook,
    /// Its upgrade or rollout is held on purpose.
    Held,
    /// Pods have not left the Node.
    Drain,
    /// Volumes have not detached from the Node.
    VolumeDetach,
    /// An admission policy, a webhook, a quota or RBAC refuses what its controller writes.
    WriteRejected,
    /// A MachineSet may not create Machines, usually because its version does not fit the control plane's.
    PreflightCheck,
    /// An unhealthy Machine may not, or cannot, be replaced.
    RemediationBlocked,
    /// Its Machines keep being replaced before they are ready.
    ReplacementLoop,
    /// Its controller reports a failure.
    ProviderError,
    /// Its controller has finished, and a third party's finalizer remains.
    ForeignFinalizer,
    /// Cluster API cannot reach the workload cluster's API server.
    WorkloadUnreachable,
    /// A control plane Machine's etcd member or static Pod is not healthy.
    ControlPlaneUnhealthy,
    /// Its server is provisioned, and Cluster API finds no Node for it.
    NodeNotJoined,
    /// Its Node has joined, and is not ready.
    NodeNotReady,
    /// It has taken too long, and nothing says why.
    NoProgress,
}

impl Cause {
    /// Whether a change that is going well can have such a blocker for a while.
    pub fn is_routine(self) -> bool {
        matches!(self, Self::LifecycleHook | Self::Held | Self::Drain | Self::VolumeDetach)
    }

    /// Its section of the troubleshooting page.
    pub fn docs(self) -> String {
        format!("docs/troubleshooting.md#{}", spelled(self).to_lowercase())
    }
}
