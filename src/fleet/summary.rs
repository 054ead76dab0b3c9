//! Counts the Clusters and deletions that a caller may see.

use super::{Result, View, Visible};
use crate::domain::{
    answer::{DeletionState, HealthCounts, StateCounts, Summary, Verdict},
    object::{CLUSTER, Text},
};

impl View {
    pub fn summary(&self, namespace: Option<&Text>, visible: &Visible) -> Result<Summary> {
        self.require_listed(&CLUSTER, namespace, None, false)?;
        if namespace.is_some() || *visible != Visible::All {
            return Ok(self.count(namespace, visible));
        }
        Ok(self.summary.get_or_init(|| self.count(None, visible)).clone())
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
