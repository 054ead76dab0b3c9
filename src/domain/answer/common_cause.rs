//! Groups a fleet's blockers by what they share, so that forty stuck clusters read as one dead controller.

use std::collections::BTreeMap;

use async_graphql::SimpleObject;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{blocker::Blocker, cause::Cause, deletion::Deletion};
use crate::domain::object::ObjectRef;

/// A controller, reference, finalizer, hook or error, with the deletions that it holds up.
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
    /// The oldest blocker, with its evidence and remedies.
    pub example: Blocker,
    /// When this data stopped updating. Null if it is current.
    pub stale_since: Option<Timestamp>,
}

/// Those that hold up the most deletions come first.
pub fn common_causes<'a>(deletions: impl IntoIterator<Item = &'a Deletion>) -> Vec<CommonCause> {
    let mut groups: BTreeMap<(Cause, &str), Vec<(&Deletion, &Blocker)>> = BTreeMap::new();
    for deletion in deletions {
        for blocker in &deletion.blockers {
            if let Some(culprit) = &blocker.culprit {
                groups.entry((blocker.cause, culprit)).or_default().push((deletion, blocker));
            }
        }
    }
    let summarise = |((cause, culprit), mut members): ((Cause, &str), Vec<(&Deletion, &Blocker)>)| {
        let oldest = members.iter().map(|(_, blocker)| *blocker).min_by_key(|blocker| blocker.since)?;
        let (stuck, blocker_count) = (members.iter().any(|(_, blocker)| blocker.stuck), members.len());
        members.dedup_by_key(|(deletion, _)| &deletion.target);
        let stale_since = members.iter().filter_map(|(deletion, _)| deletion.stale_since).min();
        let deletions = members.into_iter().map(|(deletion, _)| deletion.target.clone()).collect();
        Some(CommonCause {
            cause,
            culprit: culprit.into(),
            stuck,
            since: oldest.since,
            blocker_count,
            deletions,
            example: oldest.clone(),
            stale_since,
        })
    };
    let mut causes: Vec<_> = groups.into_iter().filter_map(summarise).collect();
    causes.sort_by_key(|cause| std::cmp::Reverse((cause.deletions.len(), cause.stuck)));
    causes
}
