//! The fleet in numbers.

use async_graphql::SimpleObject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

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
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
    /// The kinds that we cannot read, and why. Unless this is empty, the counts may be too low.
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

/// Numbers of deletions by state.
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
