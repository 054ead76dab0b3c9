//! The part that an object plays in its cluster.

use async_graphql::Enum;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::object::{Class, LinkRole, MACHINE, Object};

/// The part that an object plays in its cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Enum, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Role {
    /// The Cluster itself.
    Cluster,
    /// What the Cluster's infrastructureRef names.
    InfrastructureCluster,
    /// What the Cluster's controlPlaneRef names.
    ControlPlane,
    /// A MachineDeployment.
    MachineDeployment,
    /// A MachineSet.
    MachineSet,
    /// A MachinePool.
    MachinePool,
    /// What a MachinePool's infrastructureRef names.
    InfrastructurePool,
    /// A Machine.
    Machine,
    /// What a Machine's infrastructureRef names.
    InfrastructureMachine,
    /// What a Machine's or MachinePool's bootstrap configRef names.
    BootstrapConfig,
    /// Something that a provider's object has made or uses, such as a VM, a host or an IP claim.
    Part,
    /// A template, a health check or the like. The Cluster does not wait for it.
    Bystander,
}

pub fn core_role(class: Class) -> Option<Role> {
    Some(match class {
        Class::Cluster => Role::Cluster,
        Class::KubeadmControlPlane => Role::ControlPlane,
        Class::MachineDeployment => Role::MachineDeployment,
        Class::MachineSet => Role::MachineSet,
        Class::MachinePool => Role::MachinePool,
        Class::Machine => Role::Machine,
        _ => return None,
    })
}

pub fn linked_role(referrer: Class, link: LinkRole) -> Role {
    match (link, referrer) {
        (LinkRole::ControlPlane, _) => Role::ControlPlane,
        (LinkRole::Bootstrap, _) => Role::BootstrapConfig,
        (LinkRole::Infrastructure, Class::Cluster) => Role::InfrastructureCluster,
        (LinkRole::Infrastructure, Class::MachinePool) => Role::InfrastructurePool,
        (LinkRole::Infrastructure, _) => Role::InfrastructureMachine,
        _ => Role::Part,
    }
}

/// The role of an object that nothing refers to, as when its parent is gone.
pub fn unnamed_role(object: &Object, parent: Option<Role>) -> Role {
    let (group, kind) = (&*object.id.api_group, &*object.id.kind);
    let infrastructure = group.ends_with("infrastructure.cluster.x-k8s.io");
    let of_a_machine = object.owners.first().is_some_and(|owner| owner.id.is(&MACHINE));
    match parent {
        _ if kind.ends_with("Template") || object.class == Class::MachineHealthCheck => Role::Bystander,
        Some(Role::InfrastructureCluster | Role::ControlPlane | Role::InfrastructurePool) => Role::Part,
        Some(Role::InfrastructureMachine | Role::BootstrapConfig | Role::Part) => Role::Part,
        _ if (infrastructure || of_a_machine) && kind.ends_with("Machine") => Role::InfrastructureMachine,
        _ if infrastructure && kind.ends_with("MachinePool") => Role::InfrastructurePool,
        None if infrastructure && kind.ends_with("Cluster") => Role::InfrastructureCluster,
        None if kind.ends_with("ControlPlane") => Role::ControlPlane,
        _ if group == "bootstrap.cluster.x-k8s.io" => Role::BootstrapConfig,
        _ => Role::Bystander,
    }
}

impl Role {
    pub fn is_worker_group(self) -> bool {
        matches!(self, Self::MachineDeployment | Self::MachineSet | Self::MachinePool)
    }
}
