//! The classes of problem.

use async_graphql::Enum;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Why an object blocks, in order of precedence.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Enum, ToSchema,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Cause {
    /// It is waited for, and we cannot read it.
    NotVisible,
    /// It, or its whole Cluster, is paused.
    Paused,
    /// A parent counts it, and nothing will delete it.
    Orphaned,
    /// Its controller needs something that is gone.
    MissingReference,
    /// Its controller or a webhook is down, or the controller is set to ignore it.
    ControllerUnavailable,
    /// A deletion hook has not been released.
    LifecycleHook,
    /// Pods have not left the Node.
    Drain,
    /// Volumes have not detached from the Node.
    VolumeDetach,
    /// Its controller reports a failure.
    ProviderError,
    /// Its controller has finished, and a third party's finalizer remains.
    ForeignFinalizer,
    /// It has been waited for too long, and nothing says why.
    NoProgress,
}

impl Cause {
    /// Its section of the troubleshooting page.
    pub fn docs(self) -> String {
        let name = serde_json::to_value(self).unwrap_or_default();
        format!("docs/troubleshooting.md#{}", name.as_str().unwrap_or_default().to_lowercase())
    }
}
