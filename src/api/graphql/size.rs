//! How many objects an answer has, known before any of it is built.

use std::sync::Arc;

use async_graphql::OutputType;

use super::checker::Selected;
use crate::{
    domain::answer::{
        Cluster, ClusterUpdate, ClustersUpdate, CommonCause, ConditionChange, Deletion, DeletionsUpdate,
        Leftovers, ObjectStatus, Page, Provider, Reconciliation, WaitUpdate,
    },
    service::Explanation,
};

/// Counts the lists that grow with a cluster or the fleet, where the query selects them.
pub trait Size {
    fn objects(&self, selected: &Selected) -> usize;
}

impl Selected {
    /// The sum for those of the fields that are selected.
    fn sum<const N: usize>(&self, objects_by_field: [(&str, usize); N]) -> usize {
        let counts = |&(field, objects): &(&str, usize)| objects > 0 && self.field_names.contains(field);
        objects_by_field.into_iter().filter(counts).map(|(_, objects)| objects).sum()
    }
}

impl Size for Cluster {
    fn objects(&self, selected: &Selected) -> usize {
        1 + selected.sum([
            ("tree", self.member_count()),
            ("machines", self.machine_count),
            ("workerGroups", self.worker_groups.as_ref().map_or(0, Vec::len)),
            ("deleting", self.deleting.objects(selected)),
            ("reconciling", self.reconciling.objects(selected)),
            ("memberDeletions", self.member_deletions.objects(selected)),
            ("deletionRisks", self.deletion_risks.len()),
        ])
    }
}

impl Size for Deletion {
    fn objects(&self, selected: &Selected) -> usize {
        1 + selected.sum([
            ("blockers", self.blockers.len()),
            ("upcoming", self.upcoming.len()),
            ("waitingOn", self.waiting_on.len()),
        ])
    }
}

impl Size for Reconciliation {
    fn objects(&self, selected: &Selected) -> usize {
        1 + selected.sum([("blockers", self.blockers.len()), ("waitingOn", self.waiting_on.len())])
    }
}

impl Size for ObjectStatus {
    fn objects(&self, selected: &Selected) -> usize {
        1 + selected.sum([
            ("deleting", self.deleting.objects(selected)),
            ("deletionBlockers", self.deletion_blockers.len()),
            ("changeBlockers", self.change_blockers.len()),
            ("waitingOn", self.waiting_on.len()),
        ])
    }
}

impl Size for Leftovers {
    fn objects(&self, selected: &Selected) -> usize {
        1 + selected.sum([("objects", self.objects.len()), ("deletions", self.deletions.objects(selected))])
    }
}

impl Size for CommonCause {
    fn objects(&self, selected: &Selected) -> usize {
        1 + selected.sum([("deletions", self.deletions.len()), ("clusters", self.clusters.len())])
    }
}

impl Size for Provider {
    fn objects(&self, selected: &Selected) -> usize {
        1 + selected.sum([
            ("blockedDeletions", self.blocked_deletions.len()),
            ("blockedClusters", self.blocked_clusters.len()),
        ])
    }
}

impl Size for WaitUpdate {
    fn objects(&self, selected: &Selected) -> usize {
        1 + selected.sum([
            ("deleting", self.deleting.objects(selected)),
            ("reconciling", self.reconciling.objects(selected)),
            ("blockers", self.blockers.len()),
            ("leftovers", self.leftovers.len()),
        ])
    }
}

impl Size for Explanation {
    fn objects(&self, selected: &Selected) -> usize {
        self.cluster.objects(selected) + self.member.objects(selected) + self.leftovers.objects(selected)
    }
}

impl Size for ClusterUpdate {
    fn objects(&self, selected: &Selected) -> usize {
        self.cluster.objects(selected)
    }
}

impl Size for ClustersUpdate {
    fn objects(&self, selected: &Selected) -> usize {
        self.changed.objects(selected)
    }
}

impl Size for DeletionsUpdate {
    fn objects(&self, selected: &Selected) -> usize {
        self.changed.objects(selected)
    }
}

impl Size for ConditionChange {
    fn objects(&self, _: &Selected) -> usize {
        1
    }
}

impl<T: Size + OutputType> Size for Page<T> {
    fn objects(&self, selected: &Selected) -> usize {
        self.items.objects(selected)
    }
}

impl<T: Size> Size for Vec<T> {
    fn objects(&self, selected: &Selected) -> usize {
        self.iter().map(|item| item.objects(selected)).sum()
    }
}

impl<T: Size> Size for Option<T> {
    fn objects(&self, selected: &Selected) -> usize {
        self.as_ref().map_or(0, |it| it.objects(selected))
    }
}

impl<T: Size> Size for Arc<T> {
    fn objects(&self, selected: &Selected) -> usize {
        T::objects(self, selected)
    }
}
