//! What only the workload cluster shows of a Machine or a pool.

use async_graphql::{Enum, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::blocker::Basis;

/// What the workload cluster shows of a drain, a volume wait, or a Node that has not joined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Workload {
    /// Whether we could look. The lists are empty unless it is INSPECTED.
    pub state: WorkloadState,
    /// What we found, or why we could not look, in one line.
    pub message: String,
    /// When we last tried. Null while PENDING.
    pub inspected_at: Option<Timestamp>,
    /// Every Pod on the Node, sorted by reason. Empty except in a drain.
    pub pods: Vec<WorkloadPod>,
    /// The budgets that cover the Pods to be evicted.
    pub disruption_budgets: Vec<BudgetState>,
    /// Every volume that is waited for. Null except in a volume wait.
    pub volumes: Option<AttachedVolumes>,
    /// For NODE_NOT_JOINED, up to 100 Nodes that are or may be its own, sorted by reason. Empty if none has registered. Null for other causes.
    pub nodes: Option<Vec<WorkloadNode>>,
}

/// A Node of a Machine or a pool that waits for Nodes to join.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkloadNode {
    /// Its name.
    pub name: String,
    /// Whether Cluster API can match it, and if not, why.
    pub reason: WorkloadNodeReason,
    /// OBSERVED if it has the server's name, address or instance ID. INFERRED if it is nobody else's, and nothing rules it out.
    pub basis: Basis,
    /// Its spec.providerID. Null if it has none.
    pub provider_id: Option<String>,
    /// When it registered. Null if it does not say.
    pub created_at: Option<Timestamp>,
}

/// Whether Cluster API can match a Node with its server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum WorkloadNodeReason {
    /// It has had no providerID for 2 minutes or more: the cloud controller manager is missing or failing.
    NoProviderId,
    /// Its providerID is not the server's: the cloud controller manager or the kubelet's flag is wrong.
    OtherProviderId,
    /// It has no providerID, and is too new for that to be a fault.
    Initializing,
    /// It has the right providerID.
    Registered,
}

/// How a look into a workload cluster went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum WorkloadState {
    /// The first look has not finished.
    #[default]
    Pending,
    /// The lists are complete.
    Inspected,
    /// The kubeconfig Secret is gone, or we may not read it.
    SecretUnreadable,
    /// The kubeconfig is malformed, or needs more than an https server, an inline CA and inline credentials.
    KubeconfigUnusable,
    /// The workload cluster's API server does not answer, or is not the one that the kubeconfig trusts.
    Unreachable,
    /// A read was refused or failed, or its answer was too large or malformed.
    ReadFailed,
}

/// A Pod on a Node that is being drained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkloadPod {
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// Why it is still there.
    pub reason: WorkloadPodReason,
    /// What skips it, waits for it or sets its turn, such as "MachineDrainRule storage-last". Null for the default.
    pub rule: Option<String>,
    /// Its deletionTimestamp, which is when its grace period ends. Null unless it is terminating.
    pub deletion_timestamp: Option<Timestamp>,
    /// What has to be removed before it can go.
    pub finalizers: Vec<String>,
    /// The names of up to 10 budgets that cover it, which are in its namespace.
    pub disruption_budgets: Vec<String>,
}

/// Why a Pod is still on its Node, by Cluster API's and Kubernetes' rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum WorkloadPodReason {
    /// Its PodDisruptionBudget allows no eviction now.
    DisruptionBudget,
    /// Several budgets cover it, and Kubernetes never evicts such a Pod.
    SeveralBudgets,
    /// It is deleted and has not gone.
    Terminating,
    /// It is left to run to completion.
    WaitingForCompletion,
    /// It is due for eviction and no budget refuses. If it stays, an admission webhook may be refusing.
    Evictable,
    /// Its turn comes after Pods of a lower order.
    Queued,
    /// It stays, and does not hold the drain.
    Skipped,
}

/// A PodDisruptionBudget's state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BudgetState {
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// How many evictions it allows now.
    pub disruptions_allowed: i32,
    /// How many of its Pods are healthy.
    pub current_healthy: i32,
    /// How many must stay healthy.
    pub desired_healthy: i32,
    /// How many Pods it expects in all.
    pub expected_pods: i32,
    /// False while its status lags behind its spec; it then refuses evictions.
    pub processed: bool,
}

/// The volumes that Cluster API waits for, in full.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AttachedVolumes {
    /// PersistentVolumeClaims, each as namespace/name.
    pub claims: Vec<String>,
    /// PersistentVolumes without a claim.
    pub unclaimed_volumes: Vec<String>,
    /// Names in the Node's status.volumesAttached that match no PersistentVolume.
    pub unmatched_node_volumes: Vec<String>,
    /// PersistentVolume names in VolumeAttachments that match no PersistentVolume.
    pub unmatched_attachments: Vec<String>,
    /// The failures that the Node's VolumeAttachments report.
    pub detach_errors: Vec<DetachError>,
}

/// A CSI driver's failure to detach a volume.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DetachError {
    /// The VolumeAttachment's name.
    pub attachment: String,
    /// Its PersistentVolume. Null for an inline volume.
    pub volume: Option<String>,
    /// That volume's claim, as namespace/name. Null if it has none.
    pub claim: Option<String>,
    /// The driver's words.
    pub message: String,
    /// When it last failed. Null if the attachment does not say.
    pub time: Option<Timestamp>,
}
