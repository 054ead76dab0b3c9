//! The fleet's lists, filtered and cut to the namespaces that a caller may see.

use std::{collections::BTreeSet, sync::Arc};

use super::{Code, Paging, Result, View};
use crate::domain::{
    answer::{
        Cluster, CommonCause, Deletion, DeletionState, Leftovers, Page, Provider, Verdict, common_causes,
    },
    object::{CLUSTER, DEPLOYMENT, Selector, Text},
    store::{GapReason, Lookup, Scope},
};

/// The namespaces that an answer may cover.
#[derive(Clone, Debug, PartialEq)]
pub enum Visible {
    All,
    Only(BTreeSet<Text>),
}

impl Visible {
    pub fn includes(&self, namespace: &Text) -> bool {
        match self {
            Self::All => true,
            Self::Only(namespaces) => namespaces.contains(namespace),
        }
    }

    pub(super) fn covers(&self, chosen: Option<&Text>, namespace: &Text) -> bool {
        chosen.is_none_or(|chosen| chosen == namespace) && self.includes(namespace)
    }
}

#[derive(Clone, Debug, Default)]
pub struct ClusterFilter {
    pub namespace: Option<Text>,
    pub label_selector: Option<String>,
    pub deleting: Option<bool>,
    pub health: Option<Verdict>,
}

#[derive(Clone, Debug, Default)]
pub struct DeletionFilter {
    pub namespace: Option<Text>,
    pub cluster: Option<String>,
    pub state: Option<DeletionState>,
}

impl View {
    /// Fails if the list of deletions could be incomplete because Clusters are not listed.
    /// The exception is a dump of members alone, which shows the deletions that it has.
    pub(super) fn require_deletions(&self, namespace: Option<&Text>) -> Result<()> {
        let is_unread = matches!(self.catalog.absence(&Scope::all(&CLUSTER)), Lookup::Unobserved(gap) if gap.reason == GapReason::NotRead);
        let has_some = Self::within(&self.deletions, namespace, &Visible::All).next().is_some();
        if is_unread && has_some {
            self.require_ready()
        } else {
            self.require_listed(&CLUSTER, namespace, None, false)
        }
    }

    pub fn clusters(
        &self,
        filter: &ClusterFilter,
        paging: &Paging,
        visible: &Visible,
    ) -> Result<Page<Cluster>> {
        let namespace = filter.namespace.as_ref();
        let selector = filter.label_selector.as_deref().unwrap_or_default().parse::<Selector>();
        let selector =
            selector.map_err(|error| Code::BadRequest.because(format!("labelSelector: {error}")))?;
        self.require_listed(&CLUSTER, namespace, None, false)?;
        let matches = |cluster: &Cluster| {
            filter.deleting.is_none_or(|deleting| deleting == cluster.deleting.is_some())
                && filter.health.is_none_or(|health| health == cluster.health.verdict)
                && (selector.is_empty()
                    || cluster
                        .tree
                        .as_ref()
                        .and_then(|tree| tree.cluster())
                        .is_some_and(|it| selector.matches(&it.labels)))
        };
        let filters = filter.deleting.is_some() || filter.health.is_some() || !selector.is_empty();
        self.page(&self.clusters, namespace, visible, filters.then_some(matches), paging)
    }

    pub fn deletions(
        &self,
        filter: &DeletionFilter,
        paging: &Paging,
        visible: &Visible,
    ) -> Result<Page<Deletion>> {
        let namespace = filter.namespace.as_ref();
        self.require_deletions(namespace)?;
        let matches = |deletion: &Deletion| {
            filter.state.is_none_or(|state| state == deletion.state)
                && (filter.cluster.is_none() || filter.cluster == deletion.cluster)
        };
        let filters = filter.state.is_some() || filter.cluster.is_some();
        self.page(&self.deletions, namespace, visible, filters.then_some(matches), paging)
    }

    pub fn leftovers(
        &self,
        namespace: Option<&Text>,
        cluster: Option<&str>,
        paging: &Paging,
        visible: &Visible,
    ) -> Result<Page<Leftovers>> {
        self.require_listed(&CLUSTER, namespace, cluster.map(Text::from).as_ref(), false)?;
        let matches = cluster.map(|cluster| move |leftovers: &Leftovers| leftovers.cluster == cluster);
        self.page(&self.leftovers, namespace, visible, matches, paging)
    }

    pub fn common_causes(&self, namespace: Option<&Text>, visible: &Visible) -> Result<Vec<CommonCause>> {
        self.require_deletions(namespace)?;
        Ok(common_causes(Self::within(&self.deletions, namespace, visible).map(|(_, deletion)| &**deletion)))
    }

    /// Every deletion, for metrics.
    pub fn all_deletions(&self) -> impl Iterator<Item = &Arc<Deletion>> {
        self.deletions.values()
    }

    /// Every provider, with the visible deletions that it holds up.
    pub fn providers(&self, visible: &Visible) -> Result<Vec<Provider>> {
        self.require_ready()?;
        if self.providers.is_empty() {
            self.require_listed(&DEPLOYMENT, None, None, false)?;
            self.require_listed(&CLUSTER, None, None, false)?;
        }
        let mut providers = Vec::clone(&self.providers);
        for provider in providers.iter_mut() {
            let holds = |deletion: &Deletion| {
                deletion.blockers.iter().any(|blocker| blocker.provider.as_ref() == Some(&provider.name))
            };
            let held = Self::within(&self.deletions, None, visible).filter(|(_, deletion)| holds(deletion));
            provider.blocked_deletions = held.map(|(_, deletion)| deletion.target.clone()).collect();
        }
        Ok(providers)
    }
}
