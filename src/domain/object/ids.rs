//! The identifiers of kinds and of objects.

use std::{fmt, sync::LazyLock};

use async_graphql::SimpleObject;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::text::Text;

pub const CORE_GROUP: &str = "cluster.x-k8s.io";

/// For the records that we make ourselves. With no dot in it, no CRD can have this group.
const OWN_GROUP: &str = "capi-status";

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

    /// By its name, which Cluster API's conventions fix.
    pub fn is_control_plane(&self) -> bool {
        self.kind.ends_with("ControlPlane")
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
    LOG_ENTRY = OWN_GROUP, "LogEntry";
    MUTATING_WEBHOOKS = "admissionregistration.k8s.io", "MutatingWebhookConfiguration";
    NAMESPACE = "", "Namespace";
    SECRET = "", "Secret";
    VALIDATING_WEBHOOKS = "admissionregistration.k8s.io", "ValidatingWebhookConfiguration";
}
