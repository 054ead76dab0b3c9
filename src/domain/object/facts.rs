//! The single fields that we keep of an object's spec and status, by path. Nothing else is stored.

use super::class::Class;

/// One fact, with its path in each API version, newest first.
pub type Fact = &'static [&'static str];

pub const PHASE: Fact = &["status.phase"];
pub const FAILURE_MESSAGE: Fact = &["status.deprecated.v1beta1.failureMessage", "status.failureMessage"];
pub const CLUSTER_NAME: Fact = &["spec.clusterName"];

pub const SPEC_PAUSED: Fact = &["spec.paused"];
pub const TOPOLOGY_CLASS: Fact = &["spec.topology.classRef.name", "spec.topology.class"];
pub const TOPOLOGY_NAMESPACE: Fact = &["spec.topology.classRef.namespace", "spec.topology.classNamespace"];

pub const TOPOLOGY_VERSION: Fact = &["spec.topology.version"];
pub const TOPOLOGY_CONTROL_PLANE_REPLICAS: Fact = &["spec.topology.controlPlane.replicas"];

/// No Kubernetes field: the decoder works it out from `metadata.managedFields`.
pub const SPEC_WRITTEN: Fact = &["specWrittenAt"];
/// The value of [`SPEC_WRITTEN`] after a write through the `scale` subresource, which records no time.
pub const UNDATED: &str = "unknown";

/// What a Cluster, a Machine or a MachinePool says of the objects that it refers to.
pub const INFRASTRUCTURE_DONE: Fact =
    &["status.initialization.infrastructureProvisioned", "status.infrastructureReady"];
pub const BOOTSTRAP_DONE: Fact =
    &["status.initialization.bootstrapDataSecretCreated", "status.bootstrapReady"];
/// What a provider's object says of itself.
pub const PROVISIONED: Fact =
    &["status.initialization.provisioned", "status.initialization.dataSecretCreated", "status.ready"];
pub const READY: Fact = &["status.ready"];

pub const INITIALIZED: Fact = &["status.initialization.controlPlaneInitialized", "status.initialized"];
pub const EXTERNALLY_MANAGED: Fact = &["status.externalManagedControlPlane"];

pub const PROVIDER_ID: Fact = &["spec.providerID"];
pub const PHASE_CHANGED: Fact = &["status.lastUpdated"];
pub const KUBELET_VERSION: Fact = &["status.nodeInfo.kubeletVersion"];
pub const FAILURE_DOMAIN: Fact = &["status.failureDomain", "spec.failureDomain"];
pub const NODE: Fact = &["status.nodeRef.name"];
pub const DRAIN_START: Fact = &["status.deletion.nodeDrainStartTime"];
pub const VOLUME_WAIT_START: Fact = &["status.deletion.waitForNodeVolumeDetachStartTime"];
pub const PRE_DRAIN_START: Fact = &["status.deletion.waitForPreDrainHookStartTime"];
pub const PRE_TERMINATE_START: Fact = &["status.deletion.waitForPreTerminateHookStartTime"];
pub const DRAIN_TIMEOUT: Fact = &["spec.deletion.nodeDrainTimeoutSeconds", "spec.nodeDrainTimeout"];
pub const VOLUME_WAIT_TIMEOUT: Fact =
    &["spec.deletion.nodeVolumeDetachTimeoutSeconds", "spec.nodeVolumeDetachTimeout"];

pub const NODE_DELETION_TIMEOUT: Fact =
    &["spec.template.spec.deletion.nodeDeletionTimeoutSeconds", "spec.template.spec.nodeDeletionTimeout"];

pub const WANTED_REPLICAS: Fact = &["spec.replicas"];
pub const REPLICAS: Fact = &["status.replicas"];
pub const READY_REPLICAS: Fact = &["status.readyReplicas"];
pub const UP_TO_DATE_REPLICAS: Fact = &["status.upToDateReplicas", "status.updatedReplicas"];
/// A v1beta2 MachinePool's true count. Without Machines, its `readyReplicas` only copies `replicas`.
pub const POOL_READY_NODES: Fact = &["status.deprecated.v1beta1.readyReplicas"];
/// Of a list, only the length is kept.
pub const POOL_SERVERS: Fact = &["spec.providerIDList"];
pub const ROLLOUT_STRATEGY: Fact = &["spec.rollout.strategy.type", "spec.strategy.type"];
pub const AVAILABLE_REPLICAS: Fact = &["status.availableReplicas"];

/// The counts in their v1beta2 meaning where a v1beta1 object has both, since the older ones freeze in a deletion.
/// Keeping these keeps the three above too.
pub const NEWEST_READY_REPLICAS: Fact = &["status.v1beta2.readyReplicas", "status.readyReplicas"];
pub const NEWEST_AVAILABLE_REPLICAS: Fact = &["status.v1beta2.availableReplicas", "status.availableReplicas"];
pub const NEWEST_UP_TO_DATE_REPLICAS: Fact =
    &["status.v1beta2.upToDateReplicas", "status.upToDateReplicas", "status.updatedReplicas"];
/// What a Cluster says of its control plane, which under the v1beta1 contract does not have this count itself.
pub const CONTROL_PLANE_AVAILABLE_REPLICAS: Fact =
    &["status.controlPlane.availableReplicas", "status.v1beta2.controlPlane.availableReplicas"];

