//! The fleet's lists, filtered and cut to the namespaces that a caller may see.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    ClustersRequest, DeletionsRequest, LeftoversRequest, Result, Selection, View,
    page::{Key, Paging},
};
use crate::domain::{
    answer::{
        Blocked, Cluster, CommonCause, Deletion, DeletionState, Leftovers, Order, Page, Provider,
        common_causes,
    },
    object::{CLUSTER, DEPLOYMENT, ObjectRef, Selector, Text},
    store::{GapReason, Lookup, Scope, TreeId},
};

/// How the gap for a Cluster whose absence is not believed yet ends.
pub const POSSIBLE_LEFTOVERS: &str =
    "it is not there, and we cannot tell yet whether the objects that name it are left behind";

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

    /// Whether the cluster that an entry belongs to has these labels.
    pub(super) fn selects(&self, selector: &Selector, key: &impl Key) -> bool {
        selector.is_empty()
            || self.reports.get(&key.tree()).is_some_and(|it| it.report.tree.matches(selector))
    }

    pub fn clusters(&self, request: &ClustersRequest, visible: &Visible) -> Result<Page<Cluster>> {
        let ClustersRequest {
            namespace, label_selector, deleting, health, status, ready, reconciling, ..
        } = request;
        self.require_listed(&CLUSTER, namespace.as_ref(), None, false)?;
        let matches = |_: &TreeId, cluster: &Cluster| {
            deleting.is_none_or(|deleting| deleting == cluster.deleting.is_some())
                && reconciling.is_none_or(|reconciling| reconciling == cluster.reconciling.is_some())
                && ready.is_none_or(|ready| ready == (cluster.ready == Some(true)))
                && health.is_none_or(|health| health == cluster.health.verdict)
                && status.as_ref().is_none_or(|statuses| statuses.contains(&cluster.status))
                && cluster.matches(label_selector)
        };
        let has_flag = deleting.or(*reconciling).or(*ready).is_some();
        let filters = has_flag || health.is_some() || status.is_some() || !label_selector.is_empty();
        let worst_first: fn(&Cluster) -> u8 = |cluster| cluster.status as u8;
        let rank = (request.order_by == Order::Status).then_some(worst_first);
        let paging = Paging { first: request.first, after: request.after.as_deref(), rank };
        self.page(&self.clusters, namespace.as_ref(), visible, filters.then_some(matches), paging)
    }

    pub fn deletions(&self, request: &DeletionsRequest, visible: &Visible) -> Result<Page<Deletion>> {
        let DeletionsRequest { namespace, label_selector, cluster, state, .. } = request;
        self.require_deletions(namespace.as_ref())?;
        let matches = |key: &(ObjectRef, Text), deletion: &Deletion| {
            state.is_none_or(|state| state == deletion.state)
                && (cluster.is_none() || *cluster == deletion.cluster)
                && self.selects(label_selector, key)
        };
        let filters = state.is_some() || cluster.is_some() || !label_selector.is_empty();
        let worst_first: fn(&Deletion) -> u8 = |deletion| match deletion.state {
            DeletionState::Stuck => 0,
            DeletionState::Unknown => 1,
            DeletionState::Waiting => 2,
            DeletionState::Progressing => 3,
        };
        let rank = (request.order_by == Order::Status).then_some(worst_first);
        let paging = Paging { first: request.first, after: request.after.as_deref(), rank };
        self.page(&self.deletions, namespace.as_ref(), visible, filters.then_some(matches), paging)
    }

    pub fn leftovers(&self, request: &LeftoversRequest, visible: &Visible) -> Result<Page<Leftovers>> {
        let (namespace, cluster) = (request.namespace.as_ref(), request.cluster.as_deref());
        self.require_listed(&CLUSTER, namespace, cluster.map(Text::from).as_ref(), false)?;
        let matches = |id: &TreeId, leftovers: &Leftovers| {
            cluster.is_none_or(|cluster| leftovers.cluster == cluster)
                && self.selects(&request.label_selector, id)
        };
        let paging = Paging { first: request.first, after: request.after.as_deref(), rank: None };
        let mut page = self.page(&self.leftovers, namespace, visible, Some(matches), paging)?;
        page.gaps.extend(self.possible_leftovers(namespace, cluster, &request.label_selector, visible));
        Ok(page)
    }

    /// A gap for each Cluster whose absence is not believed yet, while it has members.
    pub(super) fn possible_leftovers(
        &self,
        namespace: Option<&Text>,
        cluster: Option<&str>,
        selector: &Selector,
        visible: &Visible,
    ) -> Vec<String> {
        let ids = Self::within(&self.possible_leftovers, namespace, visible).map(|(id, ())| id);
        let chosen = ids.filter(|id| cluster.is_none() || cluster == id.cluster.as_deref());
        chosen
            .filter(|id| self.selects(selector, *id))
            .filter_map(TreeId::cluster_ref)
            .map(|id| format!("{}: {POSSIBLE_LEFTOVERS}", id.qualified()))
            .collect()
    }

    /// The blockers of every visible deletion and change.
    pub fn blocked<'a>(
        &'a self,
        namespace: Option<&'a Text>,
        visible: &'a Visible,
    ) -> impl Iterator<Item = Blocked<'a>> {
        Self::within(&self.reports, namespace, visible).flat_map(|(_, published)| published.report.blocked())
    }

    pub fn common_causes(&self, selection: &Selection, visible: &Visible) -> Result<Vec<CommonCause>> {
        let namespace = selection.namespace.as_ref();
        self.require_deletions(namespace)?;
        let reports = Self::within(&self.reports, namespace, visible).map(|(_, published)| &published.report);
        let chosen = reports.filter(|report| report.tree.matches(&selection.label_selector));
        Ok(common_causes(chosen.flat_map(|report| report.blocked())))
    }

    /// Every deletion, for metrics.
    pub fn all_deletions(&self) -> impl Iterator<Item = &Arc<Deletion>> {
        self.deletions.values()
    }

    /// Every Cluster, for metrics.
    pub fn all_clusters(&self) -> impl Iterator<Item = &Arc<Cluster>> {
        self.clusters.values()
    }

    /// Every provider, with the visible deletions and Clusters that it holds up.
    pub fn providers(&self, visible: &Visible) -> Result<Vec<Provider>> {
        self.require_ready()?;
        if self.providers.is_empty() {
            self.require_listed(&DEPLOYMENT, None, None, false)?;
            self.require_listed(&CLUSTER, None, None, false)?;
        }
        let by_outages: Vec<_> =
            self.blocked(None, visible).filter(|it| it.blocker.provider.is_some()).collect();
        let mut providers = Vec::clone(&self.providers);
        for provider in providers.iter_mut() {
            let is_its = |it: &Blocked| it.blocker.provider.as_ref() == Some(&provider.name);
            let held: Vec<_> = by_outages.iter().copied().filter(is_its).collect();
            (provider.blocked_deletions, provider.blocked_clusters) = Blocked::targets(&held);
        }
        Ok(providers)
    }
}
