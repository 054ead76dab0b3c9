//! The answer to "why is this deletion not done?".

use async_graphql::{Enum, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{drain::Drain, ids::ObjectRef, remedy::Remedy, volumes::Volumes};

/// One deletion under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deletion {
    /// What is being deleted: a Cluster, or a member with nothing deleting above it.
    pub target: ObjectRef,
    /// The name of the target's Cluster, which may be gone. Null if nothing leads to one.
    pub cluster: Option<String>,
    /// The target's deletionTimestamp.
    pub since: Timestamp,
    /// Whether it needs a person.
    pub state: DeletionState,
    /// When the first blocker became stuck. Null unless the state is STUCK.
    pub stuck_since: Option<Timestamp>,
    /// Null while our view is current; else when we lost sight of something this answer rests on.
    pub stale_since: Option<Timestamp>,
    /// One message for the whole tree, with the underlying reasons.
    pub message: String,
    /// The step that the target has reached.
    pub phase: Phase,
    /// All the steps of such a target, in order. Some may be skipped.
    pub phases: Vec<Phase>,
    /// How many objects still have to go, by kind, the target included.
    pub remaining: Vec<KindCount>,
    /// Root causes, worst first. Empty while the controllers are simply at work.
    pub blockers: Vec<Blocker>,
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

/// An object that holds a deletion up, and does not merely wait for another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
#[graphql(complex)]
pub struct Blocker {
    /// Such as AWSMachine.
    pub kind: String,
    /// Its name, or * for all objects of a kind that we cannot read.
    pub name: String,
    /// Null for a cluster-scoped object.
    pub namespace: Option<String>,
    /// Such as infrastructure.cluster.x-k8s.io.
    pub api_group: String,
    /// A CamelCase word: the controller's own reason where it gives a telling one (DeletingFailed), else ours (Paused).
    pub reason: String,
    /// The class of problem.
    pub cause: Cause,
    /// What holds this object, in one line.
    pub message: String,
    /// Since when it has been in this step, by the objects' own times.
    pub since: Timestamp,
    /// It needs a person.
    pub stuck: bool,
    /// When it became stuck, or will if nothing changes. Null if we cannot see it.
    pub stuck_at: Option<Timestamp>,
    /// Whether the objects state this, or we conclude it.
    pub basis: Basis,
    /// From the deletion's target down to this object, both included.
    pub path: Vec<ObjectRef>,
    /// What this rests on, then what else the object reports.
    pub evidence: Vec<Evidence>,
    /// Safest first.
    pub remedies: Vec<Remedy>,
    /// How to avoid it next time. Null if there is nothing to say.
    pub prevention: Option<String>,
    /// The controller, reference, finalizer, hook or error that other blockers may share. Null if there is none.
    pub culprit: Option<String>,
    /// The provider whose controller is unavailable. Null for other causes.
    pub provider: Option<String>,
    /// The Pods that hold a drain. Null for other causes.
    pub drain: Option<Drain>,
    /// The volumes that are still attached. Null for other causes.
    pub volumes: Option<Volumes>,
    /// The manual's section on this cause, relative to this service's root.
    pub docs: String,
}

/// An object that does not block yet, and will.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Risk {
    /// Such as AWSCluster.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// Null for a cluster-scoped object.
    pub namespace: Option<String>,
    /// Such as infrastructure.cluster.x-k8s.io.
    pub api_group: String,
    /// The class of problem.
    pub cause: Cause,
    /// What will hold this object, in one line.
    pub message: String,
    /// Whether the objects state this, or we conclude it.
    pub basis: Basis,
    /// Safest first.
    pub remedies: Vec<Remedy>,
}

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

/// How sure a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Basis {
    /// The object itself, or Cluster API's own rules, say that this holds it.
    Observed,
    /// We conclude it from how such controllers behave.
    Inferred,
}

/// One thing that we saw in the API.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    /// Where on the object it is.
    pub source: EvidenceSource,
    /// The object that shows it.
    pub object: ObjectRef,
    /// The condition's type, the Event's reason, the field's path, or the finalizer or annotation.
    pub name: String,
    /// What it says.
    pub detail: String,
    /// When it was written. Null if the API does not say.
    pub time: Option<Timestamp>,
}

/// Where a piece of evidence comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum EvidenceSource {
    /// A status condition.
    Condition,
    /// A Kubernetes Event.
    Event,
    /// A field of the metadata, spec or status.
    Field,
    /// An entry of metadata.finalizers.
    Finalizer,
    /// An annotation.
    Annotation,
    /// The result of looking for an object: it is gone, or we cannot see it.
    Lookup,
    /// Another cause that holds the same object, and comes second.
    Finding,
}
