//! Groups a fleet's blockers by what they share, so that forty stuck clusters read as one dead controller.

use std::collections::{BTreeMap, BTreeSet};

use async_graphql::SimpleObject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{blocker::Blocker, cause::Cause};
use crate::domain::object::ObjectRef;

/// A controller, reference, finalizer, hook, error, pause or budget, with the deletions and changes that it holds up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommonCause {
    /// The class of problem.
    pub cause: Cause,
    /// What the blockers share. In an error, * stands for the IDs that differ.
    pub culprit: String,
    /// At least one of the blockers needs a person.
    pub stuck: bool,
    /// Since when the oldest blocker has waited.
    pub since: Timestamp,
    /// How many objects it blocks.
    pub blocker_count: usize,
    /// The targets of the deletions that it holds up.
    pub deletions: Vec<ObjectRef>,
    /// The Clusters in which it holds up a deletion or a change.
    pub clusters: Vec<ObjectRef>,
    /// The oldest blocker, with its evidence and remedies. Their commands are for that one object.
    pub example: Blocker,
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
}

/// One blocker, with what it holds up.
#[derive(Clone, Copy)]
pub struct Blocked<'a> {
    pub blocker: &'a Blocker,
    /// The deletion's target. `None` if it holds up only a change.
    pub deletion: Option<&'a ObjectRef>,
    /// `None` if the Cluster is gone.
    pub cluster: Option<&'a ObjectRef>,
    pub stale_since: Option<Timestamp>,
}

impl Blocked<'_> {
    /// The deletions' targets and the Clusters that these hold up, each once and in order.
    pub fn targets(all: &[Self]) -> (Vec<ObjectRef>, Vec<ObjectRef>) {
        let distinct = |ids: BTreeSet<&ObjectRef>| ids.into_iter().cloned().collect();
        (
            distinct(all.iter().filter_map(|it| it.deletion).collect()),
            distinct(all.iter().filter_map(|it| it.cluster).collect()),
        )
    }
}

impl CommonCause {
    /// How many clusters or deletions it holds up, whichever are more.
    pub fn reach(&self) -> usize {
        self.clusters.len().max(self.deletions.len())
    }
}

/// Those that hold up the most come first.
pub fn common_causes<'a>(all: impl IntoIterator<Item = Blocked<'a>>) -> Vec<CommonCause> {
    let mut groups: BTreeMap<_, Vec<Blocked>> = BTreeMap::new();
    for blocked in all {
        groups.entry((blocked.blocker.cause, shared_part(blocked.blocker))).or_default().push(blocked);
    }
    let summarise = |((cause, culprit), members): (_, Vec<Blocked>)| {
        let oldest = members.iter().map(|it| it.blocker).min_by_key(|blocker| blocker.since)?;
        let (deletions, clusters) = Blocked::targets(&members);
        Some(CommonCause {
            cause,
            culprit,
            stuck: members.iter().any(|it| it.blocker.stuck),
            since: oldest.since,
            blocker_count: members.len(),
            deletions,
            clusters,
            example: oldest.clone(),
            stale_since: members.iter().filter_map(|it| it.stale_since).min(),
        })
    };
    let mut causes: Vec<_> = groups.into_iter().filter_map(summarise).collect();
    causes.sort_by_key(|cause| std::cmp::Reverse((cause.reach(), cause.stuck)));
    causes
}

/// Blockers that name no culprit are grouped by how they are held.
fn shared_part(blocker: &Blocker) -> String {
    if let Some(culprit) = &blocker.culprit {
        return culprit.clone();
    }
    match (blocker.cause, blocker.drain.as_ref().and_then(|drain| drain.disruption_budgets.first())) {
        (_, Some(budget)) => format!("PodDisruptionBudget {}/{}", budget.namespace, budget.name),
        (Cause::Paused, _) => blocker.message.clone(),
        (Cause::Drain, _) => "Pods that have not left their Node".into(),
        (Cause::VolumeDetach, _) => "volumes that are still attached".into(),
        _ => blocker.reason.clone(),
    }
}
