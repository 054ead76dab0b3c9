//! Tells callers which kinds we read, and whether each is current.

use jiff::Timestamp;

use super::{View, Visible};
use crate::domain::{
    answer::{KindCoverage, MalformedObject},
    object::{Class, ObjectRef, Text},
    store::{Coverage, Gap, Scope},
};

impl View {
    /// Whether a watch matters to this namespace, or without one to any that is visible.
    pub(super) fn concerns(&self, scope: &Scope, namespace: Option<&Text>, visible: &Visible) -> bool {
        let is_chosen = |other: &Text| visible.covers(namespace, other);
        let is_watch = scope.name.is_none();
        is_watch
            && scope.namespace.as_ref().is_none_or(is_chosen)
            && self.kind_users.concerns(&scope.kind, is_chosen)
    }

    pub(super) fn stale_since(&self, namespace: Option<&Text>, visible: &Visible) -> Option<Timestamp> {
        self.catalog.stale_since(|scope| self.concerns(scope, namespace, visible))
    }

    /// The watches that are not current, and could be hiding a cluster's members.
    pub(super) fn member_gaps(
        &self,
        namespace: Option<&Text>,
        visible: &Visible,
    ) -> impl Iterator<Item = (&Scope, &Coverage, &Gap)> {
        let hides_members = move |scope: &Scope| {
            let is_namespaced = self.catalog.crd_spec(&scope.kind).is_none_or(|spec| spec.is_namespaced());
            Class::of(&scope.kind).can_be_member()
                && is_namespaced
                && self.concerns(scope, namespace, visible)
        };
        let gaps = self.catalog.gaps().iter().filter(move |(scope, _)| hides_members(scope));
        gaps.filter_map(|(scope, coverage)| Some((scope, coverage, coverage.gap.as_ref()?)))
    }

    /// The kinds of members that we have never listed, and why.
    pub(super) fn gaps(&self, namespace: Option<&Text>, visible: &Visible) -> Vec<String> {
        let unlisted = self.member_gaps(namespace, visible).filter(|(_, coverage, _)| !coverage.listed);
        unlisted.map(|(scope, _, gap)| format!("{}: {}", scope.kind, gap.message)).collect()
    }

    /// One entry for each watch. Look-ups of single objects show in a blocker's evidence instead.
    pub fn coverage(&self, visible: &Visible) -> Vec<KindCoverage> {
        let mut coverages: Vec<_> = self
            .catalog
            .coverages()
            .iter()
            .filter(|(scope, _)| self.concerns(scope, None, visible))
            .collect();
        coverages.sort_by_key(|(scope, _)| *scope);
        coverages.into_iter().map(|(scope, coverage)| self.kind_coverage(scope, coverage, visible)).collect()
    }

    fn kind_coverage(&self, scope: &Scope, coverage: &Coverage, visible: &Visible) -> KindCoverage {
        let is_shown = |id: &ObjectRef| match &id.namespace {
            Some(namespace) => visible.covers(scope.namespace.as_ref(), namespace),
            None => *visible == Visible::All,
        };
        let malformed = self.malformed.iter().filter(|(id, _)| id.is(&scope.kind) && is_shown(id));
        KindCoverage {
            kind: scope.kind.kind.to_string(),
            api_group: scope.kind.group.to_string(),
            version: self.resource(&scope.kind).map(|resource| resource.version.to_string()),
            namespace: scope.namespace.as_deref().map(String::from),
            current: coverage.gap.is_none(),
            listed: coverage.listed,
            since: coverage.since,
            reason: coverage.gap.as_ref().map(|gap| gap.reason),
            message: coverage.gap.as_ref().map(|gap| gap.message.clone()),
            malformed: malformed
                .map(|(id, flaw)| MalformedObject { object: id.clone(), message: flaw.to_string() })
                .collect(),
        }
    }
}
