//! A provider and its Deployments.

use async_graphql::{Enum, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::object::{ConditionStatus, ObjectRef};

/// One installation of a Cluster API provider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Provider {
    /// Its cluster.x-k8s.io/provider label, such as infrastructure-azure.
    pub name: String,
    /// Null if only its CRDs are left.
    pub namespace: Option<String>,
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
    /// Computed from all of its Deployments. Null if we cannot see them.
    pub healthy: Option<bool>,
    /// The Operator's Ready condition. Null without the Operator or the condition.
    pub reported_ready: Option<ConditionStatus>,
    /// The Operator's Ready says otherwise than its Deployments do. Believe healthy.
    pub disagrees: bool,
    /// Names each Deployment that fails, and why.
    pub message: String,
    /// What installed it.
    pub installer: Installer,
    /// The version that the Operator or Turtles is asked for. Null for other installers, or if none is set.
    pub wanted_version: Option<String>,
    /// The version that its installer records, else its image's tag. Null if neither says.
    pub installed_version: Option<String>,
    /// All of its Deployments.
    pub deployments: Vec<ProviderDeployment>,
    /// The targets of the deletions that wait because its controller is unavailable.
    pub blocked_deletions: Vec<ObjectRef>,
    /// The Clusters in which a deletion or a change waits because its controller is unavailable.
    pub blocked_clusters: Vec<ObjectRef>,
}

/// One Deployment of a provider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProviderDeployment {
    /// Its name.
    pub name: String,
    /// It is available, scaled above zero, current and not stalled in a rollout.
    pub healthy: bool,
    /// What is wrong. Null if it is healthy.
    pub message: Option<String>,
    /// Its spec.replicas.
    pub wanted_replicas: u32,
    /// Its status.availableReplicas.
    pub available_replicas: u32,
}

/// What installed a provider.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Installer {
    /// Rancher Turtles, through a CAPIProvider.
    Turtles,
    /// The Cluster API Operator.
    Operator,
    /// clusterctl.
    Clusterctl,
    /// Plain manifests, or an installer whose objects we cannot see.
    Manifests,
}
