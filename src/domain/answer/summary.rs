//! The fleet in numbers.

use async_graphql::SimpleObject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    cluster_status::ClusterStatus, deletion::DeletionState, other_deletion::OtherDeletion, verdict::Verdict,
};

/// Clusters by health and by status, and deletions and changes by state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
#[graphql(name = "FleetSummary")]
pub struct Summary {
    /// The Clusters that exist.
    pub clusters: HealthCounts,
    /// The same Clusters by status.
    pub statuses: StatusCounts,
    /// The creations, scalings, upgrades and repairs under way, one for each Cluster.
    pub reconciliations: StateCounts,
    /// The deletions under way, of Clusters and of members.
    pub deletions: StateCounts,
    /// The Namespaces and installers' objects that are being deleted: the 100 oldest, oldest first. Empty with a labelSelector.
    pub other_deletions: Vec<OtherDeletion>,
    /// How many Clusters are gone and have left objects behind.
    pub leftovers: usize,
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
    /// The kinds that we cannot read, and the Clusters that may have just left objects behind. Unless this is empty, the counts may be too low.
    pub gaps: Vec<String>,
}

/// Numbers of Clusters by the verdict on their health.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct HealthCounts {
    /// The total.
    pub total: usize,
    /// How many are healthy.
    pub fine: usize,
    /// How many are being created, changed or deleted.
    pub busy: usize,
    /// How many have something wrong.
    pub problem: usize,
    /// How many we cannot judge, for lack of data.
    pub unknown: usize,
}

/// Numbers of Clusters by status.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct StatusCounts {
    /// How many have a blocker that needs a person.
    pub stuck: usize,
    /// How many have something wrong, and no stuck blocker.
    pub problem: usize,
    /// How many we cannot judge.
    pub unknown: usize,
    /// How many have blockers that may clear by themselves, or are held on purpose.
    pub waiting: usize,
    /// How many are being deleted with nothing in the way.
    pub deleting: usize,
    /// How many are being created or changed with nothing in the way.
    pub busy: usize,
    /// How many are as they should be.
    pub fine: usize,
}

/// Numbers of deletions, or of changes, by state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct StateCounts {
    /// The total.
    pub total: usize,
    /// How many have no blockers.
    pub progressing: usize,
    /// How many have blockers that may clear by themselves.
    pub waiting: usize,
    /// How many need a person.
    pub stuck: usize,
    /// How many depend on objects that we cannot read.
    pub unknown: usize,
}

impl HealthCounts {
    pub fn add(&mut self, verdict: Verdict) {
        self.total += 1;
        *match verdict {
            Verdict::Fine => &mut self.fine,
            Verdict::Busy => &mut self.busy,
            Verdict::Problem => &mut self.problem,
            Verdict::Unknown => &mut self.unknown,
        } += 1;
    }
}

impl StatusCounts {
    pub fn add(&mut self, status: ClusterStatus) {
        *match status {
            ClusterStatus::Stuck => &mut self.stuck,
            ClusterStatus::Problem => &mut self.problem,
            ClusterStatus::Unknown => &mut self.unknown,
            ClusterStatus::Waiting => &mut self.waiting,
            ClusterStatus::Deleting => &mut self.deleting,
            ClusterStatus::Busy => &mut self.busy,
            ClusterStatus::Fine => &mut self.fine,
        } += 1;
    }
}

impl StateCounts {
    pub fn add(&mut self, state: DeletionState) {
        self.total += 1;
        *match state {
            DeletionState::Progressing => &mut self.progressing,
            DeletionState::Waiting => &mut self.waiting,
            DeletionState::Stuck => &mut self.stuck,
            DeletionState::Unknown => &mut self.unknown,
        } += 1;
    }
}
