//! The fleet's lists: filtered, paged by key, and cut to the namespaces that a caller may see.

use std::{collections::BTreeSet, ops::Bound, sync::Arc};

use async_graphql::{OutputType, SimpleObject};
use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
use imbl::OrdMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Code, Result, View};
use crate::domain::{
    cluster::Cluster,
    common_cause::{CommonCause, common_causes},
    condition::Verdict,
    deletion::{Deletion, DeletionState},
    ids::{CLUSTER, Class, DEPLOYMENT, FamilyId, ObjectRef},
    provider::Provider,
    report::Leftovers,
    selector::Selector,
    sight::{GapReason, Lookup, Scope},
    text::Text,
};

const DEFAULT_PAGE_SIZE: usize = 100;
pub const MAX_PAGE_SIZE: usize = 1000;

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
pub struct Paging {
    pub first: Option<i32>,
    pub after: Option<String>,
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

/// One page of a list, in the order of namespace and name.
#[derive(Clone, Debug, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
#[graphql(concrete(name = "ClusterConnection", params(Cluster)))]
#[graphql(concrete(name = "DeletionConnection", params(Deletion)))]
#[graphql(concrete(name = "LeftoversConnection", params(Leftovers)))]
pub struct Page<T: OutputType> {
    /// The entries on this page.
    #[graphql(name = "nodes")]
    pub items: Vec<Arc<T>>,
    /// How many match, on all pages.
    pub total_count: usize,
    /// Null while our view is current; else when we lost sight of something this list rests on.
    pub stale_since: Option<Timestamp>,
    /// The kinds that we cannot read, and why. Unless this is empty, the list may lack entries.
    pub gaps: Vec<String>,
    /// How to get the next page.
    pub page_info: PageInfo,
}

/// Where a page ends.
#[derive(Clone, Debug, Serialize, Deserialize, SimpleObject, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageInfo {
    /// More entries follow.
    pub has_next_page: bool,
    /// Pass it as after to get them. Null on an empty page.
    pub end_cursor: Option<String>,
}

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
    /// Null while our view is current; else when we lost sight of something these counts rest on.
    pub stale_since: Option<Timestamp>,
    /// The kinds that we cannot read, and why. Unless this is empty, the counts may be too low.
    pub gaps: Vec<String>,
}

/// Numbers of Clusters by the verdict on their health.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct HealthCounts {
    /// All of them.
    pub total: usize,
    /// As they should be.
    pub fine: usize,
    /// Being created, changed or deleted.
    pub busy: usize,
    /// With something wrong.
    pub problem: usize,
    /// Whose health we cannot tell.
    pub unknown: usize,
}

/// Numbers of deletions by state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, SimpleObject, ToSchema)]
pub struct StateCounts {
    /// All of them.
    pub total: usize,
    /// With no blockers.
    pub progressing: usize,
    /// With blockers that may clear by themselves.
    pub waiting: usize,
    /// That need a person.
    pub stuck: usize,
    /// That we cannot see all of.
    pub unknown: usize,
}

/// A key that sorts by namespace first.
pub(super) trait Key: Ord + Clone {
    fn namespace(&self) -> Option<&Text>;
    fn parts(&self) -> Vec<&str>;
    /// Missing parts are empty, which gives the first key of a namespace.
    fn from_parts(parts: &mut dyn Iterator<Item = &str>) -> Self;
}

impl Key for FamilyId {
    fn namespace(&self) -> Option<&Text> {
        Some(&self.namespace)
    }

    fn parts(&self) -> Vec<&str> {
        vec![&self.namespace, self.cluster.as_deref().unwrap_or_default()]
    }

    fn from_parts(parts: &mut dyn Iterator<Item = &str>) -> Self {
        Self { namespace: parts.next().unwrap_or_default().into(), cluster: parts.next().map(Text::from) }
    }
}

impl Key for (ObjectRef, Text) {
    fn namespace(&self) -> Option<&Text> {
        self.0.namespace.as_ref()
    }

    fn parts(&self) -> Vec<&str> {
        let (target, cluster) = self;
        vec![
            target.namespace.as_deref().unwrap_or_default(),
            &target.kind,
            &target.name,
            &target.api_group,
            cluster,
        ]
    }

    fn from_parts(parts: &mut dyn Iterator<Item = &str>) -> Self {
        let mut next = || Text::from(parts.next().unwrap_or_default());
        (ObjectRef { namespace: Some(next()), kind: next(), name: next(), api_group: next() }, next())
    }
}

