//! When each blocker became stuck, for the grace that a wait gives it.
//!
//! A blocker's own `stuck_at` can be long before it appeared: a pause, or a controller's restart, dates from the start
//! of the deletion that it interrupts. So we note when we first saw it stuck.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use crate::domain::{answer::Blocker, object::ObjectRef, store::ClusterTree};

/// By the blocker's object, so that a change of cause does not start the grace again.
#[derive(Default)]
pub struct StuckTimes(BTreeMap<ObjectRef, Timestamp>);

impl StuckTimes {
    /// Keeps the stuck ones of these blockers, each with the time that `since` gives.
    pub fn of<'a>(
        blockers: impl Iterator<Item = &'a Blocker>,
        since: impl Fn(&Blocker) -> Timestamp,
    ) -> Self {
        let stuck = blockers.filter(|blocker| blocker.stuck);
        Self(stuck.filter_map(|blocker| Some((blocker.path.last()?.clone(), since(blocker)))).collect())
    }

    pub fn get(&self, blocker: &Blocker) -> Option<Timestamp> {
        self.0.get(blocker.path.last()?).copied()
    }
}

/// When every member will have been unchanged for too long. From then on the tree is stuck whatever the cause, and
/// that is all that the objects can tell about a blocker which was there before we started.
pub fn idle_too_long_at(tree: &ClusterTree, stuck_after: SignedDuration) -> Timestamp {
    let overdue = tree.entries.iter().filter_map(|entry| {
        let patience = stuck_after.max(entry.object.rules.stuck_after.unwrap_or_default());
        Some(entry.object.newest_time()?.checked_add(patience).unwrap_or(Timestamp::MAX))
    });
    overdue.max().unwrap_or(Timestamp::MAX)
}