pub const CLAIMED_ADDRESS: Fact = &["status.addressRef.name"];

pub const PROVIDER_NAME: Fact = &["spec.name"];
pub const PROVIDER_TYPE: Fact = &["spec.type"];
pub const WANTED_VERSION: Fact = &["spec.version", "spec.template.spec.version"];
pub const RUNNING_VERSION: Fact = &["status.version"];
/// Of this list, only the first version is kept, which is the oldest.
pub const OLDEST_VERSION: Fact = &["status.versions"];
pub const INSTALLED_VERSION: Fact = &["status.installedVersion", "version"];

pub const EVENT_TYPE: Fact = &["type"];
pub const EVENT_REASON: Fact = &["reason"];
pub const EVENT_MESSAGE: Fact = &["message", "note"];
pub const EVENT_TIME: Fact =
    &["series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp", "eventTime"];
pub const EVENT_COUNT: Fact = &["series.count", "count", "deprecatedCount"];
pub const EVENT_SUBJECT_UID: Fact = &["involvedObject.uid", "regarding.uid"];

/// A log entry also has an Event's message, time and count.
pub const LOG_FIRST_TIME: Fact = &["firstTimestamp"];
pub const LOG_PREVIOUS_TIME: Fact = &["previousTimestamp"];
/// The Pod, or the file.
pub const LOG_ORIGIN: Fact = &["origin"];

pub fn kept_for(class: Class) -> &'static [Fact] {
    match class {
        Class::Cluster => &[
            PHASE,
            FAILURE_MESSAGE,
            SPEC_PAUSED,
            TOPOLOGY_CLASS,
            TOPOLOGY_NAMESPACE,
            TOPOLOGY_VERSION,
            TOPOLOGY_CONTROL_PLANE_REPLICAS,
            CONTROL_PLANE_AVAILABLE_REPLICAS,
            INFRASTRUCTURE_DONE,
            SPEC_WRITTEN,
        ],
        Class::Machine => &[
            PHASE,
            FAILURE_MESSAGE,
            CLUSTER_NAME,
            WANTED_VERSION,
            BOOTSTRAP_DONE,
            INFRASTRUCTURE_DONE,
            PROVIDER_ID,
            PHASE_CHANGED,
            KUBELET_VERSION,
            FAILURE_DOMAIN,
            NODE,
            DRAIN_START,
            VOLUME_WAIT_START,
            PRE_DRAIN_START,
            PRE_TERMINATE_START,
            DRAIN_TIMEOUT,
            VOLUME_WAIT_TIMEOUT,
        ],
        Class::MachineDeployment | Class::MachineSet => &[
            PHASE,
            FAILURE_MESSAGE,
            CLUSTER_NAME,
            SPEC_PAUSED,
            SPEC_WRITTEN,
            WANTED_VERSION,
            WANTED_REPLICAS,
            REPLICAS,
            NEWEST_READY_REPLICAS,
            NEWEST_AVAILABLE_REPLICAS,
            NEWEST_UP_TO_DATE_REPLICAS,
            ROLLOUT_STRATEGY,
        ],
        Class::MachinePool => &[
            PHASE,
            FAILURE_MESSAGE,
            CLUSTER_NAME,
            SPEC_WRITTEN,
            WANTED_VERSION,
            WANTED_REPLICAS,
            REPLICAS,
            NEWEST_READY_REPLICAS,
            NEWEST_AVAILABLE_REPLICAS,
            NEWEST_UP_TO_DATE_REPLICAS,
            OLDEST_VERSION,
            POOL_READY_NODES,
            POOL_SERVERS,
            NODE_DELETION_TIMEOUT,
            BOOTSTRAP_DONE,
            INFRASTRUCTURE_DONE,
        ],
        Class::IpAddressClaim => &[PHASE, FAILURE_MESSAGE, CLUSTER_NAME, CLAIMED_ADDRESS],
        Class::KubeadmControlPlane | Class::Custom => &[
            FAILURE_MESSAGE,
            INITIALIZED,
            EXTERNALLY_MANAGED,
            PROVISIONED,
            SPEC_WRITTEN,
            WANTED_VERSION,
            RUNNING_VERSION,
            OLDEST_VERSION,
            WANTED_REPLICAS,
            REPLICAS,
            NEWEST_READY_REPLICAS,
            NEWEST_AVAILABLE_REPLICAS,
            NEWEST_UP_TO_DATE_REPLICAS,
        ],
        Class::MachineHealthCheck => &[CLUSTER_NAME],
        Class::LogEntry => {
            &[EVENT_MESSAGE, EVENT_TIME, EVENT_COUNT, LOG_FIRST_TIME, LOG_PREVIOUS_TIME, LOG_ORIGIN]
        }
        Class::Installation => &[PROVIDER_NAME, PROVIDER_TYPE, WANTED_VERSION, INSTALLED_VERSION],
        Class::Deployment => &[WANTED_REPLICAS, AVAILABLE_REPLICAS],
        Class::Event => {
            &[EVENT_TYPE, EVENT_REASON, EVENT_MESSAGE, EVENT_TIME, EVENT_COUNT, EVENT_SUBJECT_UID]
        }
        _ => &[],
    }
}