impl View {
    pub(super) fn within<'a, K: Key, V>(
        map: &'a OrdMap<K, V>,
        namespace: Option<&'a Text>,
        visible: &'a Visible,
    ) -> impl Iterator<Item = (&'a K, &'a V)> {
        Self::after(map, None, namespace, visible)
    }

    fn after<'a, K: Key, V>(
        map: &'a OrdMap<K, V>,
        cursor: Option<K>,
        namespace: Option<&'a Text>,
        visible: &'a Visible,
    ) -> impl Iterator<Item = (&'a K, &'a V)> {
        let first = namespace.map(|namespace| K::from_parts(&mut [&**namespace].into_iter()));
        let start = match cursor.filter(|cursor| Some(cursor) >= first.as_ref()) {
            Some(cursor) => Bound::Excluded(cursor),
            None => first.map_or(Bound::Unbounded, Bound::Included),
        };
        let entries = map
            .range((start, Bound::Unbounded))
            .take_while(move |(key, _)| namespace.is_none() || key.namespace() == namespace);
        entries.filter(|(key, _)| key.namespace().is_some_and(|namespace| visible.includes(namespace)))
    }

    fn page<K: Key, T: OutputType>(
        &self,
        map: &OrdMap<K, Arc<T>>,
        namespace: Option<&Text>,
        visible: &Visible,
        filter: Option<impl Fn(&T) -> bool>,
        paging: &Paging,
    ) -> Result<Page<T>> {
        let size = paging.first.map_or(Some(DEFAULT_PAGE_SIZE), |first| {
            usize::try_from(first).ok().filter(|&size| size <= MAX_PAGE_SIZE)
        });
        let size =
            size.ok_or_else(|| Code::BadRequest.because(format!("first must be from 0 to {MAX_PAGE_SIZE}")))?;
        let decode = |cursor: &String| {
            let text = BASE64_URL_SAFE_NO_PAD
                .decode(cursor)
                .ok()
                .and_then(|bytes| String::from_utf8(bytes).ok())
                .filter(|text| text.contains('/'));
            text.map(|text| K::from_parts(&mut text.split('/')))
                .ok_or_else(|| Code::BadRequest.because("after must be the endCursor of an earlier page"))
        };
        let matches = |(_, value): &(&K, &Arc<T>)| filter.as_ref().is_none_or(|filter| filter(value));
        let mut rest = Self::after(map, paging.after.as_ref().map(decode).transpose()?, namespace, visible)
            .filter(matches);
        let entries: Vec<_> = rest.by_ref().take(size).collect();
        let is_whole_map = filter.is_none() && namespace.is_none() && *visible == Visible::All;
        Ok(Page {
            items: entries.iter().map(|(_, value)| Arc::clone(value)).collect(),
            total_count: if is_whole_map {
                map.len()
            } else {
                Self::within(map, namespace, visible).filter(matches).count()
            },
            stale_since: self.stale_since(namespace, visible),
            gaps: self.gaps(namespace, visible),
            page_info: PageInfo {
                has_next_page: rest.next().is_some(),
                end_cursor: entries
                    .last()
                    .map(|(key, _)| BASE64_URL_SAFE_NO_PAD.encode(key.parts().join("/"))),
            },
        })
    }

    fn concerns(scope: &Scope, namespace: Option<&Text>, visible: &Visible) -> bool {
        scope.name.is_none()
            && scope.namespace.as_ref().is_none_or(|of_scope| visible.covers(namespace, of_scope))
    }

    pub(super) fn stale_since(&self, namespace: Option<&Text>, visible: &Visible) -> Option<Timestamp> {
        self.catalog.stale_since(|scope| Self::concerns(scope, namespace, visible))
    }

    fn gaps(&self, namespace: Option<&Text>, visible: &Visible) -> Vec<String> {
        let gaps = self.catalog.gaps().iter().filter(|(scope, sight)| {
            !sight.listed
                && Class::of(&scope.kind).can_be_member()
                && Self::concerns(scope, namespace, visible)
        });
        gaps.filter_map(|(scope, sight)| Some(format!("{}: {}", scope.kind, sight.gap.as_ref()?.message)))
            .collect()
    }

    /// A dump without its Cluster can still show deletions. A live source without Clusters cannot be trusted to.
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
                        .family
                        .as_ref()
                        .and_then(|family| family.cluster())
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

    pub fn summary(&self, namespace: Option<&Text>, visible: &Visible) -> Result<Summary> {
        self.require_listed(&CLUSTER, namespace, None, false)?;
        let count = || self.count(namespace, visible);
        Ok(if namespace.is_none() && *visible == Visible::All {
            self.summary.get_or_init(count).clone()
        } else {
            count()
        })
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
