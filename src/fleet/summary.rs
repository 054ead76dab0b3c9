//! Counts the Clusters, changes and deletions that a caller may see.

use super::{Result, View, Visible};
use crate::domain::{
    answer::{OtherDeletion, Summary},
    object::{CLUSTER, Text},
};

/// Keeps a summary small while many Namespaces are deleted at once.
const OTHER_DELETIONS: usize = 100;

impl View {
    pub fn summary(&self, namespace: Option<&Text>, visible: &Visible) -> Result<Summary> {
        self.require_listed(&CLUSTER, namespace, None, false)?;
        if namespace.is_some() || *visible != Visible::All {
            return Ok(self.count(namespace, visible));
        }
        Ok(self.summary.get_or_init(|| self.count(None, visible)).clone())
    }

    fn count(&self, namespace: Option<&Text>, visible: &Visible) -> Summary {
        let mut summary = Summary {
            other_deletions: self.other_deletions(namespace, visible),
            leftovers: Self::within(&self.leftovers, namespace, visible).count(),
            stale_since: self.stale_since(namespace, visible),
            gaps: [self.gaps(namespace, visible), self.possible_leftovers(namespace, None, visible)].concat(),
            ..Summary::default()
        };
        for (_, cluster) in Self::within(&self.clusters, namespace, visible) {
            summary.clusters.add(cluster.health.verdict);
            summary.statuses.add(cluster.status);
            if let Some(change) = &cluster.reconciling {
                summary.reconciliations.add(change.state.into());
            }
        }
        for (_, deletion) in Self::within(&self.deletions, namespace, visible) {
            summary.deletions.add(deletion.state);
        }
        summary
    }

    fn other_deletions(&self, namespace: Option<&Text>, visible: &Visible) -> Vec<OtherDeletion> {
        let mut shown: Vec<_> =
            self.other_deletions.values().filter(|it| visible.covers(namespace, it.namespace())).collect();
        shown.sort_by_key(|it| it.since);
        shown.into_iter().take(OTHER_DELETIONS).map(|it| OtherDeletion::clone(it)).collect()
    }
}
