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

pub const INITIALIZED: Fact = &["status.initialization.controlPlaneInitialized", "status.initialized"];
pub const EXTERNALLY_MANAGED: Fact = &["status.externalManagedControlPlane"];

pub const NODE: Fact = &["status.nodeRef.name"];
pub const DRAIN_START: Fact = &["status.deletion.nodeDrainStartTime"];
pub const VOLUME_WAIT_START: Fact = &["status.deletion.waitForNodeVolumeDetachStartTime"];
pub const PRE_DRAIN_START: Fact = &["status.deletion.waitForPreDrainHookStartTime"];
pub const PRE_TERMINATE_START: Fact = &["status.deletion.waitForPreTerminateHookStartTime"];
pub const DRAIN_TIMEOUT: Fact = &["spec.deletion.nodeDrainTimeoutSeconds", "spec.nodeDrainTimeout"];
pub const VOLUME_WAIT_TIMEOUT: Fact =
    &["spec.deletion.nodeVolumeDetachTimeoutSeconds", "spec.nodeVolumeDetachTimeout"];

pub const WANTED_REPLICAS: Fact = &["spec.replicas"];
pub const AVAILABLE_REPLICAS: Fact = &["status.availableReplicas"];

pub const PROVIDER_NAME: Fact = &["spec.name"];
pub const PROVIDER_TYPE: Fact = &["spec.type"];
pub const WANTED_VERSION: Fact = &["spec.version"];
pub const INSTALLED_VERSION: Fact = &["status.installedVersion", "version"];

pub const EVENT_TYPE: Fact = &["type"];
pub const EVENT_REASON: Fact = &["reason"];
pub const EVENT_MESSAGE: Fact = &["message", "note"];
pub const EVENT_TIME: Fact =
    &["series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp", "eventTime"];
pub const EVENT_SUBJECT_UID: Fact = &["involvedObject.uid", "regarding.uid"];

pub fn kept_for(class: Class) -> &'static [Fact] {
    match class {
        Class::Cluster => &[PHASE, FAILURE_MESSAGE, SPEC_PAUSED, TOPOLOGY_CLASS, TOPOLOGY_NAMESPACE],
        Class::Machine => &[
            PHASE,
            FAILURE_MESSAGE,
            CLUSTER_NAME,
            NODE,
            DRAIN_START,
            VOLUME_WAIT_START,
            PRE_DRAIN_START,
            PRE_TERMINATE_START,
            DRAIN_TIMEOUT,
            VOLUME_WAIT_TIMEOUT,
        ],
        Class::MachineDeployment | Class::MachineSet | Class::MachinePool | Class::IpAddressClaim => {
            &[PHASE, FAILURE_MESSAGE, CLUSTER_NAME]
        }
        Class::KubeadmControlPlane | Class::Custom => &[FAILURE_MESSAGE, INITIALIZED, EXTERNALLY_MANAGED],
        Class::Installation => &[PROVIDER_NAME, PROVIDER_TYPE, WANTED_VERSION, INSTALLED_VERSION],
        Class::Deployment => &[WANTED_REPLICAS, AVAILABLE_REPLICAS],
        Class::Event => &[EVENT_TYPE, EVENT_REASON, EVENT_MESSAGE, EVENT_TIME, EVENT_SUBJECT_UID],
        _ => &[],
    }
}
