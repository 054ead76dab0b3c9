//! The kinds whose behaviour is written in code.

use super::ids::{CORE_GROUP, GroupKind, LOG_ENTRY};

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
    MachineHealthCheck,
    /// An object that stands for an installed provider: the Operator's, Turtles' or clusterctl's.
    Installation,
    Custom,
    Crd,
    Deployment,
    EndpointSlice,
    Event,
    /// An error from a controller's log. It is kept like an Event, as a record about another object.
    LogEntry,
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
            (CORE_GROUP, "MachineHealthCheck") => Self::MachineHealthCheck,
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
            _ if *kind == *LOG_ENTRY => Self::LogEntry,
            _ if kind.is_built_in() => Self::Unrelated,
            _ => Self::Custom,
        }
    }

    /// One of Cluster API's own kinds that make up a cluster.
    pub fn is_core(self) -> bool {
        self.is_counted() || matches!(self, Self::Cluster | Self::KubeadmControlPlane)
    }

    /// A kind that a Cluster counts by label before it deletes its control plane.
    pub fn is_counted(self) -> bool {
        matches!(self, Self::MachineDeployment | Self::MachineSet | Self::MachinePool | Self::Machine)
    }

    pub fn can_be_member(self) -> bool {
        self.is_core() || matches!(self, Self::IpAddressClaim | Self::MachineHealthCheck | Self::Custom)
    }
}
