//! Counts the Clusters, changes and deletions that a caller may see.

use super::{Result, Selection, View, Visible};
use crate::domain::{
    answer::{OtherDeletion, Summary},
    object::{CLUSTER, Text},
};

/// Keeps a summary small while many Namespaces are deleted at once.
const OTHER_DELETIONS: usize = 100;

impl View {
    pub fn summary(&self, namespace: Option<&Text>, visible: &Visible) -> Result<Summary> {
        self.summary_of(&Selection { namespace: namespace.cloned(), ..Selection::default() }, visible)
    }

    pub fn summary_of(&self, selection: &Selection, visible: &Visible) -> Result<Summary> {
        self.require_listed(&CLUSTER, selection.namespace.as_ref(), None, false)?;
        if selection.namespace.is_some() || !selection.label_selector.is_empty() || *visible != Visible::All {
            return Ok(self.count(selection, visible));
        }
        Ok(self.summary.get_or_init(|| self.count(selection, visible)).clone())
    }

    fn count(&self, selection: &Selection, visible: &Visible) -> Summary {
        let (namespace, selector) = (selection.namespace.as_ref(), &selection.label_selector);
        let leftovers = Self::within(&self.leftovers, namespace, visible);
        let mut summary = Summary {
            // They belong to no cluster, so they have none of a Cluster's labels.
            other_deletions: if selector.is_empty() {
                self.other_deletions(namespace, visible)
            } else {
                Vec::new()
            },
            leftovers: leftovers.filter(|(id, _)| self.selects(selector, *id)).count(),
            stale_since: self.stale_since(namespace, visible),
            gaps: [
                self.gaps(namespace, visible),
                self.possible_leftovers(namespace, None, selector, visible),
            ]
            .concat(),
            ..Summary::default()
        };
        for (_, cluster) in
            Self::within(&self.clusters, namespace, visible).filter(|(_, it)| it.matches(selector))
        {
            summary.clusters.add(cluster.health.verdict);
            summary.statuses.add(cluster.status);
            if let Some(change) = &cluster.reconciling {
                summary.reconciliations.add(change.state.into());
            }
        }
        for (_, deletion) in
            Self::within(&self.deletions, namespace, visible).filter(|(key, _)| self.selects(selector, *key))
        {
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
