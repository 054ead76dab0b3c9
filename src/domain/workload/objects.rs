//! The few fields that we read of a workload cluster's objects, and of MachineDrainRules.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, de::IgnoredAny};
use serde_json::Value;

use crate::domain::object::{Pairs, Selector, Text};

/// What was read for some Machines of one cluster.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WorkloadObjects {
    #[serde(rename = "Node")]
    pub nodes: Vec<Node>,
    #[serde(rename = "Pod")]
    pub pods: Vec<Pod>,
    #[serde(rename = "Namespace")]
    pub namespaces: Vec<MetadataOnly>,
    #[serde(rename = "DaemonSet")]
    pub daemon_sets: Vec<MetadataOnly>,
    #[serde(rename = "PodDisruptionBudget")]
    pub budgets: Vec<Budget>,
    #[serde(rename = "PersistentVolume")]
    pub volumes: Vec<Volume>,
    #[serde(rename = "VolumeAttachment")]
    pub attachments: Vec<Attachment>,
    /// From the Machines' namespace in the management cluster.
    #[serde(rename = "MachineDrainRule")]
    pub rules: Vec<Rule>,
}

pub type MetadataOnly = Item<IgnoredAny>;
pub type Node = Item<IgnoredAny, NodeStatus>;
pub type Pod = Item<PodSpec, PodStatus>;
pub type Budget = Item<BudgetSpec, BudgetStatus>;
pub type Volume = Item<VolumeSpec>;
pub type Attachment = Item<AttachmentSpec, AttachmentStatus>;
pub type Rule = Item<RuleSpec>;

#[derive(Deserialize)]
pub struct Item<Spec, Status = IgnoredAny> {
    pub metadata: Metadata,
    #[serde(default)]
    pub spec: Spec,
    #[serde(default)]
    pub status: Status,
}

/// Structs in which every field may be left out, as Kubernetes does with empty ones.
macro_rules! shapes {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$attribute])* pub(super) $field: $type),* }
    )*};
}

shapes! {
    Metadata {
        namespace: String,
        name: String,
        generation: i64,
        deletion_timestamp: Option<Timestamp>,
        #[serde(deserialize_with = "pairs")]
        labels: Pairs,
        annotations: Annotations,
        finalizers: Vec<String>,
        owner_references: Vec<Reference>
    }
    Annotations { #[serde(rename = "kubernetes.io/config.mirror")] mirror: Option<IgnoredAny> }
    Reference { kind: String, namespace: String, name: String, controller: bool }
    StatusCondition { r#type: String, status: String }

    NodeStatus { conditions: Vec<StatusCondition>, volumes_attached: Vec<Reference> }

    PodSpec { node_name: String, volumes: Vec<PodVolume> }
    PodVolume { persistent_volume_claim: Option<ClaimSource> }
    ClaimSource { claim_name: String }
    PodStatus { phase: String, conditions: Vec<StatusCondition> }

    BudgetSpec { selector: Option<Selector>, unhealthy_pod_eviction_policy: String }
    BudgetStatus {
        observed_generation: i64,
        disruptions_allowed: i32,
        current_healthy: i32,
        desired_healthy: i32,
        expected_pods: i32
    }

    VolumeSpec { csi: Option<CsiSource>, claim_ref: Option<Reference> }
    CsiSource { driver: String, volume_handle: String }

    AttachmentSpec { node_name: String, source: AttachmentSource }
    AttachmentSource { persistent_volume_name: Option<String> }
    AttachmentStatus { attached: bool, detach_error: Option<VolumeError> }
    VolumeError { message: String, time: Option<Timestamp> }

    RuleSpec { drain: RuleDrain, machines: Vec<MachineSelector>, pods: Vec<PodSelector> }
    RuleDrain { behavior: String, order: i32 }
    MachineSelector { selector: Selector, cluster_selector: Selector }
    PodSelector { selector: Selector, namespace_selector: Selector }
}

fn pairs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Pairs, D::Error> {
    Ok(BTreeMap::<Text, Text>::deserialize(deserializer)?.into_iter().collect())
}

fn ready_is(conditions: &[StatusCondition], status: &str) -> bool {
    conditions.iter().any(|condition| condition.r#type == "Ready" && condition.status == status)
}

impl Node {
    pub(super) fn is_unreachable(&self) -> bool {
        ready_is(&self.status.conditions, "Unknown")
    }
}

impl Pod {
    pub(super) fn is_ready(&self) -> bool {
        ready_is(&self.status.conditions, "True")
    }

    pub(super) fn is_finished(&self) -> bool {
        matches!(&*self.status.phase, "Succeeded" | "Failed")
    }
}

impl WorkloadObjects {
    /// Reads a `List` of objects of any kinds, as kubectl writes it.
    pub fn from_list(list: &Value) -> serde_json::Result<Self> {
        let mut by_kind: BTreeMap<&str, Vec<&Value>> = BTreeMap::new();
        for item in list["items"].as_array().into_iter().flatten() {
            by_kind.entry(item["kind"].as_str().unwrap_or_default()).or_default().push(item);
        }
        serde_json::from_value(serde_json::to_value(by_kind)?)
    }

    pub(super) fn pods_on<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a Pod> {
        self.pods.iter().filter(|pod| pod.spec.node_name == node.metadata.name)
    }
}
