//! The few fields that we read of a workload cluster's objects, and of the management cluster's that explain them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, de::IgnoredAny};
use serde_json::Value;

use crate::domain::object::{Pairs, Selector, Text};

/// What was read for the targets in one cluster.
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
    /// This and the rest are from the management cluster.
    #[serde(rename = "MachineDrainRule")]
    pub rules: Vec<Rule>,
    #[serde(rename = "Machine")]
    pub machines: Vec<NodeOwner>,
    #[serde(rename = "MachinePool")]
    pub pools: Vec<NodeOwner>,
}

pub type MetadataOnly = Item<IgnoredAny>;
pub type Node = Item<ServerSpec, NodeStatus>;
pub type Pod = Item<PodSpec, PodStatus>;
pub type Budget = Item<BudgetSpec, BudgetStatus>;
pub type Volume = Item<VolumeSpec>;
pub type Attachment = Item<AttachmentSpec, AttachmentStatus>;
pub type Rule = Item<RuleSpec>;
/// A Machine or a MachinePool.
pub type NodeOwner = Item<ServerSpec, OwnerStatus>;

#[derive(Deserialize)]
pub struct Item<Spec, Status = IgnoredAny> {
    /// Empty in a list of a built-in kind.
    #[serde(default)]
    pub kind: String,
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
        creation_timestamp: Option<Timestamp>,
        deletion_timestamp: Option<Timestamp>,
        #[serde(deserialize_with = "pairs")]
        labels: Pairs,
        annotations: Annotations,
        finalizers: Vec<String>,
        owner_references: Vec<Reference>
    }
    Annotations {
        #[serde(rename = "kubernetes.io/config.mirror")]
        mirror: Option<IgnoredAny>,
        #[serde(rename = "cluster.x-k8s.io/cluster-name")]
        cluster: Option<IgnoredAny>
    }
    Reference { kind: String, namespace: String, name: String, controller: bool }
    StatusCondition { r#type: String, status: String }

    ServerSpec {
        #[serde(rename = "providerID")]
        provider_id: String,
        #[serde(rename = "providerIDList")]
        provider_id_list: Vec<String>
    }
    Address { r#type: String, address: String }
    OwnerStatus { addresses: Vec<Address> }
    NodeStatus { conditions: Vec<StatusCondition>, volumes_attached: Vec<Reference>, addresses: Vec<Address> }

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

impl Annotations {
    /// Cluster API annotates a Node once it has matched it with a Machine or a pool.
    pub(super) fn is_claimed(&self) -> bool {
        self.cluster.is_some()
    }
}

impl Address {
    pub(super) fn is_ip(&self) -> bool {
        self.r#type == "InternalIP"
    }

    /// Servers behind one NAT gateway or load balancer share their external addresses.
    pub(super) fn is_unique(&self) -> bool {
        !self.r#type.starts_with("External")
    }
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

    pub(super) fn node_owners(&self) -> impl Iterator<Item = &NodeOwner> {
        self.machines.iter().chain(&self.pools)
    }

    pub(super) fn pods_on<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a Pod> {
        self.pods.iter().filter(|pod| pod.spec.node_name == node.metadata.name)
    }
}
