//! What a cluster is made of: its providers, its worker groups and their replicas.

use async_graphql::SimpleObject;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::object::Text;

/// The providers that a Cluster uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClusterProviders {
    /// Null while the Cluster has no infrastructureRef.
    pub infrastructure: Option<ProvidedKind>,
    /// Null while the Cluster has no controlPlaneRef.
    pub control_plane: Option<ProvidedKind>,
    /// Those that its Machines and pools refer to.
    pub bootstrap: Vec<ProvidedKind>,
}

/// A kind that a cluster uses, with the provider that it comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct ProvidedKind {
    /// Such as AWSCluster.
    #[schema(value_type = String)]
    pub kind: Text,
    /// The provider's name, such as infrastructure-aws. Null unless we can read the kind's CRD, and it has a provider label.
    #[schema(value_type = Option<String>)]
    pub name: Option<Text>,
}

/// Replica counts, as their controller last reported them. A count that it does not report is null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Replicas {
    /// How many the spec asks for: DESIRED in kubectl.
    pub wanted: Option<u32>,
    /// How many exist.
    pub current: Option<u32>,
    /// How many are ready. For a pool without Machines, how many of its Nodes are.
    pub ready: Option<u32>,
    /// How many have been ready for long enough. Null for a pool without Machines.
    pub available: Option<u32>,
    /// How many have the newest spec. Null for a pool without Machines.
    pub up_to_date: Option<u32>,
}

/// A MachineDeployment, a MachinePool, or a MachineSet that has no MachineDeployment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkerGroup {
    /// Such as MachineDeployment.
    #[schema(value_type = String)]
    pub kind: Text,
    /// Its name.
    #[schema(value_type = String)]
    pub name: Text,
    /// Its name in the Cluster's spec.topology. Null if it does not come from there.
    #[schema(value_type = Option<String>)]
    pub topology_name: Option<Text>,
    /// Its status.phase. Null if it has none.
    #[schema(value_type = Option<String>)]
    pub phase: Option<Text>,
    /// The Kubernetes version that its own spec asks for. Null if it names none.
    #[schema(value_type = Option<String>)]
    pub wanted_version: Option<Text>,
    /// The oldest version among its Machines that have a Node, or the oldest that a pool reports. Null if there is none.
    #[schema(value_type = Option<String>)]
    pub actual_version: Option<Text>,
    /// Its replica counts.
    pub replicas: Replicas,
}

impl Replicas {
    pub const NONE: Self =
        Self { wanted: Some(0), current: Some(0), ready: Some(0), available: Some(0), up_to_date: Some(0) };

    /// A sum is unknown if either part is.
    pub fn plus(self, other: Self) -> Self {
        let sum = |count: fn(Self) -> Option<u32>| count(self)?.checked_add(count(other)?);
        Self {
            wanted: sum(|it| it.wanted),
            current: sum(|it| it.current),
            ready: sum(|it| it.ready),
            available: sum(|it| it.available),
            up_to_date: sum(|it| it.up_to_date),
        }
    }
}
