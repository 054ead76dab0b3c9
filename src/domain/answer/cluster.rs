//! A Cluster, as callers see it.

use std::sync::Arc;

use async_graphql::{ID, SimpleObject};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    blocker::Blocker,
    cluster_status::ClusterStatus,
    condition::Condition,
    deletion::Deletion,
    health::Health,
    inventory::{ClusterProviders, Replicas, WorkerGroup},
    label::Label,
    reconciliation::Reconciliation,
    risk::Risk,
};
use crate::domain::{
    object::{Selector, Text},
    store::ClusterTree,
};

/// A Cluster API Cluster.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
#[graphql(complex)]
pub struct Cluster {
    /// Its name.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
    /// Tells this Cluster from an earlier or later one of the same name.
    #[schema(value_type = String)]
    pub uid: ID,
    /// When it was created. Null if a file does not say.
    pub created_at: Option<Timestamp>,
    /// Its labels, by key.
    pub labels: Vec<Label>,
    /// Its status.phase, such as Provisioned. Null until Cluster API has written one.
    #[schema(value_type = Option<String>)]
    pub phase: Option<Text>,
    /// The Kubernetes version that its topology asks for, or else its control plane's spec. Null if neither names one.
    #[schema(value_type = Option<String>)]
    pub wanted_version: Option<Text>,
    /// The oldest version that its control plane runs. Workers have their own, in workerGroups. Null if it is not reported.
    #[schema(value_type = Option<String>)]
    pub actual_version: Option<Text>,
    /// The providers that it uses.
    pub providers: ClusterProviders,
    /// The replicas of its control plane. A managed one, such as EKS, reports none.
    pub control_plane_replicas: Replicas,
    /// The sum over its worker groups, and the worker Machines outside any. A count is null if it is for one of them.
    pub worker_replicas: Replicas,
    /// Its MachineDeployments, pools and MachineSets without a MachineDeployment. Null if we cannot list one of those kinds.
    pub worker_groups: Option<Vec<WorkerGroup>>,
    /// It is paused by spec.paused or by annotation, whatever its Paused condition says.
    pub paused: bool,
    /// The one word for a row in a list.
    pub status: ClusterStatus,
    /// How the whole cluster is doing.
    pub health: Health,
    /// How many Machines it has.
    pub machine_count: usize,
    /// Its conditions in one list, whichever format they were written in.
    pub conditions: Vec<Condition>,
    /// Its conditions in the v1beta1 format, as written.
    pub legacy_conditions: Vec<Condition>,
    /// Null if it refers to no control plane, or that object is gone.
    pub control_plane: Option<ControlPlane>,
    /// Null without a ClusterClass.
    pub topology: Option<Topology>,
    /// Every replica is present, up to date, at the wanted version and ready. Null if we cannot tell.
    pub ready: Option<bool>,
    /// The change under way. Null once the Cluster is as its spec asks, and while it is being deleted.
    pub reconciling: Option<Arc<Reconciliation>>,
    /// Null unless the Cluster is being deleted.
    pub deleting: Option<Arc<Deletion>>,
    /// The deletions of its members while the Cluster itself stays, as in a scale-down.
    pub member_deletions: Vec<Arc<Deletion>>,
    /// What would block a deletion started now. If several objects of one kind have the same problem, only one is listed.
    pub deletion_risks: Vec<Risk>,
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
    /// Its members are built from this on request. A client that has read the JSON has none.
    #[serde(skip)]
    #[graphql(skip)]
    pub tree: Option<Arc<ClusterTree>>,
}

impl Cluster {
    pub fn member_count(&self) -> usize {
        self.tree.as_ref().map_or(0, |tree| tree.entries.len())
    }

    /// Those of its deletion, of its change, and of its members' deletions.
    pub fn blockers(&self) -> impl Iterator<Item = &Blocker> {
        let deletions = self.deleting.iter().chain(&self.member_deletions);
        let of_change = self.reconciling.iter().flat_map(|change| change.blockers.iter());
        of_change.chain(deletions.flat_map(|deletion| deletion.blockers.iter()))
    }

    pub fn matches(&self, selector: &Selector) -> bool {
        selector.matches_by(|key| self.labels.iter().find(|label| label.key == key).map(|label| &label.value))
    }

    /// Whether the two are equal apart from their members.
    pub fn has_same_fields(&self, other: &Self) -> bool {
        *self == Self { tree: self.tree.clone(), ..other.clone() }
    }
}

/// A Cluster's control plane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ControlPlane {
    /// Such as KubeadmControlPlane.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// It answered at least once. Null if we cannot tell.
    pub initialized: Option<bool>,
    /// It works now. Null if its provider does not report that, or the report is frozen.
    pub available: Option<bool>,
    /// Its conditions in one list. A KubeadmControlPlane's legacy Available appears as Initialized.
    pub conditions: Vec<Condition>,
    /// Its conditions in the v1beta1 format, as written.
    pub legacy_conditions: Vec<Condition>,
}

/// A Cluster's use of a ClusterClass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct Topology {
    /// The ClusterClass's name.
    pub class: String,
    /// False with the reason Deleting for the whole of a deletion, whatever the controller last wrote.
    pub reconciled: Option<Condition>,
}
