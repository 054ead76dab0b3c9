//! The fleet in numbers.

use async_graphql::SimpleObject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Result, View, Visible};
use crate::domain::{
    answer::{DeletionState, Verdict},
    object::{CLUSTER, Text},
};

/// Clusters by health and deletions by state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
#[graphql(name = "FleetSummary")]
pub struct Summary {
    /// The Clusters that exist.
    pub clusters: HealthCounts,
    /// The deletions under way, of Clusters and of members.
    pub deletions: StateCounts,
    /// How many Clusters are gone and have left objects behind.
    pub leftovers: usize,
    /// Null while our view is current; else when we lost sight of something these counts rest on.
    pub stale_since: Option<Timestamp>,
    /// The kinds that we cannot read, and why. Unless this is empty, the counts may be too low.
    pub gaps: Vec<String>,
}

/// Numbers of Clusters by the verdict on their health.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct HealthCounts {
    /// All of them.
    pub total: usize,
    /// As they should be.
    pub fine: usize,
    /// Being created, changed or deleted.
    pub busy: usize,
    /// With something wrong.
    pub problem: usize,
    /// Whose health we cannot tell.
    pub unknown: usize,
}

/// Numbers of deletions by state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct StateCounts {
    /// All of them.
    pub total: usize,
    /// With no blockers.
    pub progressing: usize,
    /// With blockers that may clear by themselves.
    pub waiting: usize,
    /// That need a person.
    pub stuck: usize,
    /// That we cannot see all of.
    pub unknown: usize,
}

impl View {
    pub fn summary(&self, namespace: Option<&Text>, visible: &Visible) -> Result<Summary> {
        self.require_listed(&CLUSTER, namespace, None, false)?;
        let count = || self.count(namespace, visible);
        Ok(if namespace.is_none() && *visible == Visible::All {
            self.summary.get_or_init(count).clone()
        } else {
            count()
        })
    }

    fn count(&self, namespace: Option<&Text>, visible: &Visible) -> Summary {
        let (mut clusters, mut deletions) = (HealthCounts::default(), StateCounts::default());
        for (_, cluster) in Self::within(&self.clusters, namespace, visible) {
            clusters.total += 1;
            *match cluster.health.verdict {
                Verdict::Fine => &mut clusters.fine,
                Verdict::Busy => &mut clusters.busy,
                Verdict::Problem => &mut clusters.problem,
                Verdict::Unknown => &mut clusters.unknown,
            } += 1;
        }
        for (_, deletion) in Self::within(&self.deletions, namespace, visible) {
            deletions.total += 1;
            *match deletion.state {
                DeletionState::Progressing => &mut deletions.progressing,
                DeletionState::Waiting => &mut deletions.waiting,
                DeletionState::Stuck => &mut deletions.stuck,
                DeletionState::Unknown => &mut deletions.unknown,
            } += 1;
        }
        Summary {
            clusters,
            deletions,
            leftovers: Self::within(&self.leftovers, namespace, visible).count(),
            stale_since: self.stale_since(namespace, visible),
            gaps: self.gaps(namespace, visible),
        }
    }
}
