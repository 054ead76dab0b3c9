//! How kinds, objects and clusters are named.

use std::{fmt, sync::LazyLock};

use async_graphql::SimpleObject;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::text::Text;

pub const CORE_GROUP: &str = "cluster.x-k8s.io";

/// A kind, whatever its version. Kind names repeat across groups.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GroupKind {
    pub kind: Text,
    pub group: Text,
}

impl GroupKind {
    pub fn new(group: &str, kind: &str) -> Self {
        Self { group: group.into(), kind: kind.into() }
    }

    /// Served by Kubernetes itself, not through a CRD.
    pub fn is_built_in(&self) -> bool {
        is_built_in(&self.group)
    }

    /// In `cluster.x-k8s.io` or a group below it.
    pub fn is_cluster_api(&self) -> bool {
        self.group.strip_suffix(CORE_GROUP).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    }

    pub fn named(&self, namespace: Option<Text>, name: Text) -> ObjectRef {
        ObjectRef { api_group: self.group.clone(), kind: self.kind.clone(), namespace, name }
    }
}

impl fmt::Display for GroupKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.group.is_empty() {
            write!(f, "{}", self.kind)
        } else {
            write!(f, "{}.{}", self.kind, self.group)
        }
    }
}

fn is_built_in(group: &str) -> bool {
    !group.contains('.') || group.ends_with(".k8s.io")
}

/// The group in an `apiVersion`, which is empty for `v1`.
pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// The version in an `apiVersion`.
pub fn version_of(api_version: &str) -> &str {
    api_version.rsplit('/').next().unwrap_or_default()
}

/// Names one Kubernetes object.
#[derive(
    Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, SimpleObject, ToSchema,
)]
#[serde(rename_all = "camelCase")]
pub struct ObjectRef {
    /// Null for a cluster-scoped object.
    #[schema(value_type = Option<String>)]
    pub namespace: Option<Text>,
    /// Such as Machine.
    #[schema(value_type = String)]
    pub kind: Text,
    /// Its metadata.name, or * for all objects of a kind that we cannot read.
    #[schema(value_type = String)]
    pub name: Text,
    /// Such as cluster.x-k8s.io; empty for Kubernetes' core group.
    #[schema(value_type = String)]
    pub api_group: Text,
}

impl ObjectRef {
    pub fn group_kind(&self) -> GroupKind {
        GroupKind { group: self.api_group.clone(), kind: self.kind.clone() }
    }

    pub fn is(&self, kind: &GroupKind) -> bool {
        self.kind == kind.kind && self.api_group == kind.group
    }

    pub fn is_built_in(&self) -> bool {
        is_built_in(&self.api_group)
    }

    /// `Kind namespace/name`, for where the namespace does not go without saying.
    pub fn qualified(&self) -> String {
        match &self.namespace {
            Some(namespace) => format!("{} {namespace}/{}", self.kind, self.name),
            None => self.to_string(),
        }
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}

/// The unit of diagnosis: one cluster's objects, whether or not the Cluster still exists.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FamilyId {
    pub namespace: Text,
    /// `None` gathers the namespace's deleting objects that lead to no cluster.
    pub cluster: Option<Text>,
}

impl FamilyId {
    pub fn new(namespace: Text, cluster: Text) -> Self {
        Self { namespace, cluster: Some(cluster) }
    }

    /// The Secret that opens its workload cluster.
    pub fn kubeconfig(&self) -> ObjectRef {
        let name = format!("{}-kubeconfig", self.cluster.as_deref().unwrap_or_default());
        SECRET.named(Some(self.namespace.clone()), name.into())
    }

    pub fn cluster_ref(&self) -> Option<ObjectRef> {
        Some(CLUSTER.named(Some(self.namespace.clone()), self.cluster.clone()?))
    }
}

macro_rules! kinds {
    ($($name:ident = $group:expr, $kind:literal;)*) => {
        $(pub static $name: LazyLock<GroupKind> = LazyLock::new(|| GroupKind::new($group, $kind));)*
    };
}

kinds! {
    CLUSTER = CORE_GROUP, "Cluster";
    CLUSTER_CLASS = CORE_GROUP, "ClusterClass";
    MACHINE = CORE_GROUP, "Machine";
    MACHINE_DEPLOYMENT = CORE_GROUP, "MachineDeployment";
    MACHINE_POOL = CORE_GROUP, "MachinePool";
    MACHINE_SET = CORE_GROUP, "MachineSet";
    CRD = "apiextensions.k8s.io", "CustomResourceDefinition";
    DEPLOYMENT = "apps", "Deployment";
    ENDPOINT_SLICE = "discovery.k8s.io", "EndpointSlice";
    EVENT = "", "Event";
    MUTATING_WEBHOOKS = "admissionregistration.k8s.io", "MutatingWebhookConfiguration";
    NAMESPACE = "", "Namespace";
    SECRET = "", "Secret";
    VALIDATING_WEBHOOKS = "admissionregistration.k8s.io", "ValidatingWebhookConfiguration";
}

/// The kinds whose behaviour is written in code. All others are told apart by their place in the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Cluster,
    KubeadmControlPlane,
    MachineDeployment,
    MachineSet,
    MachinePool,
    Machine,
    IpAddressClaim,
    /// An object that stands for an installed provider: the Operator's, Turtles' or clusterctl's.
    Installation,
    Custom,
    Crd,
    Deployment,
    EndpointSlice,
    Event,
    Namespace,
    Secret,
    Webhooks,
    /// A built-in kind that no diagnosis reads.
    Unrelated,
}

impl Class {
    pub fn of(kind: &GroupKind) -> Self {
        match (&*kind.group, &*kind.kind) {
            (CORE_GROUP, "Cluster") => Self::Cluster,
            (CORE_GROUP, "MachineDeployment") => Self::MachineDeployment,
            (CORE_GROUP, "MachineSet") => Self::MachineSet,
            (CORE_GROUP, "MachinePool") => Self::MachinePool,
            (CORE_GROUP, "Machine") => Self::Machine,
            ("controlplane.cluster.x-k8s.io", "KubeadmControlPlane") => Self::KubeadmControlPlane,
            ("ipam.cluster.x-k8s.io", "IPAddressClaim") => Self::IpAddressClaim,
            ("operator.cluster.x-k8s.io" | "clusterctl.cluster.x-k8s.io", kind)
                if kind.ends_with("Provider") =>
            {
                Self::Installation
            }
            ("turtles-capi.cattle.io", "CAPIProvider") => Self::Installation,
            ("apiextensions.k8s.io", "CustomResourceDefinition") => Self::Crd,
            ("apps", "Deployment") => Self::Deployment,
            ("discovery.k8s.io", "EndpointSlice") => Self::EndpointSlice,
            ("" | "events.k8s.io", "Event") => Self::Event,
            ("", "Namespace") => Self::Namespace,
            ("", "Secret") => Self::Secret,
            ("admissionregistration.k8s.io", kind) if kind.ends_with("WebhookConfiguration") => {
                Self::Webhooks
            }
            _ if kind.is_built_in() => Self::Unrelated,
            _ => Self::Custom,
        }
    }

    /// One of Cluster API's own kinds that take part in a deletion.
    pub fn is_core(self) -> bool {
        self <= Self::Machine
    }

    /// A kind that a Cluster counts by label before it deletes its control plane.
    pub fn is_counted(self) -> bool {
        matches!(self, Self::MachineDeployment | Self::MachineSet | Self::MachinePool | Self::Machine)
    }

    pub fn can_be_member(self) -> bool {
        self <= Self::Custom && self != Self::Installation
    }
}
